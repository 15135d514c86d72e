"""What the papers' methods share: a model fitted to the gallery, and calibrated on people left out of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sidelight.engines import Engine
from sidelight.errors import NotEnoughDataError
from sidelight.papers.distances import DistanceScale
from sidelight.types import Floats, Sample, Scores

Distances: TypeAlias = Callable[[Floats], Scores]
"""From probes' templates to their distance from each person: (probes, people)."""

FEWEST_PEOPLE = 4
_FOLDS = 5
_LARGEST_FOLD = 20
_PROBES_EACH = 12


@dataclass(frozen=True, slots=True)
class DistanceMatcher:
    distances: Distances
    scale: DistanceScale

    def scores(self, probes: Floats) -> Scores:
        return self.scale.scores(self.distances(probes))


class HeldOutMethod(ABC):
    """A method that needs no network, and learns all that it knows from the gallery's own faces."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it whenever templates change."""
    steepest: ClassVar[float] = 100
    """The highest power of the distance at which a stranger's chance is trusted to fall."""

    def __init__(self, engine: Engine) -> None:  # noqa: B027
        """Templates come from the stored crop alone, so they hold for any engine."""

    @property
    def tag(self) -> str:
        return f"{self.name}/{self.version}"

    def extract(self, samples: Sequence[Sample], *, references: bool = False) -> Floats:
        return np.array([self._template(sample) for sample in samples], np.float32)

    def fit(self, people: Sequence[Floats]) -> DistanceMatcher:
        if len(people) < FEWEST_PEOPLE:
            raise NotEnoughDataError(
                f"The {self.name} method needs at least {FEWEST_PEOPLE} people with photos, "
                f"not {len(people)}, to learn what strangers look like. Add people, or use adaptive."
            )
        left_out = min(len(people), _FOLDS * _LARGEST_FOLD)
        # A basis has no more dimensions than photos, and chances fall no faster than in its dimension.
        steepest = min(self.steepest, sum(map(len, people)))
        scale = DistanceScale.from_strangers(self._stranger_distances(people), left_out, steepest)
        return DistanceMatcher(self._learn(people), scale)

    @abstractmethod
    def _template(self, sample: Sample) -> Floats: ...

    @abstractmethod
    def _learn(self, people: Sequence[Floats]) -> Distances: ...

    def _stranger_distances(self, people: Sequence[Floats]) -> Scores:
        """Leave out a few people at a time, and measure them against a model of all the others.

        A model keeps the people that it was fitted to unusually far apart, so their distances from each
        other would promise too few false matches.
        """
        step = max(_FOLDS, len(people) // _LARGEST_FOLD)
        distances = []
        for fold in range(min(_FOLDS, len(people))):
            known = [templates for place, templates in enumerate(people) if place % step != fold]
            strangers = [own[:: math.ceil(len(own) / _PROBES_EACH)] for own in people[fold::step]]
            distances.append(self._learn(known)(np.concatenate(strangers)).ravel())
        return np.concatenate(distances)


def labelled(people: Sequence[Floats]) -> tuple[Floats, NDArray[np.intp]]:
    """Everyone's rows in one matrix, and whose each is."""
    return np.concatenate(people), np.repeat(np.arange(len(people)), [len(rows) for rows in people])
