"""An open gallery, and how it keeps up with what other processes do to it."""

import logging
import os
import threading
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple, Self, TypeVar, get_args

from sidelight.engines import ENGINE_NAMES, Engine, default_engine_name
from sidelight.errors import InvalidArgumentError, StoreError
from sidelight.gallery.rebuild import Progress, rebuild
from sidelight.gallery.recogniser import Recogniser
from sidelight.gallery.roster import Roster, load_roster
from sidelight.methods import DEFAULT_METHOD, METHOD_NAMES
from sidelight.store.formats import open_database
from sidelight.store.records import RebuiltError, Recipe, State
from sidelight.store.store import Store
from sidelight.types import FaceChoice

T = TypeVar("T")

_log = logging.getLogger("sidelight")


class Generation(NamedTuple):
    """The time between two rebuilds, and what makes templates during it."""

    number: int
    recogniser: Recogniser


class OpenGallery:
    def __init__(
        self,
        location: str | os.PathLike[str],
        *,
        engine: str | None = None,
        method: str | None = None,
        fmr: float = 1e-4,
        fpir: float = 1e-3,
        create: bool = True,
    ) -> None:
        self.fmr = _check_rate(fmr, "fmr")
        self.fpir = _check_rate(fpir, "fpir")
        _check_choices(engine, method)

        def new_recipe() -> Recipe:
            return Recogniser(engine or default_engine_name(), method or DEFAULT_METHOD).recipe

        self.database = open_database(location, new_recipe if create else None)
        self._store = Store(self.database)
        self._catching_up = threading.RLock()
        self._generation: Generation | None = None
        self._roster: Roster | None = None
        try:
            state = self._state()
            self._check_recipe(state.recipe, engine, method)
            self._store.resume_scrub(state.unscrubbed_revision)
        except BaseException:
            self.close()
            raise

    @property
    def engine(self) -> Engine:
        return self._current_generation().recogniser.engine

    @property
    def engine_name(self) -> str:
        return self._state().recipe.engine

    @property
    def method_name(self) -> str:
        return self._state().recipe.method

    def rebuild(
        self, *, engine: str | None = None, method: str | None = None, progress: Progress | None = None
    ) -> int:
        """Derive all templates again, for another engine or method if given; returns the number of photos.

        It switches all at once, for every process, and changes nothing if it fails.
        """
        recipe = self._state().recipe
        return rebuild(self._store, Recogniser(engine or recipe.engine, method or recipe.method), progress)

    def close(self) -> None:
        self.database.close()
        self._roster = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({self.database.label!r})"

    def _state(self) -> State:
        with self._store.reading() as reader:
            return reader.state

    def _check_recipe(self, recipe: Recipe, engine: str | None, method: str | None) -> None:
        for option, asked, stored in (("engine", engine, recipe.engine), ("method", method, recipe.method)):
            if asked not in (None, stored):
                raise InvalidArgumentError(
                    f"{self.database.label} uses the {stored} {option}, not {asked}; "
                    f"to switch, run `sidelight rebuild --{option} {asked}`"
                )

    def _current_roster(self) -> Roster:
        revision = self._store.revision()
        roster = self._roster
        if roster is None or roster.state.revision != revision:
            with self._catching_up:
                roster = self._roster
                if roster is None or roster.state.revision != revision:
                    number, recogniser = self._current_generation()
                    roster = self._roster = load_roster(self._store, recogniser, number, roster)
        return roster

    def _current_generation(self) -> Generation:
        generation = self._generation
        if generation is None or generation.number != self._state().generation:
            with self._catching_up:
                generation = self._generation = self._adopt(self._state())
        return generation

    def _adopt(self, state: State) -> Generation:
        recogniser = Recogniser(state.recipe.engine, state.recipe.method)
        if recogniser.recipe == state.recipe:
            return Generation(state.generation, recogniser)
        if self._generation is not None:  # rebuilding here too would have two versions take turns for ever
            raise StoreError(
                f"{self.database.label}: another version of sidelight has rebuilt this gallery; "
                "run that version here too"
            )
        _log.warning(
            "%s was made by another version of sidelight; rebuilding its templates.", self.database.label
        )
        rebuild(self._store, recogniser)
        return self._adopt(self._state())

    @staticmethod
    def _despite_rebuild(work: Callable[[], T]) -> T:
        """Do the work again if the gallery is rebuilt in the middle of it."""
        try:
            return work()
        except RebuiltError:
            return work()


def check_face_choice(face: FaceChoice | None) -> None:
    if face not in (None, "largest", "central"):
        raise InvalidArgumentError(
            f"face must be {' or '.join(map(repr, get_args(FaceChoice)))}, not {face!r}"
        )


def _check_choices(engine: str | None, method: str | None) -> None:
    for option, asked, known in (("engine", engine, ENGINE_NAMES), ("method", method, METHOD_NAMES)):
        if asked is not None and asked not in known:
            raise InvalidArgumentError(f"there is no {option} {asked!r}; choose from {', '.join(known)}")


def _check_rate(rate: float, name: str) -> float:
    if not isinstance(rate, Real) or not 0 < rate < 1:
        raise InvalidArgumentError(f"{name} must be a rate above 0 and below 1, such as 0.001, not {rate!r}")
    return float(rate)
