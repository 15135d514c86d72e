"""Notices frames that have queued up in the network, because it or the decoder was too slow for them."""

import math

_STALE_SECONDS = 1.0
_MOST_SECONDS = 3.0
_HEADWAY_SECONDS = 0.01
_CLOCK_DRIFT = 0.02


class Lag:
    """How much later than the promptest frames the latest came, judging by the times that they state."""

    def __init__(self) -> None:
        self._stated, self._arrived = math.inf, 0.0
        self._seconds = self._lost = 0.0

    def note(self, stated: float, arrived: float) -> None:
        is_in_order = stated > self._stated
        self._lost = (
            (arrived - self._arrived) * (1 - _CLOCK_DRIFT) - (stated - self._stated) if is_in_order else 0
        )
        self._seconds = max(self._seconds + self._lost, 0)
        self._stated, self._arrived = stated, arrived

    @property
    def is_catching_up(self) -> bool:
        """Whether this frame is an old one, with newer ones right behind it."""
        return self._seconds > _STALE_SECONDS and self._lost < -_HEADWAY_SECONDS

    @property
    def is_hopeless(self) -> bool:
        """Whether only a new connection will bring frames of the present."""
        return self._seconds > _MOST_SECONDS
