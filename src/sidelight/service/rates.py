"""Each caller's rate limit: a bucket of tries, in this process's memory."""

import threading
import time
from collections.abc import Hashable

BURST_SECONDS = 5


def burst(per_second: float) -> float:
    """How many tries can come at once."""
    return max(per_second * BURST_SECONDS, 1)


class RateLimits:
    def __init__(self) -> None:
        self._buckets: dict[Hashable, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def take(self, caller: Hashable, per_second: float, tries: int = 1, *, on_credit: bool = False) -> float:
        """Take the tries and return 0, or return the seconds until there are that many.

        Tries `on_credit` are always taken, and the caller's next request waits until they are made up.
        """
        with self._lock:
            now, size = time.monotonic(), burst(per_second)
            left, then = self._buckets.get(caller, (size, now))
            left = min(left + (now - then) * per_second, size)
            if left < tries and not on_credit:
                return (tries - left) / per_second
            self._buckets[caller] = left - tries, now
            return 0.0
