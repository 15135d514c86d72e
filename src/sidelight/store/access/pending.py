"""What is under way at a camera: challenges that await their frames, and kiosks' visits."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from sidelight.store.access import Row, insert
from sidelight.store.access_tables import challenges, visits


def add_challenge(connection: Connection, **values: Any) -> None:
    connection.execute(challenges.insert().values(values))


def take_challenge(connection: Connection, challenge: str, key_id: int | None) -> Row | None:
    """The row, for the one caller whose statement deletes it."""
    taken = challenges.delete().filter_by(id=challenge, key_id=key_id).returning(challenges)
    return connection.execute(taken).first()


def take_expired_challenges(connection: Connection, now: float) -> Sequence[Row]:
    expired = challenges.delete().where(challenges.c.expires_at < now)
    return connection.execute(expired.returning(challenges)).all()


def hold_visit(connection: Connection, **values: Any) -> Row:
    """A source's row, made if need be, and locked until the transaction ends."""
    added = insert(connection, visits).values(**values, seen_at=0.0)
    held = added.on_conflict_do_update(index_elements=["source"], set_=values)
    row: Row = connection.execute(held.returning(visits)).one()
    return row


def save_visit(connection: Connection, source: str, seen_at: float, state: str) -> None:
    connection.execute(visits.update().filter_by(source=source).values(seen_at=seen_at, state=state))


def take_ended_visits(connection: Connection, before: float) -> Sequence[Row]:
    return connection.execute(visits.delete().where(visits.c.seen_at < before).returning(visits)).all()
