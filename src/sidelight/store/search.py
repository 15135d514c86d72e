"""Finds the people whose search keys are nearest to a probe's."""

import threading
from typing import Protocol

import numpy as np
from sqlalchemy import Float, bindparam, select

from sidelight.store.database import Database
from sidelight.store.reader import Reader
from sidelight.store.schema import KEY_SIZE, search_keys
from sidelight.types import Floats


class KeyIndex(Protocol):
    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        """The ids of about the `count` nearest people."""


def key_index(database: Database) -> KeyIndex:
    """An index for one generation of templates."""
    return ServerIndex() if database.has_vector_index else MemoryIndex()


class ServerIndex:
    """pgvector's HNSW index."""

    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        distance = search_keys.c.key.op("<#>", return_type=Float)(
            bindparam("key", type_=search_keys.c.key.type)
        )
        query = select(search_keys.c.person_id).order_by(distance).limit(count)
        return [row[0] for row in reader.rows(query, {"key": key})]


class MemoryIndex:
    """Every key in memory, kept up to date from the change log."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._revision = -1
        self._keys = np.zeros((0, KEY_SIZE), np.float32)

    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        with self._lock:
            for person_id, revision, stored in reader.rows(
                select(search_keys).where(search_keys.c.revision > self._revision)
            ):
                if person_id >= len(self._keys):
                    self._keys = np.pad(self._keys, ((0, person_id + 1), (0, 0)))
                self._keys[person_id] = np.frombuffer(stored, np.int8) if stored else 0
                self._revision = max(self._revision, revision)
            return [int(each) for each in np.argsort(self._keys @ -key)[:count]]
