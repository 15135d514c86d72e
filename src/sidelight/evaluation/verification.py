"""The figures of one-to-one verification, with their intervals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sidelight.calibration.scale import verify_threshold
from sidelight.evaluation.comparisons import REFUSED, Comparisons, Flags, Indexes
from sidelight.evaluation.intervals import Rate, Resampler, Support, estimate, support_for
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.protocols import Trial
from sidelight.types import Scores

FALSE_MATCH_RATES = (1e-2, 1e-3, 1e-4, 1e-5)


@dataclass(frozen=True, slots=True)
class BestThreshold:
    """The rejections at the threshold that, in hindsight, gives a false match rate; None if too few pairs."""

    fmr: float
    support: Support
    threshold: float | None = None
    frr: Rate | None = None
    fnmr: Rate | None = None


@dataclass(frozen=True, slots=True)
class Setting:
    """What a gallery does when it is opened with `fmr=setting`."""

    setting: float
    support: Support
    threshold: float
    fmr: Rate | None
    frr: Rate | None
    fnmr: Rate | None


@dataclass(frozen=True, slots=True)
class Curves:
    """The DET curve, and the share of each kind of score between each two `edges`."""

    fmr: list[float]
    frr: list[float]
    edges: list[float]
    genuine: list[float]
    impostor: list[float]


@dataclass(frozen=True, slots=True)
class Verification:
    impostor_pairs: int
    eer: Rate | None
    at_fmr: list[BestThreshold]
    settings: list[Setting]
    curves: Curves | None


def measure_verification(comparisons: Comparisons, resampler: Resampler, fmr: float) -> Verification:
    levels = sorted({*FALSE_MATCH_RATES, fmr}, reverse=True)
    rates = ErrorRates(comparisons)
    at_fmr, eer = in_hindsight(comparisons, resampler, levels)
    return Verification(
        impostor_pairs=comparisons.impostors.count,
        eer=eer,
        at_fmr=at_fmr,
        settings=[_setting(comparisons, resampler, level) for level in levels],
        curves=_curves(comparisons, rates) if rates.genuine_pairs and rates.impostor_pairs else None,
    )


def in_hindsight(
    comparisons: Comparisons, resampler: Resampler, levels: Sequence[float]
) -> tuple[list[BestThreshold], Rate | None]:
    """The rejections at each false match rate, and the equal error rate.

    Each resampling finds its own thresholds, so the intervals include the doubt about where those lie.
    """
    frrs, fnmrs = np.full((2, len(levels), len(resampler.copies)), np.nan)
    eers = np.full(len(resampler.copies), np.nan)
    for draw, copies in enumerate(resampler.copies):
        if (drawn := ErrorRates(comparisons, copies)).impostor_pairs:
            thresholds = [drawn.threshold_at(level) for level in levels]
            frrs[:, draw], fnmrs[:, draw], eers[draw] = (
                drawn.frr(thresholds),
                drawn.fnmr(thresholds),
                drawn.eer(),
            )

    rates = ErrorRates(comparisons)
    points = []
    for level, drawn_frrs, drawn_fnmrs in zip(levels, frrs, fnmrs, strict=True):
        support = support_for(level, rates.impostor_pairs)
        if support is Support.TOO_FEW:
            points.append(BestThreshold(level, support))
            continue
        threshold = rates.threshold_at(level)
        frr = estimate(float(rates.frr(threshold)), rates.genuine_attempts, drawn_frrs)
        fnmr = estimate(float(rates.fnmr(threshold)), rates.genuine_pairs, drawn_fnmrs)
        points.append(BestThreshold(level, support, threshold, frr, fnmr))
    return points, estimate(rates.eer(), rates.genuine_pairs, eers)


def rejection_rate(
    comparisons: Comparisons, resampler: Resampler, threshold: float, among: Flags
) -> Rate | None:
    """Of the genuine attempts `among` these, the share that does not reach the threshold."""
    among = among & comparisons.mated
    return resampler.rate(comparisons.genuine[among] < threshold, comparisons.owners[among])


def false_match_rate(
    comparisons: Comparisons, resampler: Resampler, threshold: float, among: Flags | slice = slice(None)
) -> Rate | None:
    """Of the impostor comparisons `among` these, the share that reaches the threshold."""
    impostors = comparisons.impostors
    return resampler.rate(
        impostors.scores[among] >= threshold,
        comparisons.owners[impostors.attempts[among]],
        None if impostors.claimed is None else impostors.claimed[among],
        impostors.weights[among],
    )


def _setting(comparisons: Comparisons, resampler: Resampler, setting: float) -> Setting:
    threshold = verify_threshold(setting)
    return Setting(
        setting,
        support_for(setting, comparisons.impostors.count),
        threshold,
        fmr=false_match_rate(comparisons, resampler, threshold),
        frr=rejection_rate(comparisons, resampler, threshold, comparisons.mated),
        fnmr=rejection_rate(comparisons, resampler, threshold, comparisons.genuine > REFUSED),
    )


def _curves(comparisons: Comparisons, rates: ErrorRates) -> Curves:
    fmr = np.geomspace(1 / rates.impostor_pairs, 1, 150)
    genuine, impostors = comparisons.genuine[comparisons.genuine > REFUSED], comparisons.impostors
    # Scores are never clipped, and a few huge ones would squeeze all the others into one bar.
    lowest = min(genuine.min(), impostors.scores[-1])
    highest = max(np.quantile(genuine, 0.98), impostors.scores[0], lowest + 1)
    edges = np.linspace(lowest, highest, np.clip(2 * math.isqrt(len(genuine)), 20, 60))
    return Curves(
        fmr=fmr.tolist(),
        frr=[rates.frr_at(level) for level in fmr],
        edges=edges.tolist(),
        genuine=(np.histogram(np.minimum(genuine, highest), edges)[0] / len(genuine)).tolist(),
        impostor=(
            np.histogram(impostors.scores, edges, weights=impostors.weights)[0] / impostors.count
        ).tolist(),
    )


def pair_accuracy(comparisons: Comparisons, trials: Sequence[Trial], resampler: Resampler) -> Rate | None:
    """LFW's own figure: each fold of pairs is judged at the threshold that is best on the other folds."""
    folds: Indexes = np.array([pair.fold for trial in trials for pair in trial.pairs], np.intp)
    if len(set(folds)) < 2:
        return None
    same = comparisons.mated
    scores = np.where(same, comparisons.genuine, comparisons.rival)
    right = np.zeros(len(folds), bool)
    for fold in set(folds):
        held_out = folds == fold
        threshold = _most_accurate_threshold(scores[~held_out], same[~held_out])
        right[held_out] = (scores[held_out] > threshold) == same[held_out]
    return resampler.rate(right, comparisons.owners)


def _most_accurate_threshold(scores: Scores, same: Flags) -> float:
    """The threshold above which accepting makes the fewest mistakes, midway between two scores."""
    levels = np.unique(np.append(scores, REFUSED))
    true_rejections = np.searchsorted(np.sort(scores[~same]), levels, side="right")
    false_rejections = np.searchsorted(np.sort(scores[same]), levels, side="right")
    best = int(np.argmax(true_rejections - false_rejections))
    return float(levels[best : best + 2].mean())
