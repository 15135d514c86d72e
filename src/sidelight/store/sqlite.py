"""A gallery in one file."""

import os
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, QueuePool, Table, UpdateBase, create_engine
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import OperationalError

from sidelight.errors import StoreError
from sidelight.store.database import ENGINE_OPTIONS, WAIT_SECONDS, Database
from sidelight.store.records import NoGalleryError
from sidelight.store.schema import crops, personal_tables

PAGE_SIZE = 4096
_EMPTY_JOURNAL = "PRAGMA wal_checkpoint(TRUNCATE)"

CAUSES = {
    sqlite3.SQLITE_NOTADB: "this file is not a sidelight gallery",
    sqlite3.SQLITE_CORRUPT: "the gallery is damaged; restore it from a backup",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written; it may be full",
    sqlite3.SQLITE_READONLY: "the gallery or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the gallery cannot be opened; it and its folder must exist and be writable",
    sqlite3.SQLITE_BUSY: f"other work has kept the gallery locked for {WAIT_SECONDS} seconds",
}

# Closing any descriptor of a file drops the whole process's locks on it, so no thread connects meanwhile.
_creating = threading.Lock()


class SqliteDatabase(Database):
    crop_padding = bytes(PAGE_SIZE)

    def __init__(self, path: Path, *, create: bool) -> None:
        _ensure_file(path, create=create)
        file = path.resolve()
        engine = create_engine(
            "sqlite://",
            creator=lambda: _connect(file),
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

    def quick_change(self, statement: UpdateBase, **values: Any) -> int:
        """One call takes the file's lock and frees it, so no thread holds it while waiting for Python's."""
        with self._in_turn(), self._explained(), self._bare_connection() as driver:
            return int(driver.execute(self._sql(statement), values).rowcount)

    def insert(self, table: Table) -> Any:
        return insert(table)

    def check_can_hold_gallery(self, tables: list[str]) -> None:
        if tables:
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_NOTADB]}, but another SQLite database")

    def changing_format(self) -> AbstractContextManager[Connection]:
        self._repeat_while_busy("PRAGMA journal_mode = WAL", WAIT_SECONDS)
        return self._rewriting()

    def rewrite_personal_tables(self, record: UpdateBase) -> None:
        """`secure_delete` zeroes deleted rows, but not the copies left behind when rows moved between pages.

        So the tables with names and templates are written afresh. The crops, which are most of the file,
        need not be: their padding pushes every pixel into overflow pages, and those never move.
        """
        with self._rewriting() as connection:
            for table in set(personal_tables()) - {crops}:
                connection.exec_driver_sql(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}")
                connection.exec_driver_sql(f"DELETE FROM {table.name}")
                connection.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM kept")
                connection.exec_driver_sql("DROP TABLE kept")
            connection.execute(record)

    def empty_journal(self, patience: float) -> bool:
        self._repeat_while_busy(_EMPTY_JOURNAL, patience)
        return True

    def _leave_pool(self) -> Any:
        driver = super()._leave_pool()
        driver.execute("PRAGMA synchronous = NORMAL")
        return driver

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_BUSY]}")
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def _rewriting(self) -> Iterator[Connection]:
        """A transaction in which emptying or replacing a table does not cascade."""
        opening = ("PRAGMA foreign_keys = OFF", "PRAGMA synchronous = FULL", "BEGIN IMMEDIATE")
        with self._in_turn(), self._transaction(*opening, reuse=False) as connection:
            yield connection

    def _repeat_while_busy(self, pragma: str, patience: float) -> None:
        """In short tries, since every writer would queue behind one long wait."""
        deadline = time.monotonic() + patience
        with self._transaction("PRAGMA busy_timeout = 100", reuse=False) as connection:
            while not _try_pragma(connection, pragma):
                if time.monotonic() > deadline:
                    raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_BUSY]}")
                time.sleep(0.1)

    def _explain(self, error: BaseException) -> str:
        return CAUSES.get(_primary_code(error)) or super()._explain(error)


def _ensure_file(path: Path, *, create: bool) -> None:
    """Another process may make the file at any moment, so each conclusion rests on a single look."""
    try:
        with _creating:
            if create and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # the journal inherits this mode
            _check_existing(path, path.stat())
    except OSError as error:
        if not create and isinstance(error, FileNotFoundError | NotADirectoryError):
            raise NoGalleryError(str(path)) from None
        raise StoreError(f"{path}: a gallery cannot be kept here: {error.strerror}") from error


def _check_existing(path: Path, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise StoreError(f"{path}: this is a folder or a device, not a sidelight gallery")
    if status.st_size == 1:  # SQLite would take it for an empty database and write over it
        raise StoreError(f"{path}: {CAUSES[sqlite3.SQLITE_NOTADB]}")
    # SQLite would open it, and leave journal files that stay read-only after the gallery no longer is.
    if not os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids):
        raise StoreError(f"{path}: {CAUSES[sqlite3.SQLITE_READONLY]}")


def _connect(file: Path) -> sqlite3.Connection:
    uri = f"{file.as_uri()}?mode=rw"
    connection = sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, check_same_thread=False)
    for setting in (
        f"page_size = {PAGE_SIZE}",
        "foreign_keys = ON",
        "secure_delete = ON",
        "temp_store = MEMORY",
    ):
        connection.execute(f"PRAGMA {setting}")
    return connection


def _try_pragma(connection: Connection, pragma: str) -> bool:
    try:
        return bool(connection.exec_driver_sql(pragma).scalar() != 1)  # a checkpoint's way to say "busy"
    except OperationalError as error:
        if _primary_code(error.orig) != sqlite3.SQLITE_BUSY:
            raise
        return False


def _primary_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
