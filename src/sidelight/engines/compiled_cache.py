"""Keeps compiled networks on disk, so that a new process need not read and compile the weights again."""

import contextlib
import os
import tempfile
import zlib
from pathlib import Path

from sidelight.engines.weights import cache_folder, fingerprint

_CHECKSUM_BYTES = 4


def load(label: str, platform: object) -> bytes | None:
    """The saved network, unless it is missing or damaged."""
    try:
        saved = _path(label, platform).read_bytes()
    except OSError:
        return None
    blob = saved[:-_CHECKSUM_BYTES]
    return blob if _checksum(blob) == saved[-_CHECKSUM_BYTES:] else None


def save(label: str, platform: object, blob: bytes) -> None:
    """Replace what other versions saved under this label. A cache that cannot be written only costs time."""
    path = _path(label, platform)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            whole = Path(folder, label)
            whole.write_bytes(blob + _checksum(blob))
            for stale in path.parent.glob(f"{label}.*"):
                stale.unlink(missing_ok=True)
            whole.replace(path)


def _path(label: str, platform: object) -> Path:
    here = Path(__file__).parent
    built_from = platform, fingerprint(here, "*.py"), fingerprint(here / "parameters")
    return cache_folder() / "compiled" / f"{label}.{zlib.crc32(os.fsencode(repr(built_from))):08x}"


def _checksum(blob: bytes) -> bytes:
    return zlib.crc32(blob).to_bytes(_CHECKSUM_BYTES)
