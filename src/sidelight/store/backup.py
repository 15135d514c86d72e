"""Copies every table of a gallery into a new file, or into an empty PostgreSQL database."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Connection, StaticPool, Table, create_engine, func, inspect, select
from sqlalchemy.exc import DBAPIError

from sidelight.errors import StoreError
from sidelight.store import vector_index
from sidelight.store.database import Database
from sidelight.store.reader import Reader
from sidelight.store.schema import PAGE_SIZE, crop_padding, crops, gallery, metadata, search_keys, stored_key
from sidelight.store.sqlite_file import new_mark, peek

_ROWS_AT_ONCE = 200


def copy_to_server(source: Connection, target: Database) -> None:
    with target.changing_format() as connection:
        if metadata.tables.keys() & inspect(connection).get_table_names():
            raise StoreError(f"{target.label} already has a gallery's tables; give an empty database")
        _copy_tables(source, connection)
        for table in metadata.tables.values():
            if (column := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, column.name)
                connection.execute(select(func.setval(sequence, func.max(column))))
        vector_index.replace_indexes(connection, Reader(source).state.key_width)


def copy_to_file(source: Connection, target: IO[bytes], folder: Path) -> None:
    """SQLite needs a path, so the copy is made in a file in `folder` that at once loses its name."""
    descriptor, scratch = tempfile.mkstemp(".partial", "sidelight-", folder)
    try:
        with os.fdopen(descriptor, "rb") as made:
            with closing(sqlite3.connect(scratch)) as driver:
                driver.executescript(
                    f"PRAGMA page_size = {PAGE_SIZE}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                    f"PRAGMA secure_delete = ON; PRAGMA application_id = {new_mark()};"
                    f"PRAGMA user_version = {_seal(Reader(source).state.stamp)}"
                )
                with suppress(PermissionError):  # Windows keeps the name while the file is open
                    Path(scratch).unlink()
                engine = create_engine(
                    "sqlite://", creator=lambda: driver, poolclass=StaticPool, hide_parameters=True
                )
                with engine.begin() as connection:
                    _copy_tables(source, connection)
            shutil.copyfileobj(made, target)
    except (sqlite3.Error, DBAPIError) as error:
        raise StoreError(f"nothing was backed up: {getattr(error, 'orig', error)}") from None
    finally:
        Path(scratch).unlink(missing_ok=True)


def is_untouched_backup(path: Path) -> bool:
    """Whether the file is a backup whose people have not been changed since."""
    with suppress(sqlite3.Error, TypeError), peek(path) as connection:
        stamp, seal = connection.execute(
            "SELECT stamp, user_version FROM sidelight, pragma_user_version"
        ).fetchone()
        return bool(seal == _seal(stamp))
    return False


def _seal(stamp: int) -> int:
    return stamp % (1 << 30) + 1


def _copy_tables(source: Connection, target: Connection) -> None:
    """Row by row, so that the bytes of erased rows stay behind."""
    metadata.create_all(target, checkfirst=False)
    for table in metadata.sorted_tables:
        rows = source.execute(
            select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        )
        for some in rows.mappings().partitions():
            target.execute(table.insert(), [_adapted(table, dict(row), target) for row in some])


def _adapted(table: Table, row: dict[str, Any], target: Connection) -> dict[str, Any]:
    if table is crops:
        row["padding"] = crop_padding(target.dialect)
    elif table is search_keys and row["key"] is not None:
        row["key"] = stored_key(row["key"])
    elif table is gallery:
        row["unscrubbed_revision"] = None
    return row
