"""Which engines there are: those that are built in, and those that the user has added."""

import functools
import re
from pathlib import Path

import platformdirs

from sidelight.engines.fitted import PARAMETERS
from sidelight.engines.record import RECORD_FILE, Record, parts_in
from sidelight.engines.weights import file_state, own_models_folder
from sidelight.errors import InvalidArgumentError, ModelError

BEST_ENGINE = "sface"
EMBEDDED_ENGINE = "dlib"
"""Needs no download."""
BUILT_IN = (BEST_ENGINE, EMBEDDED_ENGINE)
NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,38}[A-Za-z0-9])?")
"""An engine's name is also that of its folder, on any system."""


class UnknownEngineError(InvalidArgumentError, ModelError):
    """A name that no engine on this machine has."""


def added_engines_folder() -> Path:
    """Never in the cache, which users are told is safe to delete. It may not exist yet."""
    return (own_models_folder() or platformdirs.user_data_path("sidelight")) / "engines"


def engine_names() -> list[str]:
    folders = (file.parent.name for file in added_engines_folder().glob(f"*/{RECORD_FILE}"))
    return [*BUILT_IN, *sorted(name for name in folders if NAME.fullmatch(name) and name not in BUILT_IN)]


def folder_of(name: str) -> Path:
    if name in BUILT_IN:
        return PARAMETERS / name
    if name in (names := engine_names()):
        return added_engines_folder() / name
    raise UnknownEngineError(
        f"There is no engine {name!r}; choose from {', '.join(names)}. If it was added on another machine, "
        f"copy its folder into {added_engines_folder()}."
    )


def read_record(name: str) -> Record:
    """The same object for as long as the engine's files stay the same."""
    folder = folder_of(name)
    try:
        return _read(folder, () if name in BUILT_IN else tuple(map(file_state, parts_in(folder))))
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise ModelError(
            f"The engine {name!r} is damaged ({error}). Copy {folder} again, or remove it and add it anew."
        ) from error


@functools.cache
def _read(folder: Path, _state: object) -> Record:
    record = Record.read(folder)
    needed = [record.calibration, record.relighter, *([folder / record.embedder] if record.pixels else [])]
    if missing := [file.name for file in needed if not file.is_file()]:
        raise ValueError(f"it lacks {' and '.join(missing)}")
    # Hashed now, so that the record goes on describing these files if they change later.
    _ = record.fingerprint, record.identity
    return record
