"""How near strangers come to each other in embedding space, given the conditions of both faces."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sidelight.types import Floats, Scores

_EXTRAPOLATION_CAUTION = 0.9


class Side(NamedTuple):
    """The probes or the references of a comparison."""

    embeddings: Floats
    traits: Floats
    """What is known of each face apart from who it is. The last trait is always 1."""


def nearness(cosines: Floats) -> Scores:
    """Minus the distance between unit vectors. Unlike the cosine, it spreads out the closest pairs."""
    return -np.sqrt(np.maximum(2 - 2 * cosines.astype(np.float64), 0))


@dataclass(frozen=True, slots=True, eq=False)
class StrangerModel:
    """Two dark faces, or two profiles, look alike whoever they are; this model says by how much."""

    location: Floats
    """The strangers' mean nearness is probe traits @ location @ reference traits."""
    log_scale: Floats
    """The same for the logarithm of its standard deviation."""
    tail: Floats
    """Two rows: standard scores, and -log10 of the share of strangers beyond each."""

    def standard_scores(self, probes: Side, references: Side) -> Scores:
        """(probes, references): by how many deviations each pair is nearer than such strangers are."""
        location = probes.traits @ self.location @ references.traits.T
        scale = np.exp(probes.traits @ self.log_scale @ references.traits.T)
        return (nearness(probes.embeddings @ references.embeddings.T) - location) / scale

    def rarity(self, standard_scores: Scores) -> Scores:
        """On the false-match scale. It keeps rising past the measured tail, so scores always rank."""
        knots, values = self.tail
        slope = _EXTRAPOLATION_CAUTION * (values[-1] - values[-2]) / (knots[-1] - knots[-2])
        below = np.exp(np.minimum(standard_scores - knots[0], 0))
        above = slope * np.maximum(standard_scores - knots[-1], 0)
        return np.asarray(np.interp(standard_scores, knots, values) * below + above)
