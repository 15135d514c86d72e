"""The faces that a fit learns from, and the situations in which they meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sidelight.methods.adaptive.fitting.spoil import WAYS
from sidelight.methods.adaptive.observe import Observation
from sidelight.methods.adaptive.templates import Measures
from sidelight.types import Floats

Mask: TypeAlias = NDArray[np.bool_]
_LEAST_FACES = 20


class Observed(NamedTuple):
    way: str
    """How the face was spoiled; empty if it was not."""
    observation: Observation


Photos: TypeAlias = Sequence[tuple[str, Sequence[Observed]]]
"""One data set: for each photo, its person and what was observed of it."""


class Situation(NamedTuple):
    source: int
    name: str
    references: Mask
    probes: Mask


@dataclass(frozen=True, slots=True, eq=False)
class Faces:
    """One row for each face."""

    source: NDArray[np.intp]
    """The number of its data set. Set 0 stands for people at large."""
    person: NDArray[np.intp]
    way: NDArray[np.str_]
    seen: Observation

    @classmethod
    def of(cls, sets: Sequence[Photos]) -> Self:
        rows = [
            (source, f"{source}/{person}", *row)
            for source, photos in enumerate(sets)
            for person, own in photos
            for row in own
        ]
        sources, people, ways, observations = zip(*rows, strict=True)
        seen = Observation(*map(np.array, zip(*observations, strict=True)))
        return cls(np.array(sources), np.unique(people, return_inverse=True)[1], np.array(ways), seen)

    @property
    def augmented(self) -> Mask:
        """Which were observed as references."""
        return np.asarray(self.seen.views[:, -1].any(axis=1))

    @property
    def at_large(self) -> Mask:
        return np.asarray((self.source == 0) & (self.way == ""))

    def situations(self) -> Iterator[Situation]:
        """Within each set: like against like, and easy references against every kind of probe."""
        measures = Measures(*self.seen.measures.T)
        clean = self.way == ""
        easy = clean & (measures.turned < 0.22) & (measures.up + measures.down < 0.33) & (measures.relit == 0)
        hard = clean & ((measures.profile > 0.3) | (measures.dark > 0.25))
        pairs = {
            "easy": (easy, easy),
            "easy and any": (easy, clean),
            "any": (clean, clean),
            "hard": (hard, hard),
        }
        for way in WAYS:
            pairs |= {way: (self.way == way, self.way == way), f"easy and {way}": (easy, self.way == way)}
        for source in np.unique(self.source).tolist():
            for name, masks in pairs.items():
                references, probes = (mask & (self.source == source) for mask in masks)
                references &= self.augmented
                if min(references.sum(), probes.sum()) >= _LEAST_FACES:
                    yield Situation(source, name, references, probes)


def group_means(values: Floats, groups: NDArray[np.intp]) -> Floats:
    """The mean row of each group, where the groups are numbered from 0."""
    sums = np.transpose([np.bincount(groups, column) for column in values.T])
    return np.asarray(sums / np.bincount(groups)[:, None])
