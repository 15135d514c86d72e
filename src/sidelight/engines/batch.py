"""Spreads many pictures over the processor's cores."""

import contextlib
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from sidelight.engines.runtime import cores, favour_throughput
from sidelight.vision.decode import MAX_PIXELS, label_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_CORE = 8
_AHEAD_BYTES = 200_000_000


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on every core, and never more than a few items ahead of the caller."""
    pending: deque[tuple[Future[Result], int]] = deque()
    # Two threads a core fill the gaps while one waits its turn.
    pool = ThreadPoolExecutor(2 * cores(), "sidelight", initializer=favour_throughput)
    ahead = _AHEAD_PER_CORE * cores()
    try:
        for item in items:
            sizes: list[int] = []
            pending.append((pool.submit(work, _snapshot(item, sizes)), sum(sizes)))
            while len(pending) > ahead or sum(size for _, size in pending) > _AHEAD_BYTES:
                yield pending.popleft()[0].result()
        while pending:
            yield pending.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _snapshot(item: Any, sizes: list[int]) -> Any:
    """A copy of the pictures in an item, as a generator may refill its buffer while they wait their turn.

    It adds the bytes that each copy takes to `sizes`.
    """
    if type(item) in (tuple, list):
        return type(item)([_snapshot(part, sizes) for part in item])
    if isinstance(item, tuple) and hasattr(item, "_make"):
        return item._make([_snapshot(part, sizes) for part in item])
    if type(item) is dict:
        return {key: _snapshot(part, sizes) for key, part in item.items()}
    # A picture that cannot be read stays as it is, so that the work reports it in its place.
    with contextlib.suppress(Exception):
        item, size = _copy(item)
        sizes.append(size)
    return item


def _copy(item: Any) -> tuple[Any, int]:
    copy: Any
    if isinstance(item, np.ndarray):
        return item.copy(order="K"), item.nbytes
    if isinstance(item, bytearray | memoryview):
        return bytes(item), memoryview(item).nbytes
    if isinstance(item, Image.Image) and item.width * item.height <= MAX_PIXELS:
        copy = item.copy()
        copy.filename = label_of(item)
        return copy, 4 * item.width * item.height
    if isinstance(item, io.RawIOBase | io.BufferedIOBase):
        if item.seekable():
            item.seek(0)
        copy = io.BytesIO(content := item.read())
        copy.name = label_of(item)
        return copy, len(content)
    return item, 0
