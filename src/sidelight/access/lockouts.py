"""The waits that follow repeated failures: against one person, and in identification at a door."""

import time
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from sidelight.access.attempts import Source
from sidelight.access.clock import utc
from sidelight.access.groups import person_named
from sidelight.access.part import Part
from sidelight.store.access import failures
from sidelight.types import Outcome

FORGET_SLOWDOWN_SECONDS = 120

# A dark or small face is usually an honest try, but it is scored, so it cannot be a free guess.
FAILURE_WEIGHTS: dict[str, float] = {
    Outcome.NO_MATCH: 1,
    Outcome.NOT_LIVE: 1,
    **dict.fromkeys((Outcome.TOO_DARK, Outcome.TOO_BRIGHT, Outcome.TOO_SMALL, Outcome.AMBIGUOUS), 0.25),
}


@dataclass(frozen=True, slots=True)
class Backoff:
    """No wait at first, and then one that doubles with each further failure."""

    free_failures: int
    first_seconds: float
    longest_seconds: float

    def seconds_after(self, weight: float) -> float:
        if weight < self.free_failures:
            return 0.0
        return min(self.first_seconds * 2.0 ** min(weight - self.free_failures, 32), self.longest_seconds)


LOCKOUT = Backoff(free_failures=5, first_seconds=30, longest_seconds=60 * 60)
SLOWDOWN = Backoff(free_failures=8, first_seconds=2, longest_seconds=10)


@dataclass(frozen=True, slots=True)
class Lockout:
    person: str
    key: str | None
    key_id: int | None
    door: str | None
    failures: int
    locked_until: datetime | None
    locked: bool


class Lockouts(Part):
    def all(self, *, counting: bool = False) -> list[Lockout]:
        """Those in force; with `counting`, also the runs of failures that bring no wait now."""
        with self._database.reading() as connection:
            rows = failures.runs(connection)
        now = time.time()
        return [
            Lockout(
                *(row.person, row.key, row.key_id, row.door, row.failures),
                locked_until=utc(row.locked_until) if row.locked_until else None,
                locked=row.locked_until > now,
            )
            for row in rows
            if counting or row.locked_until > now
        ]

    def lift(self, person: str, key_id: int | None = None) -> None:
        """Forget a person's failures, through one key or through all."""
        with self._database.writing() as connection:
            person_id = person_named(connection, person).id
            through = {} if key_id is None else {"key_id": key_id}
            if failures.end_runs(connection, person_id=person_id, **through):
                self._log(connection, "lifted_lockout", person_id=person_id)


class PersonRun:
    """One person's failures in a row through one source. The caller holds the person's row."""

    def __init__(self, connection: Connection, source: Source, person_id: int, now: float) -> None:
        self._connection, self._source, self._now = connection, source, now
        self._which = {"source": source.name, "person_id": person_id}
        self._row = failures.run_against(connection, source.name, person_id)
        self.wait: float = max(self._row.locked_until - now, 0.0) if self._row else 0.0

    def count(self, outcome: str) -> None:
        if outcome == Outcome.MATCH and self._row:
            failures.end_runs(self._connection, **self._which)
        elif added := FAILURE_WEIGHTS.get(outcome):
            count, weight = (self._row.failures + 1, self._row.weight + added) if self._row else (1, added)
            seconds = LOCKOUT.seconds_after(weight)
            run = {"failures": count, "weight": weight, "locked_until": seconds and self._now + seconds}
            failures.save_run(self._connection, **self._which, **self._source.ids, **run)


class SourceRun:
    """The failed identifications in a row through one source at a door."""

    def __init__(self, connection: Connection, source: Source) -> None:
        self._connection, self._name = connection, source.name
        row = failures.hold_slowdown(connection, source.name)
        self._now, self._failed_at = time.time(), row.failed_at
        quiet_seconds = max(self._now - row.failed_at, 0.0)
        self._weight: float = row.weight if quiet_seconds < FORGET_SLOWDOWN_SECONDS else 0.0
        self.wait = max(SLOWDOWN.seconds_after(self._weight) - quiet_seconds, 0.0)
        self.tries_in_wait: int = row.tries_since

    def count(self, outcome: str) -> None:
        """A try during the wait does not lengthen it."""
        if outcome == Outcome.MATCH:
            if self._weight:
                failures.save_slowdown(self._connection, self._name)
        elif self.wait:
            run = self._weight, self._failed_at, self.tries_in_wait + 1
            failures.save_slowdown(self._connection, self._name, *run)
        elif added := FAILURE_WEIGHTS.get(outcome):
            failures.save_slowdown(self._connection, self._name, self._weight + added, self._now)
