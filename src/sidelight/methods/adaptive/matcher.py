"""Scores probes against people on the false-match scale."""

from collections.abc import Sequence

import numpy as np

from sidelight.calibration.normalisation import Cohort, Norms
from sidelight.methods.adaptive.parameters import Parameters
from sidelight.methods.adaptive.references import References, cosines
from sidelight.methods.adaptive.templates import COVARIATES, LOG_WIDTH, embeddings, unit, utility
from sidelight.methods.base import background
from sidelight.types import Floats, Scores

_HARD, _EASY = 0.25, 0.85
"""Between these products of two faces' utilities, a pair pays from none to all of the margin."""
_POOR, _SHARED_FLAW_MARGIN = 0.75, 3.0
"""When both faces' utilities are under the first, the bar rises by the second for each unit of the shortfall.
Two poor pictures from one camera are more alike than any fit on other cameras can show."""


class Calibration:
    """An engine's impostor distribution, and what a sample of one gallery adds to it."""

    def __init__(self, people: Sequence[Floats], parameters: Parameters) -> None:
        self.parameters = parameters
        self._photos = References(background(people), parameters.width).first_photos()
        self._cohort = Cohort(
            self._against_cohort(self._photos), self._photos[:, LOG_WIDTH], parameters.prior
        )

    def norms(self, references: Floats) -> Norms:
        return self._cohort.norms(self._against_cohort(references), references[:, LOG_WIDTH])

    def _against_cohort(self, faces: Floats) -> Floats:
        return self.parameters.impostors.standard_scores(
            unit(embeddings(faces)) @ embeddings(self._photos).T,
            faces[:, COVARIATES],
            self._photos[:, COVARIATES],
        )


class AdaptiveMatcher:
    """A probe's score for one person never depends on how it scores for another."""

    def __init__(self, people: Sequence[Floats], calibration: Calibration) -> None:
        self._references = References(people, calibration.parameters.width)
        self._calibration = calibration
        self._norms = calibration.norms(self._references.overall)

    def for_people(self, people: Sequence[Floats]) -> "AdaptiveMatcher":
        return AdaptiveMatcher(people, self._calibration)

    def scores(self, probes: Floats) -> Scores:
        if not self._references.vary:
            return self._scores(probes, self._references.overall)
        scores = np.empty((len(probes), len(self._references.overall)))
        for row, probe in zip(scores, probes, strict=True):
            row[:] = self._scores(probe[None], self._references.as_seen_like(probe))
        return scores

    def _scores(self, probes: Floats, references: Floats) -> Scores:
        impostors = self._calibration.parameters.impostors
        standard = impostors.standard_scores(
            cosines(probes, references), probes[:, COVARIATES], references[:, COVARIATES]
        )
        utilities = utility(probes), utility(references)
        standard -= _SHARED_FLAW_MARGIN * np.maximum(_POOR - np.maximum.outer(*utilities), 0)
        ease = np.clip((np.outer(*utilities) - _HARD) / (_EASY - _HARD), 0, 1)
        return impostors.scores(self._norms.normalised(standard, ease))
