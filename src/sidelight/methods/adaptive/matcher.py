"""Scores probes against people, on a scale that is calibrated to the site."""

from collections.abc import Sequence

import numpy as np

from sidelight.calibration.site import Site
from sidelight.methods.adaptive.fitted import Fitted
from sidelight.methods.adaptive.references import References, as_side
from sidelight.methods.base import background
from sidelight.types import Floats, Scores


class AdaptiveMatcher:
    """A probe's score for one person never depends on how it scores for another."""

    def __init__(self, people: Sequence[Floats], fitted: Fitted, site: Site) -> None:
        self._references = References(people, len(fitted.centre))
        self._fitted = fitted
        self._strangers = fitted.strangers
        self.site = site

    @classmethod
    def calibrated(cls, people: Sequence[Floats], fitted: Fitted) -> "AdaptiveMatcher":
        sample = References(background(people), len(fitted.centre))
        among_them = fitted.strangers.standard_scores(sample.first_photos(), sample.overall())
        return cls(people, fitted, fitted.prior.updated(among_them))

    def for_people(self, people: Sequence[Floats]) -> "AdaptiveMatcher":
        return AdaptiveMatcher(people, self._fitted, self.site)

    def scores(self, probes: Floats) -> Scores:
        return self._strangers.rarity(self.site.standardise(self.standard_scores(probes)))

    def standard_scores(self, probes: Floats) -> Scores:
        if not self._references.vary:
            return self._strangers.standard_scores(as_side(probes), self._references.overall())
        scores = np.empty((len(probes), len(self._references)))
        for row, probe in zip(scores, probes, strict=True):
            row[:] = self._strangers.standard_scores(
                as_side(probe[None]), self._references.as_seen_like(probe)
            )
        return scores
