"""Keeps compiled networks on disk, so that a new process need not read and compile the weights again."""

import contextlib
import os
import zlib
from pathlib import Path

from sidelight.engines.weights import cache_folder, file_hash, write_whole

_CHECKSUM_BYTES = 4


def load(label: str, built_from: object) -> bytes | None:
    """The saved network, unless it is missing or damaged."""
    try:
        saved = _path(label, built_from).read_bytes()
    except OSError:
        return None
    blob = saved[:-_CHECKSUM_BYTES]
    return blob if _checksum(blob) == saved[-_CHECKSUM_BYTES:] else None


def save(label: str, built_from: object, blob: bytes) -> None:
    """Replace what other versions saved under this label. A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        path = _path(label, built_from)
        for stale in path.parent.glob(f"{label}.*"):
            stale.unlink(missing_ok=True)
        write_whole(path, blob + _checksum(blob))


def forget(name: str) -> None:
    """Delete every compiled form of a network."""
    with contextlib.suppress(OSError):
        for file in (cache_folder() / "compiled").glob(f"{name}-*"):
            file.unlink()


def _path(label: str, built_from: object) -> Path:
    here = Path(__file__).parent
    shared = [
        file_hash(file) for pattern in ("*.py", "parameters/*.npz") for file in sorted(here.glob(pattern))
    ]
    return cache_folder() / "compiled" / f"{label}.{zlib.crc32(os.fsencode(repr((built_from, shared)))):08x}"


def _checksum(blob: bytes) -> bytes:
    return zlib.crc32(blob).to_bytes(_CHECKSUM_BYTES)
