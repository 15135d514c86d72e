"""Distances to scores on the false-match scale, learned from the distances of strangers."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from sidelight.types import Scores

_TAIL = 0.1
_LEAST_TAIL_PAIRS = 8
_NEAREST = 1e-6
"""Nearer than this share of a stranger's usual distance is rounding error."""
_SAME_PHOTO = 0.05
"""Nearer than this share is one photo enrolled under two names, which says nothing about strangers."""
_DOUBT_IN_STEEPNESS = 0.75
_DOUBT_IN_ODDS = 2.0
"""Both shrink with the square root of the number of people: photos of one person are not independent."""


@dataclass(frozen=True, slots=True)
class DistanceScale:
    """A stranger comes within distance d with chance 1 / (1 + (middle / d) ** steepness).

    That log-logistic law falls as a power of d, which is how chances fall near a point in a feature
    space, and more slowly than a bell curve does. It never flattens, so scores always rank.
    """

    middle: float
    steepness: float

    @classmethod
    def from_strangers(cls, distances: Scores, people: int, steepest: float) -> Self:
        """Fit, with caution, to distances between strangers and references, all among that many people."""
        distinct = distances[distances >= _SAME_PHOTO * np.median(distances)]
        logs = np.log(np.maximum(np.sort(distinct), _NEAREST))
        doubt = 1 / math.sqrt(people)
        # Hill's estimator: the power at which the nearest tenth thin out.
        tail = min(len(logs) - 1, max(_LEAST_TAIL_PAIRS, int(_TAIL * len(logs))))
        thinning = float(np.mean(logs[tail] - logs[:tail])) * (1 + _DOUBT_IN_STEEPNESS * doubt)
        steepness = 1 / max(thinning, 1 / steepest)
        # The largest middle that understates no share seen in the nearer half, the very nearest included.
        shares = np.arange(1, len(logs) // 2 + 1) / (len(logs) + 1)
        log_odds = np.log(shares / (1 - shares)) + _DOUBT_IN_ODDS * doubt
        return cls(math.exp(np.min(logs[: len(shares)] - log_odds / steepness)), steepness)

    def scores(self, distances: Scores) -> Scores:
        nearness = -np.log(distances / self.middle + _NEAREST)
        return np.asarray(np.logaddexp(0, self.steepness * nearness) / math.log(10))
