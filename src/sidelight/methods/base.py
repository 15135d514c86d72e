"""What a gallery needs from a recognition method."""

import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from sidelight.types import Floats, Sample, Scores

BACKGROUND_PEOPLE = 500
"""A searchable method calibrates on at most this many people."""


def background(people: Sequence[Floats]) -> Sequence[Floats]:
    """At most BACKGROUND_PEOPLE of them, spread evenly from the first enrolled to the last."""
    return people[:: max(math.ceil(len(people) / BACKGROUND_PEOPLE), 1)]


class Matcher(Protocol):
    """A method fitted to some people. It never changes, so threads can share it."""

    def scores(self, probes: Floats) -> Scores:
        """Score templates (probes, width) against the people: (probes, people), on the false-match scale."""


class Method(Protocol):
    """Turns faces into templates, and people's templates into a matcher. It is cheap to build."""

    @property
    def tag(self) -> str:
        """Names everything that templates depend on. Templates under another tag must be rebuilt."""

    @property
    def version(self) -> int:
        """Rises with each change of the tag, so that an older program can tell that it is older."""

    def extract(self, samples: Sequence[Sample], *, references: bool = False) -> Floats:
        """One template for each face: (samples, width). It depends on that face alone.

        A method may spend more on references. Either kind of template can stand on either side.
        """

    def fit(self, people: Sequence[Floats]) -> Matcher:
        """Learn from each person's templates, in order of enrollment; may raise NotEnoughDataError."""


class SearchableMatcher(Matcher, Protocol):
    def for_people(self, people: Sequence[Floats]) -> Matcher:
        """A matcher for other people, with this one's calibration."""


@runtime_checkable
class SearchableMethod(Method, Protocol):
    """A method that scores each person on their own, so a large gallery need only score a shortlist."""

    def fit(self, people: Sequence[Floats]) -> SearchableMatcher: ...

    def search_key(self, templates: Floats) -> Floats:
        """One unit vector for a person's templates, or a probe's one; larger dot products rank first."""
