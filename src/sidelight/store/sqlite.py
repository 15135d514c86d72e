"""A gallery in one file."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, QueuePool, Table, create_engine
from sqlalchemy.dialects.sqlite import insert

from sidelight.errors import StoreError
from sidelight.store.database import ENGINE_OPTIONS, WAIT_SECONDS, Database

CAUSES = {
    sqlite3.SQLITE_NOTADB: "this file is not a sidelight gallery",
    sqlite3.SQLITE_CORRUPT: "the gallery is damaged; restore it from a backup",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written; it may be full",
    sqlite3.SQLITE_READONLY: "the gallery or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the gallery cannot be opened; it and its folder must exist and be writable",
    sqlite3.SQLITE_BUSY: f"another process has kept the gallery locked for {WAIT_SECONDS} seconds",
}

# Closing any descriptor of a file drops the whole process's locks on it, so no thread connects meanwhile.
_creating = threading.Lock()


class SqliteDatabase(Database):
    def __init__(self, path: Path, *, create: bool) -> None:
        _ensure_file(path, create=create)
        uri = f"{path.resolve().as_uri()}?mode=rw"
        engine = create_engine(
            "sqlite://", creator=lambda: _connect(uri), poolclass=QueuePool, **ENGINE_OPTIONS
        )
        super().__init__(engine, str(path))
        self._turn = threading.RLock()  # threads queue here, because SQLite's own wait sleeps and polls

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Connection]:
        sync = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
        with self._turn, self._transaction(sync, "BEGIN IMMEDIATE") as connection:
            yield connection

    def insert(self, table: Table) -> Any:
        return insert(table)

    def check_can_hold_gallery(self, tables: list[str]) -> None:
        if tables:
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_NOTADB]}, but another SQLite database")

    def changing_format(self) -> AbstractContextManager[Connection]:
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                with self._transaction("PRAGMA journal_mode = WAL"):
                    return self.writing()
            except StoreError as error:  # SQLite does not wait its turn for this one statement
                if CAUSES[sqlite3.SQLITE_BUSY] not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def scrub(self) -> None:
        with self._turn, self._transaction("VACUUM") as connection:
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if busy:
            raise StoreError(f"{self.label}: {CAUSES[sqlite3.SQLITE_BUSY]}")

    def _explain(self, error: BaseException) -> str:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return CAUSES.get(primary_code) or super()._explain(error)


def _ensure_file(path: Path, *, create: bool) -> None:
    try:
        with _creating:
            if path.is_file():
                return
            if path.exists():
                raise StoreError(f"{path}: this is a folder or a device, not a sidelight gallery")
            if not create:
                raise StoreError(f"{path}: there is no gallery here; enrolling someone makes one")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # the journal inherits this mode
    except OSError as error:
        raise StoreError(f"{path}: a gallery cannot be kept here: {error.strerror}") from error


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, check_same_thread=False)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    return connection
