"""Finds the people whose search keys are nearest to a probe's."""

from __future__ import annotations

import threading
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from sidelight.store import vector_index
from sidelight.store.database import Database
from sidelight.store.reader import Reader
from sidelight.store.schema import search_keys
from sidelight.store.writer import batches
from sidelight.types import Floats

CODE_WORDS = 6
"""Of 64 bits each."""
CODE_CANDIDATES = 1000

_CHANGES = select(search_keys.c.person_id, search_keys.c.key).where(
    search_keys.c.revision > bindparam("seen")
)


class KeyIndex(Protocol):
    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        """The ids of the `count` nearest people, or nearly those."""


def key_index(database: Database, width: int) -> KeyIndex:
    """An index for one generation of templates."""
    return ServerIndex() if database.is_server else MemoryIndex(width)


class ServerIndex:
    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        return vector_index.nearest(reader.connection, key, count)


class MemoryIndex:
    """Every key in memory, kept up to date from the change log.

    Reading all the keys for each probe would take as long as the rest of a decision. So each has a short
    code, a bit for each side of a random plane; the share of bits in which two codes differ estimates the
    angle between their keys (Charikar, "Similarity Estimation Techniques from Rounding Algorithms").
    Only the keys with the nearest codes are compared.
    """

    def __init__(self, width: int) -> None:
        bits = CODE_WORDS * 64
        rotations = np.random.default_rng(0).normal(size=(-(-bits // width), width, min(width, bits)))
        self._planes = np.hstack(list(np.linalg.qr(rotations).Q))[:, :bits].astype(np.float32)
        self._lock = threading.Lock()
        self._revision = -1
        self._ids: list[int] = []
        self._slots: dict[int, int] = {}
        self._keys = np.zeros((0, width), np.int8)
        self._codes = np.zeros((CODE_WORDS, 0), np.uint64)

    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        with self._lock:
            if reader.state.revision > self._revision:
                self._catch_up(reader)
            slots = self._near_codes(key, max(CODE_CANDIDATES, 4 * count))
            closeness = self._keys[slots].astype(np.float32) @ key
            return [self._ids[slot] for slot in slots[np.argsort(-closeness)[:count]].tolist()]

    def _near_codes(self, key: Floats, count: int) -> NDArray[np.intp]:
        distances = np.zeros(len(self._ids), np.uint16)
        for words, word in zip(self._codes[:, : len(self._ids)], self._encode(key[None])[0], strict=True):
            distances += np.bitwise_count(words ^ word)
        furthest = int(np.searchsorted(np.bincount(distances).cumsum(), count))
        return np.flatnonzero(distances <= furthest)

    def _catch_up(self, reader: Reader) -> None:
        for changes in batches(reader.connection.execute(_CHANGES, {"seen": self._revision}), 10_000):
            for person_id, _ in changes:
                if person_id in self._slots:
                    self._remove(person_id)
            self._append({person_id: key for person_id, key in changes if key is not None})
        self._revision = reader.state.revision

    def _append(self, stored: dict[int, bytes]) -> None:
        start, end = len(self._ids), len(self._ids) + len(stored)
        if end > len(self._keys):
            room = end + end // 4 - len(self._keys)
            self._keys = np.pad(self._keys, ((0, room), (0, 0)))
            self._codes = np.pad(self._codes, ((0, 0), (0, room)))
        self._keys[start:end] = np.frombuffer(b"".join(stored.values()), np.int8).reshape(
            -1, len(self._planes)
        )
        self._codes[:, start:end] = self._encode(self._keys[start:end]).T
        self._slots.update(zip(stored, range(start, end), strict=True))
        self._ids.extend(stored)

    def _remove(self, person_id: int) -> None:
        slot, last_id = self._slots.pop(person_id), self._ids.pop()
        last = len(self._ids)
        if slot != last:
            self._ids[slot], self._slots[last_id] = last_id, slot
            self._keys[slot], self._codes[:, slot] = self._keys[last], self._codes[:, last]
        self._keys[last], self._codes[:, last] = 0, 0

    def _encode(self, keys: NDArray[Any]) -> NDArray[np.uint64]:
        return np.packbits(keys.astype(np.float32) @ self._planes > 0, axis=1).view(np.uint64)
