"""One face's stay in view: when to look at it again, and what the looks add up to."""

import math
from dataclasses import dataclass, replace

from sidelight.calibration.scale import best_of
from sidelight.methods.advice import explain_refusal
from sidelight.tracking.continuity import Snapshot
from sidelight.types import Box, Decision, Pixels, Sample

RECHECK_SECONDS = 1.0
_PAUSE_PER_REFUSAL = 0.1
_LONGEST_PAUSE = 0.5
_SHORTEST_STAY = 0.2
"""An unnamed face that goes sooner is taken for a flicker of the detector."""


@dataclass(eq=False)
class Track:
    box: Box
    first_seen: float
    last_seen: float
    name: str | None = None
    """As whom this appearance was recognised."""
    confirmed: bool = False
    """Whether the latest look bore that name out."""
    earlier_name: str | None = None
    """Who stood here just before, so that a doubt which passes gives no second report."""
    refusals: int = 0
    """Since the last acceptance."""
    best_refusal: Decision | None = None
    samples: tuple[Sample, ...] = ()
    """The last accepted look, or else the first, and the latest."""
    looked_at: float = -math.inf
    looked_like: Snapshot | None = None

    def needs_look(self, pixels: Pixels, seconds: float) -> bool:
        waited = seconds - self.looked_at
        if waited >= RECHECK_SECONDS:
            return True
        # A name lasts not one frame past a change. An unnamed face can wait, as each try raises its bar.
        pause = 0 if self.confirmed else min(_PAUSE_PER_REFUSAL * max(self.refusals, 1), _LONGEST_PAUSE)
        return waited >= pause and not self.is_unchanged(pixels)

    def is_unchanged(self, pixels: Pixels) -> bool:
        return self.looked_like is not None and self.looked_like.still_shows(pixels, self.box)

    def record(self, sample: Sample, decision: Decision) -> Decision:
        """Count a look, and return what it is worth after the refusals before it."""
        decision = _after_refusals(decision, sample, self.refusals)
        self.confirmed = decision.accepted
        if decision.accepted:
            self.name, self.refusals, self.samples = decision.person, 0, (sample,)
        else:
            self.refusals, self.samples = self.refusals + 1, (*self.samples[:1], sample)
            self.best_refusal = max(decision, self.best_refusal, key=_score)
        return decision

    @property
    def verdict_on_stranger(self) -> Decision | None:
        """What to report at the end of a stay in which nobody was named."""
        if self.name is None and self.last_seen - self.first_seen >= _SHORTEST_STAY:
            return self.best_refusal
        return None


def _after_refusals(decision: Decision, sample: Sample, refusals: int) -> Decision:
    """Try n gets the share 1/(n(n+1)) of the allowed rate; however many there are, these add up to 1."""
    if decision.score is None or decision.threshold is None:
        return decision
    score = best_of(decision.score, (refusals + 1) * (refusals + 2))
    if score >= decision.threshold:
        return replace(decision, score=score)
    outcome, advice = explain_refusal(sample.face)
    return replace(decision, outcome=outcome, person=None, score=score, advice=advice)


def _score(decision: Decision | None) -> float:
    return -math.inf if decision is None or decision.score is None else decision.score
