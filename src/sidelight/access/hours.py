"""Hours of the week, as in "mon-fri 08:00-18:00, sat 22:00-06:00"."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sidelight.errors import InvalidArgumentError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EVERY_DAY = tuple(range(7))
_DAY_SETS = {"daily": _EVERY_DAY, "weekdays": _EVERY_DAY[:5], "weekends": _EVERY_DAY[5:]}
_DAY_MINUTES = 24 * 60
_WEEK_MINUTES = 7 * _DAY_MINUTES
_LONGEST_TEXT = 500
_TIMES = re.compile(r"([0-9]{1,2}):([0-5][0-9])-([0-9]{1,2}):([0-5][0-9])")


class _Span(NamedTuple):
    start: int
    """Minutes from the start of Monday."""
    minutes: int


def check_hours(text: str | None) -> str | None:
    """The hours as they are stored; None is always."""
    if text is None or (isinstance(text, str) and text.strip().lower() == "always"):
        return None
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT or not _spans(text):
        raise _unreadable(text)
    return " ".join(text.lower().split())


def within(hours: str | None, moment: datetime) -> bool:
    """By the wall clock, so 08:00 is 08:00 on either side of a change to daylight saving."""
    minute = moment.weekday() * _DAY_MINUTES + moment.hour * 60 + moment.minute
    return hours is None or any(
        (minute - span.start) % _WEEK_MINUTES < span.minutes for span in _spans(hours)
    )


@lru_cache(maxsize=256)
def _spans(text: str) -> tuple[_Span, ...]:
    tidy = re.sub(r"\s*[-\N{EN DASH}]\s*", "-", text.lower())
    clauses = [words for clause in tidy.split(";") if (words := clause.replace(",", " ").split())]
    # "08:00-18:00 mon-fri" would otherwise mean those hours on every day, and all of Monday to Friday.
    if any(_TIMES.fullmatch(words[0]) for words in clauses) and re.search("[a-z]", tidy):
        raise InvalidArgumentError("write the days first and then their times, as in 'mon-fri 08:00-18:00'")
    return tuple(span for words in clauses for span in _spans_of(words))


def _spans_of(words: list[str]) -> Iterator[_Span]:
    """Times apply to the days before them. Days with no times are whole days."""
    days: tuple[int, ...] = ()
    timed = False
    for word in words:
        if times := _TIMES.fullmatch(word):
            start, minutes = _start_and_length(times)
            yield from (_Span(day * _DAY_MINUTES + start, minutes) for day in days or _EVERY_DAY)
        else:
            days = (() if timed else days) + _days_of(word)
        timed = bool(times)
    if not timed:
        yield from (_Span(day * _DAY_MINUTES, _DAY_MINUTES) for day in days)


def _start_and_length(times: re.Match[str]) -> tuple[int, int]:
    start, end = (int(times[group]) * 60 + int(times[group + 1]) for group in (1, 3))
    if start >= _DAY_MINUTES or end > _DAY_MINUTES or start == end:
        raise _unreadable(times[0])
    if end < start and len(times[3]) == 1:  # whoever writes 9:00-5:00 does not mean all night
        raise InvalidArgumentError(
            f"write {times[0]} by the 24-hour clock, with two digits: 09:00-17:00, or 22:00-05:00 for a night"
        )
    return start, end - start + _DAY_MINUTES * (end < start)


def _days_of(word: str) -> tuple[int, ...]:
    if word in _DAY_SETS:
        return _DAY_SETS[word]
    ends = [
        next((number for number, day in enumerate(_DAYS) if len(part) >= 3 and day.startswith(part)), -1)
        for part in word.split("-")
    ]
    if len(ends) > 2 or -1 in ends:
        raise _unreadable(word)
    return tuple((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))


def _unreadable(text: object) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"{text!r:.60} cannot be read as hours; write them like 'mon-fri 08:00-18:00, sat 09:00-13:00'"
    )
