"""Labelled photos, as the loaders hand them over."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Self


class Layout(StrEnum):
    FOLDERS = "folders"
    MANIFEST = "manifest"
    YALEB = "yaleb"
    POINTING04 = "pointing04"
    LONDON = "london"
    LFW = "lfw"
    PAIRS = "pairs"
    """Photos in one folder, whose list of pairs says which show one person."""


class Role(StrEnum):
    REFERENCE = "reference"
    PROBE = "probe"


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    """One file and what its data set says of it. Angles are in degrees, and None where not supplied."""

    path: Path
    person: str
    role: Role | None = None
    pan: float | None = None
    """Positive when the nose points to the picture's left."""
    tilt: float | None = None
    """Positive when the nose points up."""
    azimuth: float | None = None
    """Of the light; positive when it falls on the picture's left."""
    elevation: float | None = None
    """Of the light; positive from above."""
    angle: str | None = None
    """The view in words, such as "left profile"."""
    light: str | None = None
    """The light in words, such as "dim"."""
    group: str | None = None
    series: int | None = None
    """Which sitting: Pointing'04's 1 and 2; London's neutral (1) and smiling (2)."""


@dataclass(frozen=True, slots=True)
class Pair:
    """One line of a list of pairs."""

    reference: LabelledPhoto
    probe: LabelledPhoto
    fold: int


@dataclass(frozen=True, slots=True)
class DataSet:
    source: Path
    layout: Layout
    photos: tuple[LabelledPhoto, ...]
    pairs: tuple[Pair, ...] = ()
    notes: tuple[str, ...] = ()
    """What was left out while loading, and why."""

    @property
    def people(self) -> tuple[str, ...]:
        return tuple(by_person(self.photos))

    def only(self, people: Collection[str]) -> Self:
        """The same set, with these people alone."""
        kept = set(people)
        return replace(
            self,
            photos=tuple(photo for photo in self.photos if photo.person in kept),
            pairs=tuple(pair for pair in self.pairs if {pair.reference.person, pair.probe.person} <= kept),
        )


def by_person(photos: Iterable[LabelledPhoto]) -> dict[str, list[LabelledPhoto]]:
    """Each person's photos; people and photos keep their order."""
    grouped: dict[str, list[LabelledPhoto]] = {}
    for photo in photos:
        grouped.setdefault(photo.person, []).append(photo)
    return grouped
