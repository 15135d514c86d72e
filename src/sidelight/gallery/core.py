"""An open gallery's shared state, and how it keeps up with what other processes do to the database."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from sidelight.engines import BEST_ENGINE, Choice, UnknownEngineError, choose_engine, read_record
from sidelight.errors import InvalidArgumentError, ModelError, SidelightError, StoreError
from sidelight.gallery.rebuild import rebuild
from sidelight.gallery.recogniser import Recogniser, Release
from sidelight.gallery.roster import Roster, load_roster
from sidelight.gallery.upkeep import Upkeep
from sidelight.methods import DEFAULT_METHOD, METHOD_NAMES
from sidelight.store.formats import Location, open_database
from sidelight.store.records import Actor, RebuiltError, State
from sidelight.store.store import Store
from sidelight.store.writer import Writer

T = TypeVar("T")

_ITSELF = Actor("upgrade", "sidelight")

_log = logging.getLogger("sidelight")


class Generation(NamedTuple):
    """The time between two rebuilds, and what makes templates during it."""

    number: int
    recogniser: Recogniser


class Core:
    def __init__(self, location: Location, engine: str | None, method: str | None, create: bool) -> None:
        if engine is not None:
            read_record(engine)
        if method not in (None, *METHOD_NAMES):
            raise InvalidArgumentError(
                f"there is no method {method!r}; choose from {', '.join(METHOD_NAMES)}"
            )
        self.database = open_database(location, (lambda: _new_settings(engine, method)) if create else None)
        self.store = Store(self.database)
        self.upkeep = Upkeep(self.store)
        self._engine_is_chosen = engine is not None
        self._catching_up = threading.RLock()
        self._generation: Generation | None = None
        self._roster: Roster | None = None
        try:
            self._check_choices(engine, method)
        except BaseException:
            self.close()
            raise
        self.upkeep.finish_erasures()

    def close(self) -> None:
        self.upkeep.record_matches()
        self.database.close()
        self._roster = None

    def state(self) -> State:
        with self.store.reading() as reader:
            return reader.state

    def roster(self) -> Roster:
        revision, roster = self.store.revision(), self._roster
        if roster and roster.is_current(revision):
            return roster
        with self._catching_up:
            roster = self._roster
            if not (roster and roster.is_current(revision)):
                roster = self._roster = despite_rebuild(
                    lambda: load_roster(self.store, *self.generation(), self._roster)
                )
        if roster.state.unscrubbed_revision is not None:  # the process that erased may have ended
            self.upkeep.work_in_background()
        return roster

    def generation(self) -> Generation:
        state, known = self.state(), self._generation
        is_current = known and (known.number, known.recogniser.recipe) == (state.generation, state.recipe)
        if not (known and is_current and known.recogniser.has_its_engine()):
            with self._catching_up:
                known = self._generation = self._adopt(self.state())
        return known

    def judge_photos(self) -> None:
        """An upgrade's rebuild marks the poor photos. A gallery that cannot decide can still be listed."""
        if self._generation is None:
            with suppress(ModelError, StoreError):
                self.generation()

    def change(self, actor: Actor, work: Callable[[Writer], T], *, to_templates: bool = False) -> T:
        """One transaction, and the scrub after an erasure. Only a change to templates needs the engine."""

        def attempt() -> tuple[T, Writer]:
            number, recogniser = self.generation() if to_templates else (None, None)
            with self.store.writing(actor, number, recogniser.key_of if recogniser else None) as writer:
                return work(writer), writer

        result, writer = despite_rebuild(attempt)
        if writer.erased:
            self.upkeep.after_erasure()
        return result

    def leave_fallback(self) -> bool:
        """Replicas on a server's gallery may not all have the weights, so only a file moves by itself."""
        state = self.state()
        if not state.fell_back or self.database.is_server or self._engine_is_chosen:
            return False
        try:
            if choose_engine().cause:
                return False
            _log.warning(
                "The %s weights can now be had, so %s moves from the %s engine to %s. Nobody enrolls again.",
                *(BEST_ENGINE, self.database.label, state.recipe.engine, BEST_ENGINE),
            )
            best = Recogniser(BEST_ENGINE, state.recipe.method)
            rebuild(self.store, best, _ITSELF, generation=state.generation, chosen=True)
        except RebuiltError:
            return False  # another process was quicker
        except SidelightError as error:
            _log.warning("%s stays on the %s engine: %s", self.database.label, state.recipe.engine, error)
            return False
        return True

    def _check_choices(self, engine: str | None, method: str | None) -> None:
        recipe = self.state().recipe
        for option, asked, stored in (("engine", engine, recipe.engine), ("method", method, recipe.method)):
            if asked not in (None, stored):
                raise InvalidArgumentError(
                    f"{self.database.label} uses the {stored} {option}, not {asked}; "
                    f"to switch, run `sidelight rebuild --{option} {asked}`"
                )

    def _adopt(self, state: State) -> Generation:
        """Templates are rebuilt only forwards, and only at first use, so two versions cannot take turns."""
        label, engine = self.database.label, state.recipe.engine
        try:
            recogniser = Recogniser(engine, state.recipe.method)
        except UnknownEngineError as error:
            raise ModelError(
                f"{label} accepts nobody, because its engine is missing: {str(error).rstrip('.')}. "
                f"Bring it back, or run `sidelight rebuild --engine {BEST_ENGINE}`."
            ) from None
        if recogniser.recipe == state.recipe:
            return Generation(state.generation, recogniser)
        stored, ours = Release.of(state.recipe), Release.of(recogniser.recipe)
        if any(theirs > own for theirs, own in zip(stored.versions, ours.versions, strict=True)):
            raise StoreError(f"{label}: a newer version of sidelight made its templates; upgrade sidelight")
        if stored.versions == ours.versions or stored.identity not in (None, ours.identity):
            raise ModelError(
                f"{label} accepts nobody, because the {engine} engine has changed since its templates were "
                f"made. Bring the earlier one back, or run `sidelight rebuild --engine {engine}`."
            )
        if self._generation is not None:
            raise StoreError(
                f"{label}: another version of sidelight has rebuilt it; run that version here too"
            )
        _log.warning("%s was made by an earlier version of sidelight; rebuilding its templates.", label)
        with suppress(RebuiltError):  # another process was quicker
            rebuild(self.store, recogniser, _ITSELF, generation=state.generation)
        return self._adopt(self.state())


def despite_rebuild(work: Callable[[], T]) -> T:
    """Do the work again if the gallery is rebuilt in the middle of it."""
    try:
        return work()
    except RebuiltError:
        return work()


def default_engine() -> Choice:
    choice = choose_engine()
    if choice.cause:
        _log.warning(
            "Using the weaker, built-in %s engine, since the %s weights cannot be had: %s. Once they can, "
            "an SQLite gallery moves at the next `serve` or `enroll`, and any with "
            "`sidelight rebuild --engine %s`.",
            *(choice.name, BEST_ENGINE, choice.cause, BEST_ENGINE),
        )
    return choice


def _new_settings(engine: str | None, method: str | None) -> dict[str, object]:
    name, cause = Choice(engine, None) if engine else default_engine()
    return {**Recogniser(name, method or DEFAULT_METHOD).recipe._asdict(), "fell_back": bool(cause)}
