"""One face's stay in view: when to look at it again, and what the looks add up to."""

import math
from dataclasses import dataclass, replace

from sidelight.calibration.scale import best_of
from sidelight.quality.advice import explain_refusal
from sidelight.quality.burst import quality
from sidelight.tracking.continuity import Snapshot
from sidelight.types import Box, Decision, Pixels, Sample

RECHECK_SECONDS = 1.0
_UNCHANGED = 0.8
"""Different people in one studio, in one pose, have a likeness of up to 0.77."""
_UNCHANGED_IN_DOUBT = 0.97
_DOUBTFUL_SHARE = 0.75
"""A score below this share of a track's best may mean that another face is half way in."""
_DOUBTFUL_REFUSALS = 3
"""A face that has just arrived may be blurred, or half hidden."""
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
    best: Decision | None = None
    """The highest scoring look."""
    in_doubt: bool = False
    """Whether a slight change is worth another look."""
    anchor: Sample | None = None
    """What tells this face from the next: its best look once it is named, and till then its clearest."""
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
        needed = _UNCHANGED_IN_DOUBT if self.in_doubt else _UNCHANGED
        return self.looked_like is not None and self.looked_like.likeness(pixels, self.box) >= needed

    def record(self, sample: Sample, decision: Decision) -> Decision:
        """Count a look, and return what it is worth after the refusals before it."""
        decision = _after_refusals(decision, sample, self.refusals)
        self.confirmed = decision.accepted
        self.name = decision.person or self.name
        self.refusals = 0 if decision.accepted else self.refusals + 1
        self.best = max(decision, self.best, key=_score)
        has_dropped = _score(decision) < _DOUBTFUL_SHARE * _score(self.best)
        self.in_doubt = has_dropped if decision.accepted else self.refusals <= _DOUBTFUL_REFUSALS
        if self.name is None:
            self.anchor = max(sample, self.anchor or sample, key=quality)
        elif self.best is decision:
            self.anchor = sample
        return decision

    @property
    def verdict_on_stranger(self) -> Decision | None:
        """What to report at the end of a stay in which nobody was named."""
        if self.name is None and self.last_seen - self.first_seen >= _SHORTEST_STAY:
            return self.best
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
