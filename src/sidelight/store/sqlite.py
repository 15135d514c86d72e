"""A gallery in one file."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, QueuePool, UpdateBase, create_engine

from sidelight.errors import StoreError
from sidelight.store.database import ENGINE_OPTIONS, WAIT_SECONDS, Database
from sidelight.store.schema import PAGE_SIZE, crops, personal_tables
from sidelight.store.sqlite_file import CAUSES, GalleryFile, new_mark

CHECKPOINT_BYTES = 4 << 20
_SETTINGS = (
    f"page_size = {PAGE_SIZE}",
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's cache
    "wal_autocheckpoint = 0",  # see _checkpoint
    "journal_size_limit = 0",  # a journal that starts again keeps none of its old pages
)


class SqliteDatabase(Database):
    def __init__(self, path: Path, *, create: bool) -> None:
        file = self._file = GalleryFile(path, create=create)
        engine = create_engine(
            "sqlite://",
            creator=lambda: _connect(file.path),
            poolclass=QueuePool,
            paramstyle="named",
            **ENGINE_OPTIONS,
        )
        super().__init__(engine, str(path))
        self._turn = threading.RLock()  # threads queue here, because SQLite's own wait sleeps and polls

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Connection]:
        sync = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        with self._in_turn(), self._transaction(sync, "BEGIN IMMEDIATE") as connection:
            yield connection

    def quick_change(self, statement: UpdateBase, patience: float = WAIT_SECONDS, /, **values: Any) -> int:
        """One call takes the file's lock and frees it, so no thread holds it while waiting for Python's."""
        self._check_open()
        with self._in_turn(patience), self._explained(), self._driver(patience) as driver:
            return int(driver.execute(self._sql(statement), values).rowcount)

    def check_can_hold_gallery(self, tables: list[str]) -> None:
        if tables:
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_NOTADB]}, but another SQLite database")

    @contextmanager
    def changing_format(self) -> Iterator[Connection]:
        self._use_journal()
        with self._rewriting() as connection:
            if not connection.exec_driver_sql("PRAGMA application_id").scalar():
                connection.exec_driver_sql(f"PRAGMA application_id = {new_mark()}")
            yield connection

    def start_using(self) -> None:
        self._use_journal()  # a backup comes without one
        with self.reading() as connection:
            self._file.watch(connection.exec_driver_sql("PRAGMA application_id").scalar_one())

    def rewrite_personal_tables(self, record: UpdateBase) -> None:
        """`secure_delete` zeroes deleted rows, but not the copies left behind when rows moved between pages.

        So the tables with names and templates are written afresh. The crops, which are most of the file,
        need not be: their padding pushes every pixel into overflow pages, and those never move.
        """
        with self._rewriting() as connection:
            for table in (each.name for each in personal_tables() if each is not crops):
                connection.exec_driver_sql(f'CREATE TEMP TABLE kept AS SELECT * FROM "{table}"')
                connection.exec_driver_sql(f'DELETE FROM "{table}"')
                connection.exec_driver_sql(f'INSERT INTO "{table}" SELECT * FROM kept')
                connection.exec_driver_sql("DROP TABLE kept")
            connection.execute(record)

    def empty_journal(self, patience: float) -> bool:
        def restart() -> bool:
            with self._in_turn(), self._driver(0) as driver:
                if self._checkpoint():  # the next write starts the journal again, unless it has a reader
                    driver.execute("PRAGMA user_version = 0")
                return self._file.journal_size() < 2 * PAGE_SIZE

        return self._repeat(restart, patience)

    def close(self) -> None:
        with suppress(StoreError):
            self._check_open()  # lets go of the journal of a file that was replaced
        super().close()

    def _checkpoint(self) -> bool:
        """Copy the journal into the file. False if a reader still needs a part of it.

        Up to SQLite 3.51.2, a checkpoint that meets a commit can corrupt the file ("The WAL-Reset Bug", in
        its page on write-ahead logging). So a second connection holds the writers' lock meanwhile.
        """
        with self._driver(0) as lock, self._driver(0) as driver:
            lock.execute("BEGIN IMMEDIATE")
            busy, pages, copied = driver.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        return bool(not busy and pages == copied)

    def _check_open(self) -> None:
        super()._check_open()
        if self._file.is_gone():
            if self._file.disown_journal(empty=False):  # a file that was only moved gets its last changes
                with suppress(sqlite3.Error), self._driver(0) as driver:
                    driver.execute("PRAGMA wal_checkpoint(FULL)")
        elif self._file.is_overwritten():
            self._file.disown_journal(empty=True)
        else:
            return
        self._close()
        self._why_closed = (
            "the gallery's file was deleted, moved or replaced while it was open; start this program again"
        )
        super()._check_open()

    @contextmanager
    def _in_turn(self, patience: float = WAIT_SECONDS) -> Iterator[None]:
        """For a write. It is not confirmed if the file went away meanwhile."""
        if not self._turn.acquire(timeout=patience):
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_BUSY]}")
        try:
            yield
            self._check_open()
            if self._file.journal_size() > CHECKPOINT_BYTES:
                with suppress(StoreError), self._explained():  # the next writer will try again
                    self._checkpoint()
        finally:
            self._turn.release()

    @contextmanager
    def _driver(self, patience: float) -> Iterator[Any]:
        """A connection for statements that need not be durable. The pool rolls back what it leaves open."""
        with closing(self._engine.raw_connection()) as driver:
            driver.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = {patience * 1000:.0f}")
            try:
                yield driver
            finally:
                driver.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    @contextmanager
    def _rewriting(self) -> Iterator[Connection]:
        """A transaction in which emptying or replacing a table does not cascade."""
        opening = ("PRAGMA foreign_keys = OFF", "PRAGMA synchronous = FULL", "BEGIN IMMEDIATE")
        with self._in_turn(), self._transaction(*opening, reuse=False) as connection:
            yield connection

    def _use_journal(self) -> None:
        def switch() -> bool:
            with self._driver(0) as driver:
                return bool(driver.execute("PRAGMA journal_mode = WAL").fetchone())

        if not self._repeat(switch, WAIT_SECONDS):
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_BUSY]}")

    def _repeat(self, attempt: Callable[[], bool], patience: float) -> bool:
        """In short tries, since every writer would queue behind one long wait."""
        deadline = time.monotonic() + patience
        with self._explained():
            while True:
                try:
                    if attempt():
                        return True
                except sqlite3.OperationalError as error:
                    if _primary_code(error) != sqlite3.SQLITE_BUSY:
                        raise
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.02)

    def _explain(self, error: BaseException) -> str:
        return CAUSES.get(_primary_code(error)) or super()._explain(error)


def _connect(file: Path) -> sqlite3.Connection:
    uri = f"{file.as_uri()}?mode=rw"
    connection = sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, check_same_thread=False)
    for setting in _SETTINGS:
        connection.execute(f"PRAGMA {setting}")
    return connection


def _primary_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
