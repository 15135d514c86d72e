"""Which engines there are: those that are built in, and those that the user has added."""

import functools
import re
import tempfile
from pathlib import Path

import platformdirs

from sidelight.engines import compiled_cache
from sidelight.engines.fitted import PARAMETERS
from sidelight.engines.own_network import cache_label
from sidelight.engines.record import RECORD_FILE, Record, parameter_files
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
    folders = (folder.name for folder in added_engines_folder().glob("*/"))
    return [*BUILT_IN, *sorted(name for name in folders if NAME.fullmatch(name) and name not in BUILT_IN)]


def folder_of(name: str) -> Path:
    if name in BUILT_IN:
        return PARAMETERS / name
    added = added_engines_folder()
    if isinstance(name, str) and NAME.fullmatch(name) and (added / name).is_dir():
        return added / name
    raise UnknownEngineError(
        f"There is no engine {name!r}; choose from {', '.join(engine_names())}. "
        f"If it was added on another machine, copy its folder into {added}."
    )


def read_record(name: str) -> Record:
    """The same object for as long as the engine's files stay the same."""
    folder = folder_of(name)
    try:
        files = [] if name in BUILT_IN else [folder / RECORD_FILE, *parameter_files(folder)]
        return _read(folder, tuple(map(file_state, files)))
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise ModelError(
            f"The engine {name!r} has been changed or damaged: {error}. "
            f"Copy {folder} again, or add the engine again with --replace."
        ) from error


@functools.lru_cache(16)
def _read(folder: Path, _state: object) -> Record:
    return Record.read(folder)


def remove_engine(name: str) -> None:
    """Delete an added engine's folder, whole or damaged."""
    if name in BUILT_IN:
        raise InvalidArgumentError(f"The engine {name} is built in, and cannot be removed.")
    folder = folder_of(name)
    forget_compiled(folder)
    # Moved aside first, so that no other process finds half of it.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".removed-") as scratch:
        folder.rename(Path(scratch, name))


def forget_compiled(folder: Path) -> None:
    """The cache holds copies of a user's network, which are as large as it is."""
    for file in parameter_files(folder):
        compiled_cache.forget(cache_label(file))
