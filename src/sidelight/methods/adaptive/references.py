"""Predicts how each enrolled person looks at a probe's angle, in its light and at its sharpness."""

from collections.abc import Sequence

import numpy as np

from sidelight.methods.adaptive.margins import shared_flaws
from sidelight.methods.adaptive.templates import (
    MEASURES,
    SPREAD,
    VIEWS,
    Measures,
    blank_templates,
    embeddings,
    utility,
    views,
)
from sidelight.types import Floats

_PLACE = np.array(
    Measures(turned=2.4, up=1.9, down=1.9, dark=1.6, one_sided=1.6, blurred=2, covered=2), np.float32
)
"""Two faces that are 1 apart on these scales are seen in noticeably different ways."""
_LEAST_NEARNESS = 0.05
_AVERSION = 50
"""How quickly a photo loses its weight in the second prediction as it shares more of the probe's flaws."""
_VIEW_WEIGHTS = np.array(
    [Measures(), Measures(blurred=1.7, profile=0.2), Measures(covered=1.3, uncertain=0.5)], np.float32
)
_VIEW_BASE = np.array([1, -0.15, -0.1], np.float32)
"""With the weights: how much each view of a reference counts, given the probe's measures."""


def cosines(probes: Floats, references: Floats) -> Floats:
    """(probes, references). Each probe meets the mixture of a reference's views that suits it."""
    weights = np.maximum(probes[:, MEASURES] @ _VIEW_WEIGHTS.T + _VIEW_BASE, 0)
    used = [i for i in range(len(VIEWS)) if i == 0 or weights[:, i].any()]
    seen = views(references)
    products = sum(weights[:, [i]] * embeddings(probes) @ seen[:, i].T for i in used)
    squared_lengths = sum(
        np.outer(weights[:, i] * weights[:, j], np.einsum("nw,nw->n", seen[:, i], seen[:, j]))
        for i in used
        for j in used
    )
    return np.asarray(products / np.sqrt(squared_lengths), np.float32)


class References:
    """Kernel regression over each person's photos, from a face's quality measures to its embeddings."""

    def __init__(self, people: Sequence[Floats], width: int) -> None:
        self._templates = np.concatenate([*people, blank_templates(0, width)])
        counts = np.array([len(own) for own in people], np.intp)
        self._starts = np.cumsum(counts) - counts
        # People with equally many photos are blended in one matrix product, many times faster than in a sum.
        self._batches = []
        for count in np.unique(counts):
            members = np.flatnonzero(counts == count)
            rows = self._starts[members, None] + np.arange(count)
            self._batches.append((members, rows, self._templates[rows]))
        self._utility = utility(self._templates)
        self._places = self._templates[:, MEASURES] * _PLACE
        self.vary = len(self._templates) > len(people)
        """False when everyone has one photo, so that every prediction is the same."""
        self.overall = self._blend(self._utility) if self.vary else self._templates

    def first_photos(self) -> Floats:
        return np.asarray(self._templates[self._starts])

    def as_seen_like(self, probe: Floats) -> list[Floats]:
        """A prediction for everyone and, if some photos share the probe's flaws, one that avoids them.

        Such photos raise the bar, so without the second they could make their person harder to recognise.
        """
        gaps = self._places - probe[MEASURES] * _PLACE
        nearness = np.exp(-0.5 * np.einsum("ij,ij->i", gaps, gaps)) + np.float32(_LEAST_NEARNESS)
        weights = self._utility * nearness
        shared = shared_flaws(probe[None], self._templates)[0]
        if not shared.any():
            return [self._blend(weights)]
        return [self._blend(weights), self._blend(weights / (1 + _AVERSION * shared) ** 2)]

    def _blend(self, weights: Floats) -> Floats:
        means = np.empty((len(self._starts), self._templates.shape[1]), np.float32)
        for members, rows, templates in self._batches:
            shares = weights[rows] / weights[rows].sum(axis=1, keepdims=True)
            means[members] = (shares[:, None] @ templates)[:, 0]
        means[:, SPREAD] = 4 * (1 - np.linalg.norm(embeddings(means), axis=1))
        return means
