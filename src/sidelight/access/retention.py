"""How long the log and the faces are kept."""

import logging
import time
from dataclasses import asdict, dataclass, fields

from sidelight.access.clock import DAY_SECONDS, utc
from sidelight.access.part import Part, describe
from sidelight.errors import InvalidArgumentError
from sidelight.store.access import groups, log, settings
from sidelight.store.access_tables import attempts, changes

LONGEST_DAYS = 10_000
ATTEMPTS_KEPT = 1_000_000
_ROWS_AT_ONCE = 5000
"""Deleted in one transaction, so that an attempt never waits long for its own."""
_NAMES_SHOWN = 10

_log = logging.getLogger("sidelight")


@dataclass(frozen=True, slots=True)
class Retention:
    """None keeps everything."""

    log_days: float | None = None
    face_days: float | None = None
    """Counted from a person's last match or enrollment."""

    def __post_init__(self) -> None:
        for days in (self.log_days, self.face_days):
            if days is not None and not (isinstance(days, int | float) and 0 < days <= LONGEST_DAYS):
                raise InvalidArgumentError(
                    f"a retention period is above 0 and at most {LONGEST_DAYS:,} days, not {days!r:.60}"
                )


@dataclass(frozen=True, slots=True)
class Due:
    """What a retention period would erase now. It is false if that is nothing."""

    attempts: int = 0
    changes: int = 0
    photos: int = 0
    people: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.attempts or self.changes or self.people)

    def __str__(self) -> str:
        parts = []
        if self.attempts or self.changes:
            parts.append(f"{self.attempts + self.changes:,} of the log's rows")
        if self.people:
            more = len(self.people) - _NAMES_SHOWN
            names = ", ".join(self.people[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
            parts.append(f"{len(self.people):,} of the enrolled people, with their photos ({names})")
        return f"This erases {' and '.join(parts) or 'nothing now'}."


class RetentionPeriods(Part):
    def get(self) -> Retention:
        with self._database.reading() as connection:
            stored = [settings.get(connection, _setting(field.name)) for field in fields(Retention)]
        return Retention(*(float(days) if days else None for days in stored))

    def preview(self, periods: Retention) -> Due:
        rows, people = [0, 0], []
        if periods.log_days:
            with self._database.reading() as connection:
                rows = [
                    log.count_before(connection, each, _ago(periods.log_days)) for each in (attempts, changes)
                ]
        if periods.face_days:
            people = self._gallery.inactive_since(utc(_ago(periods.face_days)))
        with self._database.reading() as connection:
            return Due(rows[0], rows[1], groups.count_photos(connection, people), tuple(people))

    def set(self, periods: Retention) -> None:
        """It erases nothing itself: `apply` does, which a running service calls every minute."""
        if periods != self.get():
            with self._database.writing() as connection:
                for name, days in asdict(periods).items():
                    settings.put(connection, _setting(name), days and str(days))
                self._log(connection, "changed_setting", "retention", describe(asdict(periods)))

    def apply(self) -> None:
        periods = self.get()
        if periods.log_days:
            self._drop_rows_before(_ago(periods.log_days))
        self._drop_excess_attempts()
        if periods.face_days:
            erased = self._gallery.remove_inactive_since(utc(_ago(periods.face_days)))
            if erased.people:
                _log.warning("The retention period ended for %d photos and %d people.", *erased)

    def _drop_rows_before(self, moment: float) -> None:
        for table in (attempts, changes):
            dropped = _ROWS_AT_ONCE
            while dropped == _ROWS_AT_ONCE:
                with self._database.writing(durable=False) as connection:
                    dropped = log.drop_before(connection, table, moment, _ROWS_AT_ONCE)

    def _drop_excess_attempts(self) -> None:
        """The busiest key loses its oldest rows, so that no key can push another's out of the log."""
        with self._database.reading() as connection:
            counts = log.count_by_key(connection) if log.id_span(connection) > ATTEMPTS_KEPT else {}
        while (excess := sum(counts.values()) - ATTEMPTS_KEPT) > 0:
            busiest = max(counts, key=counts.__getitem__)
            batch = min(excess, _ROWS_AT_ONCE, counts[busiest])
            with self._database.writing(durable=False) as connection:
                if not log.drop_oldest_of_key(connection, busiest, batch):
                    return
            counts[busiest] -= batch


def _setting(field: str) -> str:
    return field.replace("_", "_retention_")


def _ago(days: float) -> float:
    return time.time() - days * DAY_SECONDS
