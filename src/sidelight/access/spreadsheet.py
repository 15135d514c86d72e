"""The log as CSV that a spreadsheet opens rightly, and in which no name can run as a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from sidelight.store.access import Row
from sidelight.types import Outcome

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
# Where commas are decimal marks, spreadsheets also start a cell at a semicolon.
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
_YES_OR_NO = {True: "yes", False: "no", None: ""}
_ATTEMPT_COLUMNS = (
    *("id", "time", "offset", "person", "erased", "accepted", "outcome", "door", "camera", "key", "key_id"),
    *("action", "score", "live", "tries", "unlock", "unlock_error"),
)


def of_attempts(batches: Iterable[Sequence[Row]], zone: ZoneInfo) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _lines([_ATTEMPT_COLUMNS])
    as_text = cache(_as_text)  # a few names fill most rows
    for rows in batches:
        columns = rows[0]._fields if rows else ()
        yield _lines(_attempt_cells(dict(zip(columns, row, strict=True)), zone, as_text) for row in rows)


def of_days(days: Iterable[tuple[date, str, datetime, datetime]]) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _lines([("day", "person", "first", "last", "hours")])
    for day, person, first, last in days:
        hours = (last - first).total_seconds() / 3600
        yield _lines([(day, _as_text(person), f"{first:%H:%M:%S}", f"{last:%H:%M:%S}", f"{hours:.2f}")])


def _attempt_cells(row: dict[str, Any], zone: ZoneInfo, as_text: Callable[[Any], Any]) -> tuple[object, ...]:
    time = datetime.fromtimestamp(row["at"], zone).isoformat(" ", "seconds")
    person, outcome, score = row["person"], row["outcome"], row["score"]
    return (
        *(row["id"], time[:19], f"UTC{time[19:]}", as_text(person)),
        *(_YES_OR_NO[row["had_person"] and person is None], _YES_OR_NO[outcome == Outcome.MATCH], outcome),
        *(as_text(row["door"]), as_text(row["camera"]), as_text(row["key"]), row["key_id"], row["action"]),
        *(
            score and round(score, 2),
            _YES_OR_NO[row["live"]],
            row["tries"],
            row["unlock"],
            row["unlock_error"],
        ),
    )


def _as_text(text: str | None) -> str | None:
    return text and _FORMULA_START.sub(r"\1'", text)


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
