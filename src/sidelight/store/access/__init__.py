"""The SQL behind `sidelight.access`. Each function runs in its caller's transaction, and decides nothing."""

from typing import Any, TypeAlias

import sqlalchemy
from sqlalchemy.dialects import sqlite

Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]


def upsert(connection: sqlalchemy.Connection, table: sqlalchemy.Table, **values: Any) -> Row:
    """Insert a row, or set these values in the one with that primary key. The row stays locked."""
    statement = insert(connection, table).values(values)
    changed = statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)
    row: Row = connection.execute(changed.returning(table)).one()
    return row


def insert(connection: sqlalchemy.Connection, table: sqlalchemy.Table) -> Any:
    """An INSERT with `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)
