"""The networks that find faces and embed them."""

import functools
from typing import NamedTuple

from sidelight.engines.catalogue import (
    BEST_ENGINE,
    EMBEDDED_ENGINE,
    UnknownEngineError,
    engine_names,
    read_record,
)
from sidelight.engines.engine import Engine
from sidelight.engines.record import Record
from sidelight.engines.weights import WeightsUnavailableError, sface_files

__all__ = [
    "BEST_ENGINE",
    "EMBEDDED_ENGINE",
    "Engine",
    "UnknownEngineError",
    "choose_engine",
    "engine_names",
    "load_engine",
    "read_record",
]


class Choice(NamedTuple):
    name: str
    cause: str | None
    """Why it is not the best engine, if it is not."""


def load_engine(name: str) -> Engine:
    """The same object for as long as the engine's files stay the same."""
    record = read_record(name)
    return _engine(record, record.fingerprint)


@functools.cache
def _engine(record: Record, _fingerprint: str) -> Engine:
    return Engine(record)


def choose_engine() -> Choice:
    """The engine for a new gallery: the best one if its weights are present or can be downloaded."""
    try:
        sface_files()
    except WeightsUnavailableError as error:
        return Choice(EMBEDDED_ENGINE, error.cause)
    return Choice(BEST_ENGINE, None)
