"""Named texts that every process shares."""

from sqlalchemy import Connection, bindparam, select

from sidelight.store.access import insert, upsert
from sidelight.store.access_tables import settings

_VALUE = select(settings.c.value).where(settings.c.name == bindparam("name"))


def get(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(_VALUE, {"name": name})
    return value


def put(connection: Connection, name: str, value: str | None) -> None:
    if value is None:
        connection.execute(settings.delete().where(settings.c.name == name))
    else:
        upsert(connection, settings, name=name, value=value)


def put_if_missing(connection: Connection, name: str, value: str) -> bool:
    added = insert(connection, settings).values(name=name, value=value).on_conflict_do_nothing()
    return connection.execute(added.returning(settings)).first() is not None
