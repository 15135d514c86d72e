"""The attempt log, and the lockouts that a run of failed attempts brings."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from sqlalchemy import Connection, bindparam, delete, exists, false, func, insert, select

from sidelight.errors import UnknownPersonError
from sidelight.store.access_tables import attempts, keys, lockouts
from sidelight.store.database import Database
from sidelight.store.names import folded
from sidelight.store.reader import Reader
from sidelight.store.schema import people
from sidelight.types import Outcome

NOT_LIVE: Final = "not_live"
LOCKED_OUT = "locked_out"
FREE_FAILURES = 5
FIRST_DELAY_SECONDS = 30
LONGEST_DELAY_SECONDS = 60 * 60
ATTEMPTS_KEPT = 1_000_000

# A dark or small face is usually an honest try, but it is scored, so it cannot be a free guess.
_FAILURES: dict[str, float] = {
    Outcome.NO_MATCH: 1,
    NOT_LIVE: 1,
    Outcome.TOO_DARK: 0.25,
    Outcome.TOO_SMALL: 0.25,
}


@dataclass(frozen=True, slots=True)
class Attempt:
    action: str
    person: str | None
    outcome: str
    score: float | None = None
    live: bool | None = None
    """Whether a challenge was passed; None if there was none."""


@dataclass(frozen=True, slots=True)
class LoggedAttempt:
    id: int
    at: float
    key: str
    action: str
    person: str | None
    outcome: str
    score: float | None
    live: bool | None


@dataclass(frozen=True, slots=True)
class Lockout:
    person: str
    key: str
    key_id: int
    failures: float
    locked_until: float


def delay_after(failures: float) -> float:
    """Seconds to wait: none at first, then twice as long after each further failure."""
    if failures < FREE_FAILURES:
        return 0.0
    return min(FIRST_DELAY_SECONDS * 2.0 ** min(failures - FREE_FAILURES, 32), LONGEST_DELAY_SECONDS)


# Built once, since these run on every request.
_HOLD_PERSON = select(people.c.id).where(people.c.id == bindparam("id")).with_for_update(key_share=True)
_THIS_RUN = (lockouts.c.key_id == bindparam("key")) & (lockouts.c.person_id == bindparam("person_id"))
_READ_RUN = select(lockouts.c.failures, lockouts.c.locked_until).where(_THIS_RUN)
_END_RUN = delete(lockouts).where(_THIS_RUN)
_LOG = insert(attempts).inline()
_TOLD = {
    name: bindparam(name, type_=attempts.c[name].type)
    for name in ("at", "key_id", "action", "outcome", "score", "live")
}
_LOG_UNLESS_IN_A_RUN = (
    insert(attempts)
    .from_select(
        [*_TOLD, "person_id"],
        select(*_TOLD.values(), people.c.id).where(
            people.c.folded_name == bindparam("folded"),
            people.c.name == bindparam("name"),
            ~exists().where(lockouts.c.key_id == _TOLD["key_id"], lockouts.c.person_id == people.c.id),
        ),
    )
    .inline()
)
_LOCKED = (
    select(people.c.name, keys.c.label, lockouts.c.key_id, lockouts.c.failures, lockouts.c.locked_until)
    .select_from(lockouts.join(people).join(keys))
    .where(lockouts.c.locked_until > bindparam("now"), keys.c.revoked_at.is_(None))
    .order_by(lockouts.c.locked_until.desc())
)
_LOCKED_FOR_KEY = _LOCKED.where(lockouts.c.key_id == bindparam("key"))


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def settle(self, key_id: int, attempt: Attempt) -> float:
        """Count and log a finished verification. Above 0, its result must be withheld for that many seconds.

        Attempts on one person pass through here one at a time, on every replica, so however many run at
        once, no more results come out than if they had run in turn.
        """
        if attempt.outcome == Outcome.MATCH and attempt.person:  # the usual case, in one statement
            named = {"name": attempt.person, "folded": folded(attempt.person)}
            if self._database.quick_change(_LOG_UNLESS_IN_A_RUN, **_entry(key_id, attempt), **named) == 1:
                return 0.0
        with self._database.writing(durable=False) as connection:
            person_id = _held_id(connection, attempt.person)
            if person_id is None:
                raise UnknownPersonError(f"{attempt.person!r} is not enrolled")
            run = {"key": key_id, "person_id": person_id}
            failures, locked_until = connection.execute(_READ_RUN, run).first() or (0.0, 0.0)
            now = time.time()
            if locked_until > now:
                _log(connection, key_id, person_id, Attempt(attempt.action, attempt.person, LOCKED_OUT))
                return float(locked_until - now)
            added = _FAILURES.get(attempt.outcome, 0)
            if failures and (added or attempt.outcome == Outcome.MATCH):
                connection.execute(_END_RUN, run)
            if added:
                delay = delay_after(failures + added)
                until = now + delay if delay else 0.0
                row = {"key_id": key_id, "person_id": person_id, "locked_until": until}
                connection.execute(insert(lockouts), {**row, "failures": failures + added})
            _log(connection, key_id, person_id, attempt)
        return 0.0

    def log(self, key_id: int, entries: Sequence[Attempt]) -> None:
        """Log attempts that claimed no name, and so count against nobody."""
        if entries:
            with self._database.writing(durable=False) as connection:
                names = sorted({entry.person for entry in entries if entry.person})  # one order: no deadlock
                ids = {name: _held_id(connection, name) for name in names}
                for entry in entries:
                    _log(connection, key_id, ids.get(entry.person or ""), entry)

    def lockouts(self, key_id: int | None = None) -> list[Lockout]:
        """Those in force, for one key or for all."""
        query = _LOCKED if key_id is None else _LOCKED_FOR_KEY
        with self._database.reading() as connection:
            return [Lockout(*row) for row in connection.execute(query, {"now": time.time(), "key": key_id})]

    def lift(self, person: str, key_id: int | None = None) -> None:
        """Forget a person's failures, through one key or through all."""
        lifted = delete(lockouts) if key_id is None else delete(lockouts).where(lockouts.c.key_id == key_id)
        with self._database.writing() as connection:
            connection.execute(lifted.where(lockouts.c.person_id == _held_id(connection, person)))

    def newest(
        self, limit: int, *, before: int | None = None, person: str | None = None, outcome: str | None = None
    ) -> list[LoggedAttempt]:
        log = attempts.c
        query = select(
            log.id, log.at, keys.c.label, log.action, people.c.name, log.outcome, log.score, log.live
        ).select_from(attempts.join(keys).outerjoin(people))
        if before is not None:
            query = query.where(log.id < before)
        if outcome is not None:
            query = query.where(log.outcome == outcome)
        with self._database.reading() as connection:
            if person is not None:
                found = Reader(connection).person(person)
                query = query.where(log.person_id == found.id if found else false())
            rows = connection.execute(query.order_by(log.id.desc()).limit(limit))
            return [LoggedAttempt(*row) for row in rows]

    def trim(self, before: float | None) -> None:
        """Drop all but the newest ATTEMPTS_KEPT, and any made before the given time."""
        newest = select(func.max(attempts.c.id)).scalar_subquery()
        with self._database.writing(durable=False) as connection:
            connection.execute(delete(attempts).where(attempts.c.id <= newest - ATTEMPTS_KEPT))
            if before is not None:
                connection.execute(delete(attempts).where(attempts.c.at < before))


def _held_id(connection: Connection, name: str | None) -> int | None:
    """The person's id, with their row locked until the transaction ends."""
    person = Reader(connection).person(name) if name else None
    return connection.scalar(_HOLD_PERSON, {"id": person.id}) if person else None


def _entry(key_id: int, attempt: Attempt) -> dict[str, Any]:
    return {
        "at": time.time(),
        "key_id": key_id,
        "action": attempt.action,
        "outcome": str(attempt.outcome),
        "score": attempt.score,
        "live": attempt.live,
    }


def _log(connection: Connection, key_id: int, person_id: int | None, attempt: Attempt) -> None:
    connection.execute(_LOG, _entry(key_id, attempt) | {"person_id": person_id})
