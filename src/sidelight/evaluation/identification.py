"""The figures of one-to-many identification, with their intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sidelight.calibration.scale import best_of, identify_threshold
from sidelight.evaluation.comparisons import REFUSED, Comparisons, Impostors
from sidelight.evaluation.intervals import Rate, Resampler, Support, support_for
from sidelight.evaluation.verification import in_hindsight

FALSE_POSITIVE_RATES = (1e-1, 1e-2, 1e-3)


@dataclass(frozen=True, slots=True)
class SearchSetting:
    """What `identify` does with `fpir=setting`, and the misses at that rate's best threshold in hindsight."""

    setting: float
    support: Support
    fpir: Rate | None
    fnir: Rate | None
    fnir_at_best_threshold: Rate | None


@dataclass(frozen=True, slots=True)
class OpenSet:
    gallery_size: int
    """The mean over the galleries."""
    stranger_searches: int
    settings: list[SearchSetting]


def rank_1(comparisons: Comparisons, resampler: Resampler) -> Rate | None:
    mated = comparisons.mated
    return resampler.rate((comparisons.genuine > comparisons.rival)[mated], comparisons.owners[mated])


def measure_open_set(
    comparisons: Comparisons, gallery_sizes: Sequence[int], fmr: float, fpir: float
) -> OpenSet:
    """`comparisons` come from `open_set_trials`; `gallery_sizes` are the people really enrolled in each."""
    resampler = Resampler(len(comparisons.people))
    mated, owners = comparisons.mated, comparisons.owners
    strangers = ~mated & (comparisons.rival > REFUSED)
    # Naming the wrong enrolled person is a miss, however high the owner scored.
    found = np.where(~mated | (comparisons.genuine > comparisons.rival), comparisons.genuine, REFUSED)

    # Galleries differ a little in size; this puts their best scores on one scale.
    worth = np.array([best_of(0, size) for size in gallery_sizes])[comparisons.trials]
    named = comparisons.rival + worth
    order = np.flatnonzero(strangers)[np.argsort(-named[strangers])]
    searches = Impostors(named[order], order, None, np.ones(len(order)), len(order))
    levels = sorted({*FALSE_POSITIVE_RATES, fpir}, reverse=True)
    hindsight, _ = in_hindsight(
        replace(comparisons, genuine=found + worth, impostors=searches), resampler, levels
    )

    settings = []
    for level, best in zip(levels, hindsight, strict=True):
        bars = np.array([identify_threshold(fmr, level, size) for size in gallery_sizes])[comparisons.trials]
        settings.append(
            SearchSetting(
                level,
                support_for(level, len(order)),
                fpir=resampler.rate((comparisons.rival >= bars)[strangers], owners[strangers]),
                fnir=resampler.rate((found < bars)[mated], owners[mated]),
                fnir_at_best_threshold=best.frr,
            )
        )
    return OpenSet(round(np.mean(gallery_sizes)), len(order), settings)
