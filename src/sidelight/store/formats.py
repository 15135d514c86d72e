"""Opens a location as a gallery: creates it, upgrades it, or says why it cannot be used."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sqlalchemy import Connection, inspect, select

from sidelight.errors import InvalidArgumentError, StoreError
from sidelight.store import areas  # noqa: F401 - defines the other areas' tables
from sidelight.store.database import Database
from sidelight.store.records import NoGalleryError
from sidelight.store.schema import gallery, metadata

if TYPE_CHECKING:
    from alembic.operations import Operations


Location: TypeAlias = str | os.PathLike[str]


def _to_format_2(operations: "Operations") -> None:
    from sidelight.store import format_2  # it brings in Alembic, which is slow to load

    format_2.upgrade(operations)


UPGRADES: Sequence[Callable[["Operations"], None]] = (_to_format_2,)
"""The steps from format 1 to 2, from 2 to 3 and so on. A new gallery starts in the last format."""


def current_format() -> int:
    return len(UPGRADES) + 1


def open_database(location: Location, new_settings: Callable[[], dict[str, object]] | None) -> Database:
    """A gallery in the current format. One that is missing is made with `new_settings`, if given."""
    database = connect(location, create=new_settings is not None)
    try:
        with database.reading() as connection:
            found = _stored_format(database, connection)
        if found is None:
            if new_settings is None:
                raise NoGalleryError(database.label)
            _create(database, new_settings())
        elif found < current_format():
            _upgrade(database)
        database.start_using()
    except BaseException:
        database.close()
        raise
    return database


def check_not_newer(database: Database, stored_format: int) -> None:
    if stored_format > current_format():
        raise StoreError(
            f"{database.label}: a newer version of sidelight wrote this gallery (format {stored_format}; "
            f"this version reads up to {current_format()}); upgrade sidelight"
        )


def file_at(location: Location) -> Path | None:
    """The SQLite file that a location names, or None for a PostgreSQL URL."""
    text = os.fspath(location) if isinstance(location, str | os.PathLike) else ""
    if not isinstance(text, str) or not text or "\0" in text:
        raise InvalidArgumentError("a gallery's location is a path or a postgresql:// URL")
    if text == ":memory:" or text.startswith("file::memory:"):
        raise InvalidArgumentError(
            "a gallery cannot be kept in memory; give a file in a temporary folder, or use sidelight.compare"
        )
    # One slash too, which is what a URL becomes on its way through pathlib.
    if url := re.match(r"\s*([a-zA-Z][\w+]{1,30}):/", text):
        if url[1] not in ("postgresql", "postgres", "postgresql+psycopg"):
            raise InvalidArgumentError(f"a gallery is a path or a postgresql:// URL, not a {url[1]}:// URL")
        return None
    if re.search(r"\bpassword\s*=", text):  # as a file's name, it would show in every message
        raise InvalidArgumentError(
            "write a PostgreSQL connection as postgresql://user:password@host/database"
        )
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own raises on ~a.db


def connect(location: Location, *, create: bool) -> Database:
    if file := file_at(location):
        from sidelight.store.sqlite import SqliteDatabase

        return SqliteDatabase(file, create=create)
    from sidelight.store.postgres import PostgresDatabase

    return PostgresDatabase(os.fspath(location).strip())


def _stored_format(database: Database, connection: Connection) -> int | None:
    tables = inspect(connection).get_table_names()
    if gallery.name not in tables:
        database.check_can_hold_gallery(tables)
        return None
    found = connection.scalar(select(gallery.c.format))
    if not isinstance(found, int) or found < 1:
        raise StoreError(f"{database.label}: the gallery is damaged: it does not state its format")
    check_not_newer(database, found)
    return found


def _create(database: Database, settings: dict[str, object]) -> None:
    with database.changing_format() as connection:
        if _stored_format(database, connection) is None:  # else another process got here first
            metadata.create_all(connection, checkfirst=False)
            counters = {"generation": 1, "revision": 0, "searchable_people": 0}
            connection.execute(gallery.insert().values(format=current_format(), **settings, **counters))


def _upgrade(database: Database) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    with database.changing_format() as connection:
        found = connection.execute(select(gallery.c.format)).scalar_one()
        check_not_newer(database, found)
        for step in UPGRADES[found - 1 :]:
            step(Operations(MigrationContext.configure(connection)))
        connection.execute(gallery.update().values(format=current_format(), revision=gallery.c.revision + 1))
