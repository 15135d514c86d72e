"""Scores probes against people, on a scale that is calibrated to the site."""

from collections.abc import Sequence

import numpy as np

from sidelight.calibration.site import Site
from sidelight.calibration.strangers import StrangerModel
from sidelight.methods.adaptive.references import References, as_side
from sidelight.methods.base import BACKGROUND_PEOPLE
from sidelight.types import Floats, Scores


class AdaptiveMatcher:
    """A probe's score for one person never depends on how it scores for another."""

    def __init__(self, people: Sequence[Floats], strangers: StrangerModel, site: Site) -> None:
        self._references = References(people)
        self._strangers = strangers
        self.site = site

    @classmethod
    def calibrated(cls, people: Sequence[Floats], strangers: StrangerModel, prior: Site) -> "AdaptiveMatcher":
        background = References(people[:BACKGROUND_PEOPLE])
        among_them = strangers.standard_scores(background.first_photos(), background.overall())
        return cls(people, strangers, prior.updated(among_them))

    def for_people(self, people: Sequence[Floats]) -> "AdaptiveMatcher":
        return AdaptiveMatcher(people, self._strangers, self.site)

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
