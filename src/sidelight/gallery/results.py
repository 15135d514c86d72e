"""What a gallery reports, beyond a Decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sidelight.errors import InvalidArgumentError, SidelightError
from sidelight.quality.coverage import Coverage
from sidelight.store.records import Photo
from sidelight.types import Decision


class UnknownPhotoError(SidelightError):
    """A photo id that is not in the gallery."""


class NameTakenError(InvalidArgumentError):
    """A name that already belongs to someone."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that was not enrolled."""

    image: str
    error: SidelightError

    @property
    def reason(self) -> str:
        return str(self.error)


@dataclass(frozen=True, slots=True)
class EnrollReport:
    person: str
    added: tuple[Photo, ...]
    duplicates: tuple[Photo, ...]
    """For each input that the person already had, the photo that is stored."""
    skipped: tuple[Skipped, ...]
    coverage: Coverage
    """Of all the person's photos, earlier ones included."""


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    photos: tuple[Photo, ...]
    coverage: Coverage


class Candidate(NamedTuple):
    person: str
    score: float


@dataclass(frozen=True, slots=True)
class Ranking:
    decision: Decision
    candidates: tuple[Candidate, ...]
    """The nearest people, best first, whether or not any was accepted."""

    def __bool__(self) -> bool:
        return self.decision.accepted


@dataclass(frozen=True, slots=True)
class Embedding:
    """A face known only by its embedding."""

    values: Sequence[float]


class Moved(NamedTuple):
    people: int
    photos: int


class Erased(NamedTuple):
    photos: int
    people: int
