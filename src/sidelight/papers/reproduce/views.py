"""Faces as the angle-aware paper measures them, and the error rates of a system on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from sidelight.estimators.inputs import Array
from sidelight.evaluation.comparisons import Tally
from sidelight.evaluation.datasets import LabelledPhoto, by_person
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.protocols import Trial
from sidelight.methods.grey_face import DETAILED_SIZE, edge_directions, grey_face, shrunk
from sidelight.types import Sample
from sidelight.vision.dark_parts import find_dark_parts

# The London set names its views; these are their nominal pans.
_PANS = {"left profile": -90, "left 3quarter": -45, "front": 0, "right 3quarter": 45, "right profile": 90}


@dataclass(frozen=True, eq=False)
class Views:
    """Each array has a row for each photo."""

    photos: Sequence[LabelledPhoto]
    parts: Array
    pixels: Array
    edges: Array

    @classmethod
    def measure(cls, samples: Mapping[LabelledPhoto, Sample]) -> Self:
        faces = [grey_face(sample, DETAILED_SIZE) for sample in samples.values()]
        return cls(
            list(samples),
            parts=np.array([find_dark_parts(sample).in_face_heights for sample in samples.values()]),
            pixels=np.array([shrunk(face).ravel() for face in faces]),
            edges=np.array([edge_directions(face) for face in faces]),
        )

    @property
    def people(self) -> Array:
        return np.array([photo.person for photo in self.photos])

    @property
    def poses(self) -> Array:
        """The labelled pan and tilt."""
        return np.array([(_PANS[p.angle] if p.angle else p.pan, p.tilt or 0) for p in self.photos], float)

    def where(self, wanted: Callable[[LabelledPhoto], bool]) -> Self:
        rows = [row for row, photo in enumerate(self.photos) if wanted(photo)]
        photos = [self.photos[row] for row in rows]
        return replace(
            self, photos=photos, parts=self.parts[rows], pixels=self.pixels[rows], edges=self.edges[rows]
        )


Verifier: TypeAlias = Callable[[Views], Array]
"""From probes to their distance from each enrolled person, in the order of the people's names."""
System: TypeAlias = Callable[[Views], Verifier]
"""Enrolls."""


class Split(NamedTuple):
    enrolled: Views
    probes: Views


def error_rates(splits: Sequence[Split], verifiers: Sequence[Verifier]) -> ErrorRates:
    """The splits pooled, each tried on its own verifier. A score is a negated distance."""
    trials = [
        Trial(
            {person: tuple(own) for person, own in sorted(by_person(enrolled.photos).items())},
            tuple(probes.photos),
        )
        for enrolled, probes in splits
    ]
    tally = Tally(trials)
    for split, verifier in zip(splits, verifiers, strict=True):
        tally.add(-verifier(split.probes))
    return ErrorRates(tally.result())


def enroll_each(system: System, splits: Sequence[Split]) -> list[Verifier]:
    return [system(split.enrolled) for split in splits]


def percent_error(system: System, splits: Sequence[Split]) -> float:
    """The equal error rate."""
    return 100 * error_rates(splits, enroll_each(system, splits)).eer()
