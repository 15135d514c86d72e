"""One person's stay before a camera, across short gaps: what the looks at them add up to."""

import math
from collections import deque

from sidelight.engines import Engine
from sidelight.gallery.decisions import margin
from sidelight.quality.burst import quality
from sidelight.quality.reference import flaw_of
from sidelight.tracking.patience import Patience
from sidelight.types import Box, Decision, Sample

_LATEST_FACES = 3
_DOUBTFUL_SHARE = 0.75
"""A score below this share of a visit's best may mean that another face is half way in."""
_DOUBTFUL_REFUSALS = 3
"""A face that has just arrived may be blurred, or half hidden."""
_NEAR_MISS = -1.5


class Visit:
    def __init__(self, seconds: float) -> None:
        self.first_seen = self.last_seen = seconds
        self.box = Box(0, 0, 0, 0)
        """Where the face was last seen."""
        self.name: str | None = None
        """As whom it was recognised."""
        self.is_announced = False
        self.wants_looks = False
        """Set by whoever waits for more looks at a face, even if it holds still."""
        self.refusals = 0
        """Since the last acceptance."""
        self.best: Decision | None = None
        """The highest scoring look."""
        self.in_doubt = False
        """Whether a slight change is worth another look."""
        self.clearest: Sample | None = None
        self.patience = Patience(seconds)
        self._best_quality = 0.0
        self._latest: deque[Sample] = deque(maxlen=_LATEST_FACES)

    @property
    def faces(self) -> list[Sample]:
        """What tells this person from the next. Once they are named, only looks that bore it out count."""
        return [face for face in dict.fromkeys((self.clearest, *self._latest)) if face]

    @property
    def is_settled(self) -> bool:
        return self.is_announced and not self.wants_looks

    @property
    def is_glimpse(self) -> bool:
        """Whether it is still open who this is, for want of a clear look."""
        return not (self.is_announced or self.patience.was_seen_clearly)

    @property
    def is_stranger(self) -> bool:
        """Whether a member would have been recognised by now."""
        if self.best is None or self.name:
            return False
        lead = margin(self.best)
        return self.patience.is_spent(nearly_matched=lead is not None and lead > _NEAR_MISS)

    def see(self, box: Box, picture: tuple[int, ...], seconds: float) -> None:
        self.box, self.last_seen = box, seconds
        self.patience.see(box, picture, seconds)

    def record(self, engine: Engine, sample: Sample, decision: Decision) -> None:
        if decision.accepted and self.name is None:
            self.name, self.clearest = decision.person, None
            self._latest.clear()
        self.refusals = 0 if decision.accepted else self.refusals + 1
        self.best = max(decision, self.best, key=_score)
        has_dropped = _score(decision) < _DOUBTFUL_SHARE * _score(self.best)
        self.in_doubt = has_dropped if decision.accepted else self.refusals <= _DOUBTFUL_REFUSALS
        if self.name and not decision.accepted:
            return
        # A face that was followed to its place has no detector's confidence of its own.
        its_quality = quality(sample) / sample.face.confidence
        self._latest.append(sample)
        if self.clearest is None or its_quality > self._best_quality:
            self.clearest, self._best_quality = sample, its_quality
        if not (decision.accepted or self.is_announced):
            self.patience.count_refusal(sample.face.box.width, its_quality, lambda: flaw_of(engine, sample))


def _score(decision: Decision | None) -> float:
    return -math.inf if decision is None or decision.score is None else decision.score
