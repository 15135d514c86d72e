"""The file that holds an SQLite gallery: making it, and noticing when it is no longer the same file."""

import os
import secrets
import sqlite3
import stat
import threading
from contextlib import closing, suppress
from pathlib import Path

from sidelight.errors import StoreError
from sidelight.store.database import WAIT_SECONDS
from sidelight.store.records import NoGalleryError
from sidelight.vision.labels import label_of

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


class GalleryFile:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._opened = self._latest = _ensure_file(path, create=create)
        self.path = path.resolve()
        self._journal = companions(self.path)[0]
        self._own_companions: dict[Path, os.stat_result] = {}
        self._mark = 0
        self._checked_at = 0

    def watch(self, mark: int) -> None:
        """`mark` is the random number in the file's header, by which another file's content is told."""
        self._mark = mark
        self._own_companions = {each: each.stat() for each in companions(self.path) if each.exists()}

    def is_gone(self) -> bool:
        """Whether it was deleted or moved. SQLite would go on reading and writing it."""
        try:
            self._latest = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False  # nothing can be told, and the open file still serves
        return not os.path.samestat(self._latest, self._opened)

    def is_overwritten(self) -> bool:
        """Whether another file had been copied onto it when `is_gone` last looked."""
        changed_at = self._latest.st_mtime_ns
        if self._mark and changed_at != self._checked_at:
            with suppress(sqlite3.Error), peek(self.path) as connection:
                # A new gallery's mark is 0 in the file until the journal is first copied into it.
                if connection.execute("PRAGMA application_id").fetchone()[0] not in (0, self._mark):
                    return True
                self._checked_at = changed_at
        return False

    def disown_journal(self, *, empty: bool) -> bool:
        """SQLite would apply the old file's journal to whichever file has its name. False if that is done."""
        own, self._own_companions = self._own_companions, {}
        for path, then in own.items():
            with suppress(OSError):
                if os.path.samestat(path.stat(), then):
                    if empty and path == self._journal:
                        os.truncate(path, 0)
                    path.unlink()
        return bool(own)

    def journal_size(self) -> int:
        try:
            return self._journal.stat().st_size
        except FileNotFoundError:
            return 0


def new_mark() -> int:
    return secrets.randbits(30) + 1


def companions(path: Path) -> list[Path]:
    return [Path(f"{path}{suffix}") for suffix in ("-wal", "-shm")]


def peek(path: Path) -> closing[sqlite3.Connection]:
    """A look at the file alone, without its journal, that leaves every lock as it is."""
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True))


def _ensure_file(path: Path, *, create: bool) -> os.stat_result:
    """Another process may make the file at any moment, so each conclusion rests on a single look."""
    try:
        with _creating:
            left_over = [each for each in companions(Path(os.path.realpath(path))) if each.exists()]
            if create and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                for each in left_over:  # of a deleted gallery, which a process may still have open
                    each.unlink(missing_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # the journal inherits this mode
            status = path.stat()
    except OSError as error:
        if not create and isinstance(error, FileNotFoundError | NotADirectoryError):
            raise NoGalleryError(label_of(path)) from None
        raise StoreError(f"{label_of(path)}: a gallery cannot be kept here: {error.strerror}") from None
    if not stat.S_ISREG(status.st_mode):
        raise StoreError(f"{path}: this is a folder or a device, not a sidelight gallery")
    if status.st_size == 1:  # SQLite would take it for an empty database and write over it
        raise StoreError(f"{path}: {CAUSES[sqlite3.SQLITE_NOTADB]}")
    # SQLite would open it, and leave journal files that stay read-only after the gallery no longer is.
    if not os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids):
        raise StoreError(f"{path}: {CAUSES[sqlite3.SQLITE_READONLY]}")
    return status
