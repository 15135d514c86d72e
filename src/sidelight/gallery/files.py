"""Writes a file of faces so that it is whole or absent, and readable by its owner alone."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sidelight.errors import ArchiveError
from sidelight.store.names import canonical
from sidelight.store.sqlite_file import companions
from sidelight.vision.labels import is_url, label_of

_UNSAFE = re.compile(r'[\\/:*?"<>|\u200b-\u200f\u202a-\u202e\u2066-\u2069]')
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_STEM_BYTES = 200


def archive_name(person: str) -> str:
    """A file name for one person's archive that is safe on any system."""
    stem = _UNSAFE.sub("_", canonical(person)).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    stem = stem.strip(". -") or "person"
    return f"_{stem}.zip" if _RESERVED_ON_WINDOWS.match(stem) else f"{stem}.zip"


@contextmanager
def published(
    file: str | os.PathLike[str], kind: str, may_replace: Callable[[Path], bool]
) -> Iterator[IO[bytes]]:
    """The file has no name until the block ends, so not even a kill leaves faces behind.

    Where the system has no such files it is FILE.partial, in plain sight, which the next try replaces.
    """
    if is_url(os.fspath(file)):
        raise ArchiveError(f"cannot write {label_of(file)}: give a file's path, not a URL")
    try:
        path = Path(os.path.realpath(os.path.expanduser(file)))  # noqa: PTH111 - Path's own raises on ~a.zip
        # An open gallery is not even read: closing it here would drop SQLite's locks on it.
        if companions(path)[0].exists():
            raise ArchiveError(f"cannot write {label_of(file)}: a gallery of that name is in use")
        if path.exists() and not (path.is_file() and (not path.stat().st_size or may_replace(path))):
            raise ArchiveError(
                f"cannot write {label_of(file)}: it exists and is not {kind}; choose another name"
            )
        _remove_interrupted_exports(path.parent)
        partial = Path(f"{path}.partial")
        partial.unlink(missing_ok=True)
        try:
            with _nameless(partial) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ArchiveError(f"cannot write {label_of(file)}: {error.strerror or error}") from None


@contextmanager
def _nameless(path: Path) -> Iterator[IO[bytes]]:
    """A new file that gets this name when the block ends, or on some systems at once."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600)
    except (AttributeError, OSError):
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            yield stream
        return
    with os.fdopen(descriptor, "wb") as stream:
        yield stream
        # `src_dir_fd` is not read, but makes Python call linkat, which alone can follow this link.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor, follow_symlinks=True)


def _remove_interrupted_exports(folder: Path) -> None:
    """Earlier releases wrote each archive into a hidden folder, which a kill left behind."""
    for hidden in folder.glob(".sidelight-" + "[a-z0-9_]" * 8):
        with suppress(OSError, ValueError):
            (archive,) = hidden.iterdir()
            with archive.open("rb") as content:
                is_zip = content.read(2) in (b"PK", b"")
            if is_zip:
                archive.unlink()
                hidden.rmdir()
