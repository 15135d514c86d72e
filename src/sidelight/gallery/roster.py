"""The enrolled people at one revision, fitted and ready to be scored against."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import numpy as np

from sidelight.errors import NotEnoughDataError, UnknownPersonError
from sidelight.gallery.recogniser import Recogniser
from sidelight.gallery.results import Candidate
from sidelight.methods.base import BACKGROUND_PEOPLE, Matcher, SearchableMatcher
from sidelight.store.names import canonical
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

    def warm_up(self) -> None:
        self.recogniser.engine.warm_up()
        if self._people:
            with suppress(NotEnoughDataError):
                self.nearest(self._people[0].templates[:1], top=1)

    def find(self, name: str) -> Reference:
        column = self._columns.get(canonical(name))
        if column is None:
            with self._store.reading() as reader:
                raise _nobody(reader, name)
        return self._people[column]

    def scores_for(self, person: Reference, probes: Floats) -> Scores:
        return _scores(self._matcher(), probes)[:, self._columns[canonical(person.name)]]

    def scores_for_all(self, probe: Floats) -> dict[str, float]:
        return _by_name(self._people, self._matcher(), probe) if self._people else {}

    def scores_for_guest(self, templates: Floats, probes: Floats) -> Scores:
        """Against someone who is not enrolled, with the gallery's calibration as far as the method allows."""
        if self._people and self.recogniser.key_of:
            return _scores(self._matcher_for([templates]), probes)[:, 0]
        everyone = [*(person.templates for person in self._people), templates]
        return _scores(self.recogniser.method.fit(everyone), probes)[:, -1]

    def nearest(self, probes: Floats, top: int) -> list[list[Candidate]]:
        if not self._people:
            return [[] for _ in probes]
        return [_best(self._people, row, top) for row in _scores(self._matcher(), probes)]

    def _matcher(self) -> Matcher:
        with self._fitting:
            if self._fitted is None:
                self._fitted = self.recogniser.method.fit([person.templates for person in self._people])
            return self._fitted

    def _matcher_for(self, people: Sequence[Floats]) -> Matcher:
        return cast(SearchableMatcher, self._matcher()).for_people(people)


class SearchedRoster(Roster):
    """A large gallery. Its first people calibrate the matcher; others are read when they are wanted."""

    def __init__(
        self, store: Store, recogniser: Recogniser, state: State, reader: Reader, last: Roster | None
    ):
        if isinstance(last, SearchedRoster) and last.state.generation == state.generation:
            self._index: KeyIndex = last._index
            first_changed = reader.first_changed_since(last.state.revision)
            same_background = first_changed is None or first_changed > last._people[-1].id
        else:
            self._index, last, same_background = key_index(store.database, state.key_width or 0), None, False
        if last and same_background:
            super().__init__(store, recogniser, state, last._people)
            self._fitted = last._fitted
        else:
            super().__init__(
                store, recogniser, state, reader.references(reader.first_searchable(BACKGROUND_PEOPLE))
            )
        self.size = state.searchable_people
        self._everyone: tuple[list[Reference], Matcher] | None = None

    def find(self, name: str) -> Reference:
        with self._store.reading(self.state.generation) as reader:
            person = reader.person(name)
            if person and (found := reader.references([person.id])):
                return found[0]
            raise _nobody(reader, name)

    def scores_for(self, person: Reference, probes: Floats) -> Scores:
        return self.scores_for_guest(person.templates, probes)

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
        return [self._rescore(people, probe, top) for people, probe in zip(shortlists, probes, strict=True)]

    def _rescore(self, people: list[Reference], probe: Floats, top: int) -> list[Candidate]:
        if not people:
            return []
        matcher = self._matcher_for([person.templates for person in people])
        return _best(people, _scores(matcher, probe[None])[0], top)


def load_roster(store: Store, recogniser: Recogniser, generation: int, last: Roster | None) -> Roster:
    with store.reading(generation) as reader:
        state = reader.state
        if recogniser.key_of and state.searchable_people > BACKGROUND_PEOPLE:
            return SearchedRoster(store, recogniser, state, reader, last)
        return Roster(store, recogniser, state, reader.references())


def _scores(matcher: Matcher, probes: Floats) -> Scores:
    """A score that is not a number counts as 0, which every stranger reaches."""
    scores = matcher.scores(probes)
    return np.where(np.isfinite(scores), scores, 0.0)


def _by_name(people: list[Reference], matcher: Matcher, probe: Floats) -> dict[str, float]:
    return dict(
        zip((person.name for person in people), _scores(matcher, probe[None])[0].tolist(), strict=True)
    )


def _best(people: list[Reference], scores: Scores, top: int) -> list[Candidate]:
    return [
        Candidate(people[each].name, float(scores[each])) for each in np.argsort(-scores, kind="stable")[:top]
    ]


def _nobody(reader: Reader, name: str) -> UnknownPersonError:
    if reader.person(name):
        return UnknownPersonError(f"{name!r} has no photos yet; enroll one")
    return unknown_person(reader, name)


def unknown_person(reader: Reader, name: str) -> UnknownPersonError:
    similar = reader.person(name, ignore_case=True)
    return UnknownPersonError(f"{name!r} is not enrolled" + (f"; {similar.name!r} is" if similar else ""))
