"""One face's unbroken path through the picture, and when to look at it again."""

import math
from dataclasses import dataclass

from sidelight.tracking.continuity import Snapshot
from sidelight.tracking.visit import Visit
from sidelight.types import Box, Pixels

RECHECK_SECONDS = 1.0
_UNCHANGED = 0.8
"""Different people in one studio, in one pose, have a likeness of up to 0.77."""
_UNCHANGED_IN_DOUBT = 0.97
_PAUSE_PER_REFUSAL = 0.1
_LONGEST_PAUSE = 0.3
_SETTLED_SHARE = 0.2


@dataclass(eq=False)
class Track:
    box: Box
    last_seen: float
    visit: Visit
    confirmed: bool = False
    """Whether the latest look bore the visit's name out."""
    looked_at: float = -math.inf
    looked_like: Snapshot | None = None

    def needs_look(self, pixels: Pixels, seconds: float) -> bool:
        waited = seconds - self.looked_at
        if waited >= (_LONGEST_PAUSE if self.visit.wants_looks else RECHECK_SECONDS):
            return True
        # A name lasts not one frame past a change. An unnamed face can wait, as each try raises its bar.
        pause = 0 if self.confirmed else min(_PAUSE_PER_REFUSAL * max(self.visit.refusals, 1), _LONGEST_PAUSE)
        return waited >= pause and not self.is_unchanged(pixels)

    def urgency(self, seconds: float) -> float:
        """Highest for a large face that has waited long, and has not been announced."""
        waited = min(seconds - self.looked_at, 2 * RECHECK_SECONDS)
        return waited * self.box.width * (_SETTLED_SHARE if self.visit.is_settled else 1)

    def is_unchanged(self, pixels: Pixels) -> bool:
        needed = _UNCHANGED_IN_DOUBT if self.visit.in_doubt else _UNCHANGED
        return self.looked_like is not None and self.looked_like.likeness(pixels, self.box) >= needed
