"""Runs of failed attempts: those against one person, and those of one source at a door."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sidelight.store.access import Row, upsert
from sidelight.store.access_tables import doors, keys, lockouts, slowdowns
from sidelight.store.schema import people

_RUN = select(lockouts).filter_by(source=bindparam("source"), person_id=bindparam("person"))
_LOCKED_OUT = (
    select(people.c.name)
    .join(lockouts)
    .where(lockouts.c.source == bindparam("source"), lockouts.c.locked_until > bindparam("now"))
)
_SLOWDOWN = select(slowdowns).where(slowdowns.c.source == bindparam("source")).with_for_update()


def run_against(connection: Connection, source: str, person_id: int) -> Row | None:
    return connection.execute(_RUN, {"source": source, "person": person_id}).first()


def save_run(connection: Connection, **values: Any) -> None:
    upsert(connection, lockouts, **values)


def end_runs(connection: Connection, **which: Any) -> int:
    return connection.execute(lockouts.delete().filter_by(**which)).rowcount


def locked_out(connection: Connection, source: str, now: float) -> set[str]:
    return set(connection.scalars(_LOCKED_OUT, {"source": source, "now": now}))


def runs(connection: Connection) -> Sequence[Row]:
    """All but those of revoked keys, the longest wait first."""
    names = (people.c.name.label("person"), keys.c.label.label("key"), doors.c.name.label("door"))
    joined = lockouts.join(people).outerjoin(keys).outerjoin(doors, doors.c.id == lockouts.c.door_id)
    query = select(lockouts, *names).select_from(joined).where(keys.c.revoked_at.is_(None))
    return connection.execute(query.order_by(lockouts.c.locked_until.desc(), lockouts.c.person_id)).all()


def hold_slowdown(connection: Connection, source: str) -> Row:
    """The source's row, locked until the transaction ends."""
    row = connection.execute(_SLOWDOWN, {"source": source}).first()
    return row or save_slowdown(connection, source)


def save_slowdown(
    connection: Connection, source: str, weight: float = 0.0, failed_at: float = 0.0, tries_since: int = 0
) -> Row:
    values = {"weight": weight, "failed_at": failed_at, "tries_since": tries_since}
    return upsert(connection, slowdowns, source=source, **values)
