"""Predicts how each enrolled person looks at a probe's angle and in its light."""

from collections.abc import Sequence

import numpy as np

from sidelight.calibration.strangers import Side
from sidelight.methods.adaptive.observe import Conditions, unit
from sidelight.types import Floats

TRAIT_COUNT = len(Conditions._fields) + 3
EMBEDDING = slice(0, -TRAIT_COUNT)
TRAITS = slice(-TRAIT_COUNT, None)
CONDITIONS = slice(-TRAIT_COUNT, -3)
UNKNOWN, SPREAD, CONSTANT = -3, -2, -1
"""The other traits: 1 if the conditions are unknown, how much a reference's photos disagree, and 1."""


def _per_condition(**values: float) -> Floats:
    return np.array([*(values.get(name, 0) for name in Conditions._fields), 0, 0, 0], np.float32)


_PLACE = _per_condition(turned=2.4, up=1.9, down=1.9, dark=1.6, one_sided=1.6)
"""Two faces that are 1 apart on these scales are seen in noticeably different ways."""
_FLAWS = _per_condition(profile=0.6, up=0.5, down=0.5, dark=1, doubtful=0.7, faint=1)
_LEAST_NEARNESS = 0.05


def as_side(templates: Floats) -> Side:
    return Side(templates[:, EMBEDDING], templates[:, TRAITS])


def utility(templates: Floats) -> Floats:
    """From 0 to 1: how much a face can tell about who it is."""
    return np.asarray(np.exp(-(templates[:, TRAITS] @ _FLAWS)))


class References:
    """Kernel regression over each person's photos, from a face's conditions to its embedding."""

    def __init__(self, people: Sequence[Floats], width: int) -> None:
        self._templates = np.concatenate([*people, np.empty((0, width + TRAIT_COUNT), np.float32)])
        self._starts = np.cumsum([0, *map(len, people)])[:-1]
        self._utility = utility(self._templates)
        self._places = self._templates[:, TRAITS] * _PLACE
        self.vary = len(self._templates) > len(people)
        """False when everyone has one photo, so that every prediction is the same."""

    def __len__(self) -> int:
        return len(self._starts)

    def first_photos(self) -> Side:
        return as_side(self._templates[self._starts])

    def overall(self) -> Side:
        return self._blend(self._utility) if self.vary else as_side(self._templates)

    def as_seen_like(self, probe: Floats) -> Side:
        gaps = self._places - probe[TRAITS] * _PLACE
        nearness = np.exp(-0.5 * np.einsum("ij,ij->i", gaps, gaps)) + np.float32(_LEAST_NEARNESS)
        return self._blend(self._utility * nearness)

    def _blend(self, weights: Floats) -> Side:
        means = np.add.reduceat(self._templates * weights[:, None], self._starts)
        means /= means[:, CONSTANT:].copy()
        embeddings = unit(means[:, EMBEDDING])
        means[:, SPREAD] = 4 * (1 - np.einsum("ij,ij->i", embeddings, means[:, EMBEDDING]))
        return Side(embeddings, means[:, TRAITS])
