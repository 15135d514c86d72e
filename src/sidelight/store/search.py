"""Finds the people whose search keys are nearest to a probe's."""

from __future__ import annotations

import threading
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, func, select, text

from sidelight.store.database import Database
from sidelight.store.reader import Reader
from sidelight.store.schema import KEY_PARTS, KEY_SIZE, key_part, search_keys
from sidelight.store.writer import batches
from sidelight.types import Floats

HNSW_CANDIDATES = 64
"""From each index."""
HNSW_MOST_CANDIDATES = 1000
"""pgvector's limit."""
CODE_WORDS = 6
"""Of 64 bits each."""
CODE_CANDIDATES = 1000

_PROBE = "CAST(:key AS halfvec)"
_NEAR_IN_ANY_PART = " UNION ALL ".join(
    f"(SELECT person_id, key <#> {_PROBE} AS distance FROM search_keys"
    f" ORDER BY {key_part('key', part)} <=> {key_part(_PROBE, part)} LIMIT :candidates)"
    for part in range(KEY_PARTS)
)
_NEAREST = text(
    f"SELECT DISTINCT person_id, distance FROM ({_NEAR_IN_ANY_PART}) AS near ORDER BY distance LIMIT :count"
).bindparams(bindparam("key", type_=search_keys.c.key.type))
_SET_EFFORT = select(func.set_config("hnsw.ef_search", bindparam("candidates"), True))
_CHANGES = select(search_keys.c.person_id, search_keys.c.key).where(
    search_keys.c.revision > bindparam("seen")
)


class KeyIndex(Protocol):
    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        """The ids of the `count` nearest people, or nearly those."""


def key_index(database: Database) -> KeyIndex:
    """An index for one generation of templates."""
    return ServerIndex() if database.has_vector_index else MemoryIndex()


class ServerIndex:
    """pgvector's HNSW, with an index for each quarter of a key.

    Faces spread almost evenly over all 128 dimensions, where a graph gives a search little to steer by. In
    32 it steers well, and a true match is near in at least one quarter. This is the idea of Norouzi, Punjani
    and Fleet, "Fast Search in Hamming Space with Multi-Index Hashing".
    """

    def nearest(self, reader: Reader, key: Floats, count: int) -> list[int]:
        candidates = min(max(HNSW_CANDIDATES, count), HNSW_MOST_CANDIDATES)
        reader.rows(_SET_EFFORT, {"candidates": str(candidates)})
        rows = reader.rows(_NEAREST, {"key": key, "candidates": candidates, "count": count})
        return [row.person_id for row in rows]


class MemoryIndex:
    """Every key in memory, kept up to date from the change log.

    Reading all the keys for each probe would take as long as the rest of a decision. So each has a short
    code, a bit for each side of a random plane; the share of bits in which two codes differ estimates the
    angle between their keys (Charikar, "Similarity Estimation Techniques from Rounding Algorithms").
    Only the keys with the nearest codes are compared.
    """

    def __init__(self) -> None:
        rotations = np.random.default_rng(0).normal(size=(CODE_WORDS * 64 // KEY_SIZE, KEY_SIZE, KEY_SIZE))
        self._planes = np.hstack(list(np.linalg.qr(rotations).Q)).astype(np.float32)
        self._lock = threading.Lock()
        self._revision = -1
        self._ids: list[int] = []
        self._slots: dict[int, int] = {}
        self._keys = np.zeros((0, KEY_SIZE), np.int8)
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
        for changes in batches(reader.rows(_CHANGES, {"seen": self._revision}), 10_000):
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
        self._keys[start:end] = np.frombuffer(b"".join(stored.values()), np.int8).reshape(-1, KEY_SIZE)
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
