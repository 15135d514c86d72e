"""The log as CSV that a spreadsheet opens rightly, and in which no name can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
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
    for rows in batches:
        yield _lines(_attempt_cells(row, zone) for row in rows)


def of_days(days: Iterable[tuple[date, str, datetime, datetime]]) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _lines([("day", "person", "first", "last", "hours")])
    for day, person, first, last in days:
        hours = (last - first).total_seconds() / 3600
        yield _lines([(day, _as_text(person), f"{first:%H:%M:%S}", f"{last:%H:%M:%S}", f"{hours:.2f}")])


def _attempt_cells(row: Row, zone: ZoneInfo) -> tuple[object, ...]:
    time = datetime.fromtimestamp(row.at, zone).isoformat(" ", "seconds")
    return (
        *(row.id, time[:19], f"UTC{time[19:]}", _as_text(row.person)),
        *(_YES_OR_NO[row.had_person and row.person is None], _YES_OR_NO[row.outcome == Outcome.MATCH]),
        *(row.outcome, _as_text(row.door), _as_text(row.camera), _as_text(row.key), row.key_id, row.action),
        *(row.score and round(row.score, 2), _YES_OR_NO[row.live], row.tries, row.unlock, row.unlock_error),
    )


def _as_text(text: str | None) -> str | None:
    return text and _FORMULA_START.sub(r"\1'", text)


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
