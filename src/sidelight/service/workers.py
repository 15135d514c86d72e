"""Keeps slow work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sidelight.engines.runtime import cores, favour_throughput

Result = TypeVar("Result")


class Workers:
    def __init__(self) -> None:
        self._alone = ThreadPoolExecutor(1, "sidelight-alone")
        # More than a batch needs, since these threads also wait for the database and the event loop.
        self._together = ThreadPoolExecutor(3 * cores(), "sidelight", initializer=favour_throughput)
        # An unlock cannot be late, so a door does not wait behind enrollments or large pictures.
        self._doors = ThreadPoolExecutor(2 * cores(), "sidelight-door", initializer=favour_throughput)
        self._lookups = ThreadPoolExecutor(4, "sidelight-lookup")
        self._running = 0

    async def recognise(self, work: Callable[[], Result], *, at_door: bool = False) -> Result:
        """A lone request gets every core; requests that overlap get one each, which does more in all."""
        shared = self._doors if at_door else self._together
        pool = shared if self._running else self._alone
        self._running += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, work)
        finally:
            self._running -= 1

    async def look_up(self, query: Callable[[], Result]) -> Result:
        """Run a short query without waiting behind recognition."""
        return await asyncio.get_running_loop().run_in_executor(self._lookups, query)

    def warm_up(self, load_networks: Callable[[], None]) -> None:
        """Networks are compiled once for each way of sharing the cores."""
        self._alone.submit(load_networks).result()
        self._together.submit(load_networks)

    def close(self) -> None:
        for pool in (self._alone, self._together, self._doors, self._lookups):
            pool.shutdown(cancel_futures=True)
