"""The cheapest ways to ask whether anything has happened, for loops that run all day."""

from sqlalchemy import func, select

from sidelight.store.access_tables import attempts, changes
from sidelight.store.database import Database

_NEWEST_ATTEMPT = select(func.max(attempts.c.id))
_NEWEST_CHANGE = select(func.max(changes.c.id))


def attempts_mark(database: Database) -> object:
    """It differs once the log has a new row, unless PostgreSQL commits that after a later one."""
    return database.one_row(_NEWEST_ATTEMPT)


def changes_mark(database: Database) -> object:
    """Likewise for the log of changes, in which every camera, door, webhook and setting is."""
    return database.one_row(_NEWEST_CHANGE)
