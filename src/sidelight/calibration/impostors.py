"""The impostor distribution: how near different people's embeddings come, given both faces' quality."""

from dataclasses import dataclass

import numpy as np

from sidelight.types import Floats, Scores

_EXTRAPOLATION_CAUTION = 0.9


def nearness(cosines: Floats) -> Floats:
    """Minus the distance between unit vectors. Unlike the cosine, it spreads out the closest pairs."""
    return -np.sqrt(np.maximum(2 - 2 * cosines, 0))


@dataclass(frozen=True, slots=True, eq=False)
class ImpostorDistribution:
    """Two dark faces, or two profiles, look alike whoever they are; this model says by how much.

    Its covariates are what is known of a face apart from who it is. The last of them is always 1.
    """

    location: Floats
    """Impostors' mean nearness is probe covariates @ location @ reference covariates."""
    log_scale: Floats
    """The same for the logarithm of their standard deviation."""
    tail: Floats
    """Two rows: standard scores, and -log10 of the share of impostors beyond each."""

    def standard_scores(self, cosines: Floats, probes: Floats, references: Floats) -> Floats:
        """By how many deviations each pair is nearer than impostors with the same covariates are."""
        location = probes @ self.location @ references.T
        scale: Floats = np.exp(probes @ self.log_scale @ references.T)
        return (nearness(cosines) - location) / scale

    def scores(self, standard_scores: Scores) -> Scores:
        """On the false-match scale. It keeps rising past the measured tail, so scores always rank."""
        knots, values = self.tail
        slope = _EXTRAPOLATION_CAUTION * (values[-1] - values[-2]) / (knots[-1] - knots[-2])
        below = np.exp(np.minimum(standard_scores - knots[0], 0))
        above = slope * np.maximum(standard_scores - knots[-1], 0)
        return np.asarray(np.interp(standard_scores, knots, values) * below + above)
