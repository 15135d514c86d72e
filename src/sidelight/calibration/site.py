"""Learns from a gallery's own people how alike strangers are at this site."""

import math
from dataclasses import dataclass

import numpy as np

from sidelight.types import Scores

_SAME_PERSON = 5.0
"""Standard deviations past which a pair is taken for one person under two names, and left out."""
_MOST_INFLUENCE = 3.0
_PRIOR_PEOPLE_FOR_MEAN = 5
_PRIOR_PEOPLE_FOR_HIGHER_MEAN = 2
"""Evidence that strangers are more alike than feared is believed sooner than the opposite."""
_PRIOR_PEOPLE_FOR_DEVIATION = 15
_LEAST_DEVIATION = 1.0
"""Poor faces get a wider deviation than they show, for their long tail; a site must not undo that."""


@dataclass(frozen=True, slots=True)
class Site:
    """The mean and the deviation of strangers' standard scores. One camera or one ancestry raises both."""

    mean: float
    deviation: float

    def standardise(self, scores: Scores) -> Scores:
        return (scores - self.mean) / self.deviation

    def updated(self, scores: Scores) -> "Site":
        """This cautious prior, moved toward a square matrix of everyone's scores against everyone."""
        pairs = scores[~np.eye(len(scores), dtype=bool)]
        pairs = pairs[self.standardise(pairs) < _SAME_PERSON]
        if not len(pairs):
            return self
        pairs = np.minimum(pairs, self.mean + _MOST_INFLUENCE * self.deviation)
        # Pairs share people, so the evidence grows with the people, not with the pairs.
        people = math.sqrt(len(pairs) + 0.25) - 0.5
        seen = float(pairs.mean())
        weight = _PRIOR_PEOPLE_FOR_HIGHER_MEAN if seen > self.mean else _PRIOR_PEOPLE_FOR_MEAN
        mean = _blend(self.mean, weight, seen, people)
        variance = float(np.square(pairs - mean).mean())
        variance = _blend(self.deviation**2, _PRIOR_PEOPLE_FOR_DEVIATION, variance, people)
        return Site(mean, max(math.sqrt(variance), _LEAST_DEVIATION))


def _blend(prior: float, prior_weight: float, seen: float, weight: float) -> float:
    return (prior * prior_weight + seen * weight) / (prior_weight + weight)
