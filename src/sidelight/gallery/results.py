"""What a gallery reports, beyond a Decision. No result that holds only refusals is true."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sidelight.errors import SidelightError
from sidelight.quality.coverage import Coverage
from sidelight.store.records import Photo
from sidelight.types import Decision

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that was not enrolled."""

    image: str
    error: SidelightError
    position: int = 0
    """Among the inputs of the call, from 0."""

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
    """Of all the person's photos that count, earlier ones included."""


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    photos: tuple[Photo, ...]
    coverage: Coverage
    active_at: datetime = field(compare=False)
    """Their last match or enrollment, from which the faces' retention period runs."""

    @property
    def needs_photo(self) -> bool:
        """Whether they cannot be recognised, since they have no photo that counts."""
        return all(photo.flaw for photo in self.photos)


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


class Decisions(list[T]):
    """A list that is true only if a face in it was accepted. Its length says how many faces there were."""

    def __bool__(self) -> bool:
        return any(self)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Decisions(found) if isinstance(index, slice) else found

    def __add__(self, other: list[Any]) -> "Decisions[Any]":
        return Decisions([*self, *other])

    def copy(self) -> "Decisions[T]":
        return Decisions(self)


class Identified(NamedTuple):
    image: Any
    result: Decisions[Decision] | SidelightError

    def __bool__(self) -> bool:
        return bool(self.result)


class Identifications(Iterator[Identified]):
    """Works only as it is read. Asked if it is true, it reads on to the first match, and loses nothing."""

    def __init__(self, results: Generator[Identified]) -> None:
        self._results = results
        self._read_ahead: deque[Identified] = deque()

    def __next__(self) -> Identified:
        return self._read_ahead.popleft() if self._read_ahead else next(self._results)

    def __bool__(self) -> bool:
        if any(self._read_ahead):
            return True
        for each in self._results:
            self._read_ahead.append(each)
            if each:
                return True
        return False

    def close(self) -> None:
        self._results.close()


@dataclass(frozen=True, slots=True)
class Embedding:
    """A face known only by its embedding. `np.asarray` gives the vector."""

    values: Sequence[float]
    engine: str | None = None
    """The engine that made it, if that is known. It means nothing to another."""
    flaw: str | None = None
    """Why its photo is too poor for it to be a reference."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self.values, dtype or np.float32)


class Moved(NamedTuple):
    people: int
    photos: int


class Erased(NamedTuple):
    photos: int
    people: int
