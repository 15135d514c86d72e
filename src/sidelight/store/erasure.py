"""Removes from a database's files what deleting a row leaves behind."""

from sqlalchemy import Connection, select

from sidelight.store.database import Database
from sidelight.store.schema import gallery

_NOTE = gallery.update().values(revision=gallery.c.revision + 1, unscrubbed_revision=gallery.c.revision + 1)
_DUE = select(gallery.c.unscrubbed_revision, gallery.c.rewritten_revision)


def note_erasure(connection: Connection) -> None:
    """Make a scrub due. It locks the gallery's row, so call it before the transaction deletes anything."""
    connection.execute(_NOTE)


def scrub(database: Database, patience: float) -> bool:
    """Do the scrub that is due, waiting this long for readers. False if one still holds it up."""
    due, rewritten = database.one_row(_DUE) or (None, None)
    if due is None:
        return True
    if rewritten != due:  # once only: while a reader holds the journal, each rewrite makes it longer
        database.rewrite_personal_tables(gallery.update().values(rewritten_revision=due))
    if not database.empty_journal(patience):
        return False
    with database.writing(durable=False) as connection:
        still_the_last = gallery.c.unscrubbed_revision == due
        connection.execute(gallery.update().where(still_the_last).values(unscrubbed_revision=None))
    return True
