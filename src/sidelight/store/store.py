"""A gallery's database, read and changed in transactions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select

from sidelight.errors import StoreError
from sidelight.store.database import WAIT_SECONDS, Database
from sidelight.store.erasure import scrub
from sidelight.store.formats import check_not_newer
from sidelight.store.reader import Reader
from sidelight.store.records import RebuiltError
from sidelight.store.schema import gallery
from sidelight.store.writer import KeyOf, Writer

_REVISION = select(gallery.c.revision, gallery.c.format)


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database

    def revision(self) -> int:
        """Asked before every decision, so that a change by any process holds at once."""
        row = self.database.one_row(_REVISION)
        if row is None:
            raise StoreError(f"{self.database.label}: the gallery is damaged: its settings are missing")
        check_not_newer(self.database, row[1])
        return int(row[0])

    @contextmanager
    def reading(self, generation: int | None = None) -> Iterator[Reader]:
        """With a `generation`, the templates that are read are sure to be of that one."""
        with self.database.reading() as connection:
            reader = Reader(connection)
            if generation is not None:
                self._check_generation(generation, reader.state.generation)
            yield reader

    @contextmanager
    def writing(self, generation: int | None = None, key_of: KeyOf | None = None) -> Iterator[Writer]:
        """A change that leaves someone with other templates needs a `generation` and its `key_of`."""
        with self.database.writing() as connection:
            writer = Writer(connection, self.database.crop_padding)
            check_not_newer(self.database, writer.format)
            if generation is not None:
                self._check_generation(generation, writer.generation)
            yield writer
            writer.finish(key_of)
        if not writer.erased:
            self.resume_scrub(writer.unscrubbed_revision)
            return
        try:
            self._scrub(writer.unscrubbed_revision, WAIT_SECONDS)
        except StoreError as error:
            raise StoreError(
                f"{error}. The change was made, but what it erased stays in the gallery's files "
                "until the gallery is next opened or changed"
            ) from error

    def resume_scrub(self, revision: int | None) -> None:
        """Finish what a crash or a full disk cut short. If it still cannot be done, it stays due."""
        if revision is not None:
            with suppress(StoreError):
                self._scrub(revision, patience=0)

    def _scrub(self, revision: int | None, patience: float) -> None:
        scrub(self.database, patience)

    def _check_generation(self, expected: int, found: int) -> None:
        if expected != found:
            raise RebuiltError(f"{self.database.label}: the gallery was rebuilt meanwhile; try again")
