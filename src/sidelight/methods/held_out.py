"""What the papers' methods share: a model fitted to the gallery, and calibrated on people left out of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sidelight.calibration.distances import DistanceScale
from sidelight.engines import Engine
from sidelight.errors import NotEnoughDataError
from sidelight.types import Floats, Sample, Scores

Distances: TypeAlias = Callable[[Floats], Scores]
"""From probes' templates to their distance from each person: (probes, people)."""

FEWEST_PEOPLE = 4
_FOLDS = 5
_CALIBRATION_PEOPLE = 100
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
    steepest: ClassVar[float] = 200
    """The fastest that a stranger's chance has been seen to fall with distance: see `DistanceScale`."""

    def __init__(self, engine: Engine) -> None:  # noqa: B027
        """Templates come from the stored crop alone, so they hold for any engine."""

    @property
    def tag(self) -> str:
        return f"{self.name}/{self.version}"

    def describe(self, samples: Sequence[Sample]) -> Floats:
        return np.array([self._template(sample) for sample in samples], np.float32)

    def fit(self, people: Sequence[Floats]) -> DistanceMatcher:
        if len(people) < FEWEST_PEOPLE:
            raise NotEnoughDataError(
                f"The {self.name} method learns what strangers look like from the gallery, so it needs at "
                f"least {FEWEST_PEOPLE} people with photos, not {len(people)}. Enroll more, or run "
                "`sidelight rebuild --method adaptive`."
            )
        some = people[:: -(-len(people) // _CALIBRATION_PEOPLE)]
        scale = DistanceScale.from_strangers(self._stranger_distances(some), len(some), self.steepest)
        return DistanceMatcher(self._learn(people), scale)

    @abstractmethod
    def _template(self, sample: Sample) -> Floats: ...

    @abstractmethod
    def _learn(self, people: Sequence[Floats]) -> Distances: ...

    def _stranger_distances(self, people: Sequence[Floats]) -> Scores:
        """Leave out each fifth of the people in turn, and measure them against a model of the others.

        A model keeps the people that it was fitted to unusually far apart, so their distances from each
        other would promise too few false matches.
        """
        folds = min(_FOLDS, len(people))
        distances = []
        for fold in range(folds):
            known = [templates for place, templates in enumerate(people) if place % folds != fold]
            strangers = [
                templates[:: -(-len(templates) // _PROBES_EACH)] for templates in people[fold::folds]
            ]
            distances.append(self._learn(known)(np.concatenate(strangers)).ravel())
        return np.concatenate(distances)


def labelled(people: Sequence[Floats]) -> tuple[Floats, NDArray[np.intp]]:
    """Everyone's rows in one matrix, and whose each is."""
    return np.concatenate(people), np.repeat(np.arange(len(people)), [len(rows) for rows in people])
