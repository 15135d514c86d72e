"""A gallery's database, read and changed in transactions."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import bindparam, select

from sidelight.errors import StoreError
from sidelight.store.database import Database
from sidelight.store.formats import check_not_newer
from sidelight.store.names import folded
from sidelight.store.reader import Reader
from sidelight.store.records import Actor, RebuiltError
from sidelight.store.schema import activity, gallery, people
from sidelight.store.writer import KeyOf, Writer

_REVISION = select(gallery.c.revision, gallery.c.stamp, gallery.c.format)
# Whoever holds the row is erasing the person, or recording newer activity, so there is no need to wait.
_EARLIER_ACTIVITY = (
    select(activity.c.person_id)
    .join(people)
    .where(people.c.folded_name == bindparam("folded"), people.c.name == bindparam("name"))
    .where(activity.c.at < bindparam("moment"))
    .with_for_update(of=activity, skip_locked=True)
    .correlate(None)
)
_RECORD_MATCH = (
    activity.update().where(activity.c.person_id.in_(_EARLIER_ACTIVITY)).values(at=bindparam("moment"))
)


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database

    def revision(self) -> tuple[int, int]:
        """With its stamp. Asked before every decision, so that a change by any process holds at once."""
        row = self.database.one_row(_REVISION)
        if row is None:
            raise StoreError(f"{self.database.label}: the gallery is damaged: its settings are missing")
        check_not_newer(self.database, row[2])
        return row[0], row[1]

    def record_match(self, name: str, moment: float, patience: float) -> None:
        """It leaves the revision as it is, so no process has to fit its matcher again."""
        self.database.quick_change(_RECORD_MATCH, patience, name=name, folded=folded(name), moment=moment)

    @contextmanager
    def reading(self, generation: int | None = None) -> Iterator[Reader]:
        """With a `generation`, the templates that are read are sure to be of that one."""
        with self.database.reading() as connection:
            reader = Reader(connection)
            self._check_generation(generation, reader)
            yield reader

    @contextmanager
    def writing(
        self, actor: Actor, generation: int | None = None, key_of: KeyOf | None = None
    ) -> Iterator[Writer]:
        """A change that leaves someone with other templates needs a `generation` and its `key_of`."""
        with self.database.writing() as connection:
            writer = Writer(connection, actor, key_of)
            check_not_newer(self.database, writer.state.format)
            self._check_generation(generation, writer)
            yield writer
            writer.finish()

    def _check_generation(self, expected: int | None, reader: Reader) -> None:
        if expected is not None and expected != reader.state.generation:
            raise RebuiltError(f"{self.database.label}: the gallery was rebuilt meanwhile; try again")
