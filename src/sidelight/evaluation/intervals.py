"""Confidence intervals that resample people, because one person's attempts succeed and fail together."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import coo_array
from scipy.special import betaincinv

from sidelight.evaluation.comparisons import Flags, Indexes
from sidelight.types import Scores

ROUNDS = 400
_TAILS = (0.025, 0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """`count` events in `total` tries, with a 95% interval."""

    value: float
    low: float
    high: float
    count: int
    total: int


class Support(StrEnum):
    """Whether there are enough tries to measure a rate, by the rules of 3 and 30 in ISO/IEC 19795-1."""

    ENOUGH = "enough"
    ROUGH = "rough"
    TOO_FEW = "too few"


def tries_needed(rate: float, errors: int = 3) -> int:
    return round(errors / rate)


def support_for(rate: float, tries: float) -> Support:
    if round(tries) >= tries_needed(rate, 30):
        return Support.ENOUGH
    return Support.ROUGH if round(tries) >= tries_needed(rate) else Support.TOO_FEW


def estimate(value: float, total: float, resampled: Scores) -> Rate | None:
    """The resampled values' middle 95%, widened where need be to the exact binomial interval.

    Resampling alone would call a rate certain whenever no error was seen.
    """
    tries = round(total)
    if not tries or np.isnan(value):
        return None
    count = value * tries
    low = betaincinv(count, tries - count + 1, _TAILS[0]) if value > 0 else 0.0
    high = betaincinv(count + 1, tries - count, _TAILS[1]) if value < 1 else 1.0
    if not np.isnan(resampled).all():
        spread = np.nanquantile(resampled, _TAILS)
        low, high = min(low, spread[0]), max(high, spread[1])
    return Rate(float(value), float(low), float(high), round(count), tries)


class Resampler:
    """Draws the people again, with replacement. The draws are the same on every run."""

    def __init__(self, people: int) -> None:
        draws = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), ROUNDS)
        self.copies: Scores = draws.astype(np.float64)
        """How many times each person was drawn: (rounds, people)."""

    def rate(
        self, events: Flags, owners: Indexes, others: Indexes | None = None, weights: Scores | None = None
    ) -> Rate | None:
        """The share of tries that are events. A try is its owner's or, given `others`, two people's."""
        weights = np.ones(len(events)) if weights is None else weights
        if not len(events):
            return None
        part, whole = self._totals(weights * events, owners, others), self._totals(weights, owners, others)
        resampled = part[whole > 0] / whole[whole > 0]
        return estimate(weights[events].sum() / weights.sum(), weights.sum(), resampled)

    def _totals(self, weights: Scores, owners: Indexes, others: Indexes | None) -> Scores:
        people = self.copies.shape[1]
        if others is None:
            return np.asarray(self.copies @ np.bincount(owners, weights, people))
        pairs = coo_array((weights, (owners, others)), (people, people)).tocsr()
        pairs.eliminate_zeros()
        return np.asarray(np.einsum("rp,rp->r", self.copies @ pairs, self.copies))
