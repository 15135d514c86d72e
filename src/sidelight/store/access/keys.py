"""Keys, and the hashed credentials that stand for them."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from sidelight.store.access import Row
from sidelight.store.access_tables import credentials, doors, keys
from sidelight.store.database import Database

_KEYS = select(keys, doors.c.name.label("door")).outerjoin_from(keys, doors).order_by(keys.c.id)
_BY_ID = _KEYS.where(keys.c.id == bindparam("id"))
_HOLDER = (
    _KEYS.add_columns(credentials.c.expires_at)
    .join_from(keys, credentials)
    .where(keys.c.revoked_at.is_(None), credentials.c.digest == bindparam("digest"))
)


def add(connection: Connection, **values: Any) -> int:
    key_id: int = connection.execute(keys.insert().values(values).returning(keys.c.id)).scalar_one()
    return key_id


def change(connection: Connection, key_id: int, **values: Any) -> None:
    connection.execute(keys.update().where(keys.c.id == key_id).values(values))


def get(connection: Connection, key_id: int) -> Row:
    return connection.execute(_BY_ID, {"id": key_id}).one()


def without_credential(connection: Connection, kind: str) -> Sequence[Row]:
    holders = select(credentials.c.key_id).where(credentials.c.kind == kind)
    return connection.execute(_KEYS.where(keys.c.id.not_in(holders))).all()


def of_door(connection: Connection, door_id: int) -> Sequence[Row]:
    return connection.execute(_KEYS.where(keys.c.door_id == door_id, keys.c.revoked_at.is_(None))).all()


def revoke(connection: Connection, key_id: int, now: float) -> None:
    change(connection, key_id, revoked_at=now)
    connection.execute(credentials.delete().where(credentials.c.key_id == key_id))


def by_id(database: Database, key_id: int) -> dict[str, Any] | None:
    return _one_row(database, _BY_ID, id=key_id)


def holder(database: Database, digest: str) -> dict[str, Any] | None:
    """The key in force that a credential stands for, with the credential's `expires_at`."""
    return _one_row(database, _HOLDER, digest=digest)


def any_held(connection: Connection, role: str, kinds: Collection[str], now: float) -> bool:
    unexpired = credentials.c.expires_at.is_(None) | (credentials.c.expires_at > now)
    held = select(keys.c.id).join(credentials).where(keys.c.role == role, credentials.c.kind.in_(kinds))
    return connection.execute(held.where(keys.c.revoked_at.is_(None), unexpired)).first() is not None


def add_credential(connection: Connection, **values: Any) -> None:
    connection.execute(credentials.insert().values(values))


def drop_credential(connection: Connection, digest: str) -> bool:
    return connection.execute(credentials.delete().where(credentials.c.digest == digest)).rowcount == 1


def keep_newest_credentials(connection: Connection, kind: str, key_id: int, count: int) -> None:
    own = select(credentials.c.digest).filter_by(key_id=key_id, kind=kind)
    oldest = own.order_by(credentials.c.expires_at.desc()).offset(count)
    connection.execute(credentials.delete().where(credentials.c.digest.in_(oldest)))


def drop_expired(connection: Connection, now: float, *, with_their_keys: str) -> None:
    """Drop the credentials that have expired, and the keys that one kind of them stood for."""
    expired = credentials.c.expires_at < now
    unclaimed = select(credentials.c.key_id).where(expired, credentials.c.kind == with_their_keys)
    connection.execute(keys.delete().where(keys.c.id.in_(unclaimed)))
    connection.execute(credentials.delete().where(expired))


def _one_row(database: Database, query: Select[*tuple[Any, ...]], **values: Any) -> dict[str, Any] | None:
    row = database.one_row(query, **values)
    return dict(zip(query.selected_columns.keys(), row, strict=True)) if row else None
