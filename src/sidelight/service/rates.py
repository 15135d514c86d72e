"""Each key's rate limit: a bucket of tokens, in this process's memory."""

import time

BURST_SECONDS = 5


class RateLimits:
    """For the event loop's thread alone."""

    def __init__(self) -> None:
        self._buckets: dict[int, tuple[float, float]] = {}

    def take(self, key_id: int, per_second: float) -> float:
        """Take a token and return 0, or return the seconds until there is one."""
        now, size = time.monotonic(), max(per_second * BURST_SECONDS, 1)
        tokens, then = self._buckets.get(key_id, (size, now))
        tokens = min(tokens + (now - then) * per_second, size)
        if tokens < 1:
            return (1 - tokens) / per_second
        self._buckets[key_id] = tokens - 1, now
        return 0.0
