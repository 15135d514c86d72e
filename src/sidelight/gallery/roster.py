"""The enrolled people at one revision, fitted and ready to be scored against."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import numpy as np

from sidelight.errors import NotEnoughDataError, UnknownPersonError
from sidelight.gallery.recogniser import Recogniser
from sidelight.gallery.results import Candidate
from sidelight.methods.base import BACKGROUND_PEOPLE, Matcher, SearchableMatcher
from sidelight.store.names import canonical, is_name
from sidelight.store.reader import Reader
from sidelight.store.records import Reference, State
from sidelight.store.search import KeyIndex, key_index
from sidelight.store.store import Store
from sidelight.types import Floats, Scores

SHORTLIST = 16


class Roster:
    """Everyone in one matcher."""

    def __init__(self, store: Store, recogniser: Recogniser, state: State, people: list[Reference]) -> None:
        self.recogniser = recogniser
        self.state = state
        self.size = len(people)
        self._store = store
        self._people = people
        self._columns = {canonical(person.name): column for column, person in enumerate(people)}
        self._fitting = threading.Lock()
        self._fitted: Matcher | None = None

    def is_current(self, revision: tuple[int, int]) -> bool:
        return revision == (self.state.revision, self.state.stamp) and self.recogniser.has_its_engine()

    def warm_up(self) -> None:
        self.recogniser.engine.warm_up()
        if self._people:
            with suppress(NotEnoughDataError):
                self.nearest(self._people[0].templates[:1], top=1)

    def find(self, name: str) -> Reference:
        column = self._columns.get(canonical(name))
        if column is None:
            with self._store.reading() as reader:
                raise unknown_person(reader, name)
        return self._people[column]

    def scores_for(self, person: Reference, probes: Floats) -> Scores:
        return finite_scores(self._matcher(), probes)[:, self._columns[canonical(person.name)]]

    def scores_for_all(self, probe: Floats) -> dict[str, float]:
        return _by_name(self._people, self._matcher(), probe) if self._people else {}

    def scores_for_guest(self, templates: Floats, probes: Floats) -> Scores:
        """Against someone who is not enrolled, with the gallery's calibration as far as the method allows."""
        if self._people and self.recogniser.key_of:
            return finite_scores(self._matcher_for([templates]), probes)[:, 0]
        everyone = [*(person.templates for person in self._people), templates]
        return finite_scores(self.recogniser.method.fit(everyone), probes)[:, -1]

    def nearest(self, probes: Floats, top: int) -> list[list[Candidate]]:
        if not self._people:
            return [[] for _ in probes]
        return [_best(self._people, row, top) for row in finite_scores(self._matcher(), probes)]

    def nearest_among(self, people: list[Reference], probe: Floats, top: int) -> list[Candidate]:
        """For a searchable method only."""
        if not people:
            return []
        matcher = self._matcher_for([person.templates for person in people])
        return _best(people, finite_scores(matcher, probe[None])[0], top)

    def _matcher(self) -> Matcher:
        with self._fitting:
            if self._fitted is None:
                self._fitted = self.recogniser.method.fit([person.templates for person in self._people])
            return self._fitted

    def _matcher_for(self, people: Sequence[Floats]) -> Matcher:
        return cast(SearchableMatcher, self._matcher()).for_people(people)


class SearchedRoster(Roster):
    """A large gallery. A sample of its people calibrates the matcher; others are read when they are wanted.

    The sample is every so many ids. So it is the same on every replica, it spans the whole order of
    enrollment, and most changes leave it as it is.
    """

    def __init__(self, store: Store, recogniser: Recogniser, reader: Reader, last: Roster | None) -> None:
        state = reader.state
        self._stride: int = 2 ** math.ceil(math.log2(state.searchable_people / BACKGROUND_PEOPLE))
        if not (isinstance(last, SearchedRoster) and last._came_before(state)):
            last = None
        self._index: KeyIndex = last._index if last else key_index(store.database, state.key_width or 0)
        if (
            last
            and last._stride == self._stride
            and all(each % self._stride for each in reader.changed_since(last.state.revision))
        ):
            super().__init__(store, recogniser, state, last._people)
            self._fitted = last._fitted
        else:
            super().__init__(
                store, recogniser, state, reader.references(reader.searchable_sample(self._stride))
            )
        self.size = state.searchable_people
        self._everyone: tuple[list[Reference], Matcher] | None = None

    def find(self, name: str) -> Reference:
        with self._store.reading(self.state.generation) as reader:
            person = reader.person(name)
            if person and (found := reader.references([person.id])):
                return found[0]
            raise unknown_person(reader, name)

    def scores_for(self, person: Reference, probes: Floats) -> Scores:
        return finite_scores(self._matcher_for([person.templates]), probes)[:, 0]

    def scores_for_all(self, probe: Floats) -> dict[str, float]:
        if self._everyone is None:
            with self._store.reading(self.state.generation) as reader:
                people = reader.references()
            if not people:
                return {}
            self._everyone = people, self._matcher_for([person.templates for person in people])
        return _by_name(*self._everyone, probe)

    def nearest(self, probes: Floats, top: int) -> list[list[Candidate]]:
        key_of = self.recogniser.key_of
        assert key_of
        with self._store.reading(self.state.generation) as reader:
            shortlists = [
                reader.references(self._index.nearest(reader, key_of(probe[None]), top - 1 + SHORTLIST))
                for probe in probes
            ]
        return [self.nearest_among(*pair, top) for pair in zip(shortlists, probes, strict=True)]

    def _came_before(self, state: State) -> bool:
        return self.state.generation == state.generation and self.state.revision < state.revision


def load_roster(store: Store, generation: int, recogniser: Recogniser, last: Roster | None) -> Roster:
    with store.reading(generation) as reader:
        if recogniser.key_of and reader.state.searchable_people > BACKGROUND_PEOPLE:
            return SearchedRoster(store, recogniser, reader, last)
        return Roster(store, recogniser, reader.state, reader.references())


def finite_scores(matcher: Matcher, probes: Floats) -> Scores:
    """A score that is not a number counts as 0, which every stranger reaches."""
    scores = matcher.scores(probes)
    return np.where(np.isfinite(scores), scores, 0.0)


def unknown_person(reader: Reader, name: str) -> UnknownPersonError:
    if not is_name(name):
        return UnknownPersonError("that is not a name, so nobody is enrolled under it")
    if person := reader.person(name):
        lack = "only photos that are too poor to count" if reader.count_photos(person.id) else "no photos yet"
        return UnknownPersonError(f"{name!r} has {lack}; enroll a clear one")
    similar = reader.person(name, ignore_case=True)
    return UnknownPersonError(f"{name!r} is not enrolled" + (f"; {similar.name!r} is" if similar else ""))


def _by_name(people: list[Reference], matcher: Matcher, probe: Floats) -> dict[str, float]:
    scores = finite_scores(matcher, probe[None])[0].tolist()
    return dict(zip((person.name for person in people), scores, strict=True))


def _best(people: list[Reference], scores: Scores, top: int) -> list[Candidate]:
    return [
        Candidate(people[each].name, float(scores[each])) for each in np.argsort(-scores, kind="stable")[:top]
    ]
