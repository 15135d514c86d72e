"""Scores probes against people on the false-match scale."""

from collections.abc import Sequence

import numpy as np

from sidelight.calibration.normalisation import Cohort
from sidelight.methods.adaptive.margins import ease, shared_flaws
from sidelight.methods.adaptive.parameters import Parameters
from sidelight.methods.adaptive.references import References, cosines
from sidelight.methods.adaptive.templates import COVARIATES, LOG_WIDTH, embeddings, unit
from sidelight.methods.base import background
from sidelight.types import Floats, Scores


class Calibration:
    """An engine's impostor distribution, and what a sample of one gallery adds to it."""

    def __init__(self, people: Sequence[Floats], parameters: Parameters) -> None:
        self.parameters = parameters
        self._photos = References(background(people), parameters.width).first_photos()
        self._cohort = Cohort(
            self._against_cohort(self._photos), self._photos[:, LOG_WIDTH], parameters.prior
        )

    def crowding(self, references: Floats) -> Scores:
        return self._cohort.crowding(self._against_cohort(references), references[:, LOG_WIDTH])

    def scores(self, probes: Floats, references: Floats, crowding: Scores) -> Scores:
        impostors = self.parameters.impostors
        standard = impostors.standard_scores(
            cosines(probes, references), probes[:, COVARIATES], references[:, COVARIATES]
        )
        guarded = standard - shared_flaws(probes, references) - crowding
        return impostors.scores(
            self._cohort.normalised(guarded, references[:, LOG_WIDTH], ease(probes, references))
        )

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
        self._crowding = calibration.crowding(self._references.overall)

    def for_people(self, people: Sequence[Floats]) -> "AdaptiveMatcher":
        return AdaptiveMatcher(people, self._calibration)

    def scores(self, probes: Floats) -> Scores:
        if not self._references.vary:
            return self._calibration.scores(probes, self._references.overall, self._crowding)
        scores = np.empty((len(probes), len(self._references.overall)))
        for row, probe in zip(scores, probes, strict=True):
            predictions = self._references.as_seen_like(probe)
            row[:] = np.max(
                [self._calibration.scores(probe[None], each, self._crowding) for each in predictions], axis=0
            )
        return scores
