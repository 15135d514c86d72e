"""Error rates in the terms of ISO/IEC 19795-1. A comparison matches when its score reaches the threshold."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sidelight.evaluation.comparisons import REFUSED, Comparisons, Flags
from sidelight.types import Scores


class ErrorRates:
    """Rates at any threshold. A rate with nothing to count is NaN.

    `copies` says how many times each person counts, for resampling; `attempts` picks some attempts.
    """

    def __init__(
        self, comparisons: Comparisons, copies: Scores | None = None, attempts: Flags | None = None
    ) -> None:
        copies = np.ones(len(comparisons.people)) if copies is None else copies
        weights = copies[comparisons.owners] * (1 if attempts is None else attempts)
        mated = np.flatnonzero(comparisons.mated)
        mated = mated[np.argsort(comparisons.genuine[mated])]
        self._genuine = comparisons.genuine[mated]
        self._genuine_below = _running_total(weights[mated])
        self._refused = self._genuine_below[np.searchsorted(self._genuine, REFUSED, side="right")]
        self._ranked_first = weights[comparisons.genuine > comparisons.rival].sum()

        impostors = comparisons.impostors
        self._impostor = impostors.scores
        claimed = 1 if impostors.claimed is None else copies[impostors.claimed]
        self._impostors_above = _running_total(impostors.weights * weights[impostors.attempts] * claimed)

    @property
    def genuine_attempts(self) -> float:
        return float(self._genuine_below[-1])

    @property
    def genuine_pairs(self) -> float:
        """The genuine attempts that were compared rather than refused."""
        return self.genuine_attempts - float(self._refused)

    @property
    def impostor_pairs(self) -> float:
        return float(self._impostors_above[-1])

    def fmr(self, threshold: ArrayLike) -> Scores:
        """False match rate: of the impostor comparisons made, those that match."""
        matches = len(self._impostor) - np.searchsorted(self._impostor[::-1], np.asarray(threshold))
        return share(self._impostors_above[matches], self.impostor_pairs)

    def fnmr(self, threshold: ArrayLike) -> Scores:
        """False non-match rate: of the genuine comparisons made, those that do not match."""
        return share(self._rejected(threshold) - self._refused, self.genuine_pairs)

    def frr(self, threshold: ArrayLike) -> Scores:
        """False rejection rate: like `fnmr`, but a refused probe or enrollment is a rejection too."""
        return share(self._rejected(threshold), self.genuine_attempts)

    def _rejected(self, threshold: ArrayLike) -> Scores:
        below = self._genuine_below[np.searchsorted(self._genuine, np.asarray(threshold))]
        return np.asarray(np.maximum(below, self._refused))

    def threshold_at(self, fmr: float) -> float:
        """The lowest threshold whose false match rate is at most `fmr`."""
        allowed = fmr * self.impostor_pairs * (1 + 1e-12)
        first_too_many = np.searchsorted(self._impostors_above, allowed, side="right") - 1
        if first_too_many == len(self._impostor):
            return REFUSED
        return float(np.nextafter(self._impostor[first_too_many], np.inf))

    def frr_at(self, fmr: float) -> float:
        """False rejections, refusals included, at the best threshold for a false match rate."""
        return float(self.frr(self.threshold_at(fmr)))

    def eer(self) -> float:
        """Equal error rate: where the line through the (FMR, FNMR) points crosses the diagonal."""
        if not self.genuine_pairs or not self.impostor_pairs:
            return np.nan
        # FNMR steps only at genuine scores, so the two sides of each are all the corners that matter.
        steps = np.unique(self._genuine[self._genuine > REFUSED])
        thresholds = np.concatenate([[REFUSED], np.c_[steps, np.nextafter(steps, np.inf)].ravel(), [np.inf]])
        fnmr = self.fnmr(thresholds)
        gap = fnmr - self.fmr(thresholds)
        after = int(np.argmax(gap >= 0))
        return float(np.interp(0, gap[after - 1 : after + 1], fnmr[after - 1 : after + 1]))

    def rank_1(self) -> float:
        """Of the genuine attempts, those whose owner scores above everyone else. Ties and refusals miss."""
        return float(share(self._ranked_first, self.genuine_attempts))


def share(part: ArrayLike, whole: float) -> Scores:
    return np.asarray(part, np.float64) / (whole or np.nan)


def _running_total(weights: Scores) -> Scores:
    totals = np.zeros(len(weights) + 1)
    np.cumsum(weights, out=totals[1:])
    return totals
