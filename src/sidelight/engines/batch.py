"""Spreads many pictures over the processor's cores."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sidelight.engines.runtime import cores, favour_throughput
from sidelight.vision.turns import taking_turns

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_CORE = 8


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on every core, and never more than a few items ahead of the caller."""
    in_turn = taking_turns(threading.Semaphore(max(1, cores() // 2)))(work)
    pending: deque[Future[Result]] = deque()
    # Two threads a core fill the gaps while one waits its turn.
    pool = ThreadPoolExecutor(2 * cores(), "sidelight", initializer=favour_throughput)
    ahead = _AHEAD_PER_CORE * cores()
    try:
        for item in items:
            pending.append(pool.submit(in_turn, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
