"""The Gallery: every public call, each handed to the part that does the work."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Self

from sidelight import liveness as anti_spoofing
from sidelight.engines import BEST_ENGINE, EMBEDDED_ENGINE, Engine
from sidelight.errors import SidelightError
from sidelight.gallery import transfer
from sidelight.gallery.arguments import checked
from sidelight.gallery.core import Core
from sidelight.gallery.directory import Directory, details_of, require_person, stored_crop, unknown_photo
from sidelight.gallery.enrollment import Enrollment, Images, People
from sidelight.gallery.rebuild import Progress, rebuild
from sidelight.gallery.recogniser import FaceInput, Recogniser, label_of_face
from sidelight.gallery.recognition import Burst, Recognition, check_liveness, main_faces
from sidelight.gallery.results import (
    Decisions,
    Embedding,
    EnrollReport,
    Erased,
    Identifications,
    Moved,
    Person,
    Ranking,
)
from sidelight.gallery.transfer import MAX_ARCHIVE_BYTES, File
from sidelight.store.formats import Location
from sidelight.store.reader import Reader
from sidelight.store.records import Actor, Photo
from sidelight.types import Decision, FaceChoice, LivenessMode, Sample


class Gallery:
    """Enrolled people, in an SQLite file or at a postgresql:// URL; it is made if missing.

    A gallery remembers its `engine` and `method`. `fmr` is how often a stranger may pass as a given
    person, and `fpir` how often a stranger may be named as anyone. Threads can share a gallery, and a
    change by any process holds for the next call.
    """

    @checked
    def __init__(
        self,
        location: Location,
        *,
        engine: str | None = None,
        method: str | None = None,
        fmr: float = 1e-4,
        fpir: float = 1e-3,
        create: bool = True,
    ) -> None:
        self.fmr, self.fpir = float(fmr), float(fpir)
        self.actor = Actor.this_user("library")
        self._restrictions = True
        self._core = Core(location, engine, method, create)
        self.database = self._core.database

    @checked
    def using(
        self,
        *,
        fmr: float | None = None,
        fpir: float | None = None,
        actor: Actor | None = None,
        restrictions: bool | None = None,
    ) -> Self:
        """The same open gallery with other rates, or with its changes logged as another's.

        With `restrictions` off, it also accepts people who are suspended or past their last day.
        """
        view = copy.copy(self)
        view.fmr, view.fpir, view.actor = fmr or self.fmr, fpir or self.fpir, actor or self.actor
        view._restrictions = self._restrictions if restrictions is None else restrictions
        return view

    def close(self) -> None:
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({self.database.label!r})"

    # Recognising

    @checked
    def verify(
        self,
        name: str,
        image: FaceInput | Burst,
        *,
        face: FaceChoice | None = None,
        liveness: LivenessMode = "auto",
    ) -> Decision:
        """Is this that person, and no print? A list of up to 32 images is a burst, whose best ones count."""
        return self._recognition.verify(name, image, face, liveness)

    @checked
    def identify(
        self, image: FaceInput, *, face: FaceChoice | None = None, liveness: LivenessMode = "off"
    ) -> Decisions[Decision]:
        """A decision for each face, largest first. The list is true only if someone was named."""
        return self._recognition.identify(image, face, liveness)

    @checked
    def identify_many(
        self, images: Iterable[FaceInput], *, face: FaceChoice | None = None
    ) -> Identifications:
        """`identify` on every core: each image, in order, with its decisions or its own error."""
        return Identifications(self._recognition.identify_many(images, face))

    @checked
    def rank(
        self,
        image: FaceInput | Embedding | Burst,
        *,
        top: int = 5,
        face: FaceChoice | None = None,
        liveness: LivenessMode = "off",
    ) -> Decisions[Ranking]:
        """`identify`, with the nearest people for each face of an image, or for each sample or embedding."""
        return self._recognition.rank(image, top, face, liveness)

    @checked
    def scores(self, image: FaceInput, *, face: FaceChoice | None = None) -> dict[str, float]:
        """The main face's score for every person who has a photo that counts."""
        return self._recognition.scores(image, face)

    @checked
    def compare(
        self,
        reference: FaceInput | Embedding | Photo,
        probes: FaceInput | Iterable[FaceInput | Embedding],
        *,
        face: FaceChoice | None = None,
    ) -> Decisions[Decision]:
        """Is each probe the same person as this one face? The threshold is that of `verify`."""
        return self._recognition.compare(reference, probes, face)

    @checked
    def check_liveness(
        self, decision: Decision, samples: Sequence[Sample], liveness: LivenessMode
    ) -> Decision:
        """The decision after the check against prints, which is made only if it is a match."""
        return check_liveness(decision, samples, liveness)

    @checked
    def detect(self, image: FaceInput, *, face: FaceChoice | None = None) -> list[Sample]:
        """Every face, largest first, or the chosen one. Any call that takes an image takes these too."""
        return self._recogniser.faces(image, face)

    @checked
    def main_faces(
        self, image: FaceInput | Burst, *, face: FaceChoice | None = None
    ) -> tuple[list[Sample], Decision]:
        """The main face of each frame that has one, and the refusal to give if none has."""
        return main_faces(self._recogniser, image, face, self.fmr)

    @checked
    def reference(self, image: FaceInput, *, face: FaceChoice | None = None) -> Sample:
        """The main face, if it is good enough to be enrolled."""
        recogniser = self._recogniser
        return recogniser.check_reference(recogniser.main_face(image, face), label_of_face(image))

    @checked
    def embedding(self, image: FaceInput, *, face: FaceChoice | None = None) -> Embedding:
        """The main face as a vector, which means something only to galleries with the same engine."""
        recogniser = self._recogniser
        return recogniser.embedding(recogniser.main_face(image, face))

    def warm_up(self) -> None:
        """Load now what the first decision would otherwise wait for."""
        self._core.roster().warm_up()
        anti_spoofing.warm_up()

    # Enrolling

    @checked
    def enroll(
        self,
        name: str,
        images: Images,
        *,
        face: FaceChoice | None = None,
        force: bool = False,
        consent: str | None = None,
        source: str = "library",
    ) -> EnrollReport:
        """Add one image or many, or a short video, to a person, in one transaction.

        What cannot be used is skipped and reported, and it is an error if nothing is left. Unless `force`
        is set, that includes a photo of someone else and a face that is enrolled under another name.
        """
        return Enrollment(self._core, self.actor, face, force, source, consent).one(name, images)

    @checked
    def enroll_many(
        self,
        people: People,
        *,
        face: FaceChoice | None = None,
        force: bool = False,
        consent: str | None = None,
        source: str = "library",
        on_image: Callable[[], None] | None = None,
    ) -> Iterator[tuple[str, EnrollReport | SidelightError]]:
        """`enroll` on every core: each name, in order, with its report or its own error.

        People share transactions, and a report comes only once it is stored. `on_image` follows each input.
        """
        return Enrollment(self._core, self.actor, face, force, source, consent).many(people, on_image)

    # People and photos

    @checked
    def people(
        self, *, search: str = "", offset: int = 0, limit: int | None = None, needing_photo: bool = False
    ) -> list[str]:
        """The names in alphabetical order; with `search`, those that hold it in any case or accent."""
        with self._reading(needing_photo) as reader:
            return [row.name for row in reader.people(search, offset, limit, needing_photo=needing_photo)]

    @checked
    def count_people(self, *, search: str = "", needing_photo: bool = False) -> int:
        with self._reading(needing_photo) as reader:
            return reader.count_people(search, needing_photo=needing_photo)

    @checked
    def details(
        self, *, search: str = "", offset: int = 0, limit: int | None = None, needing_photo: bool = False
    ) -> list[Person]:
        """`people`, each with their photos and coverage."""
        with self._reading() as reader:
            return [
                details_of(reader, row)
                for row in reader.people(search, offset, limit, needing_photo=needing_photo)
            ]

    def person(self, name: str) -> Person:
        with self._reading() as reader:
            return details_of(reader, require_person(reader, name))

    @checked
    def find_name(self, name: str, *, ignore_case: bool = False) -> str | None:
        """The name as it is stored, or None. An exact match wins over one in another case."""
        with self._reading(False) as reader:
            person = reader.person(name, ignore_case=ignore_case)
        return person.name if person else None

    @checked
    def photos(self, name: str | None = None, *, offset: int = 0, limit: int | None = None) -> list[Photo]:
        """One person's photos or everyone's, in order of enrollment."""
        with self._reading() as reader:
            return reader.photos(None if name is None else require_person(reader, name).id, offset, limit)

    def count_photos(self, name: str | None = None) -> int:
        with self._reading(False) as reader:
            return reader.count_photos(None if name is None else require_person(reader, name).id)

    def photo(self, photo_id: str) -> Photo:
        self._core.judge_photos()
        return stored_crop(self._core.store, photo_id).photo

    def crop(self, photo_id: str) -> bytes:
        """The stored face as a PNG file. The rest of the photo was never kept."""
        return stored_crop(self._core.store, photo_id).encoded

    @checked
    def add_person(self, name: str, *, force: bool = False) -> None:
        """Add someone with no photos yet. Nobody is recognised as them until they have one."""
        self._directory.add_person(name, force)

    @checked
    def rename(self, name: str, new_name: str, *, merge: bool = False, force: bool = False) -> None:
        """If `new_name` is someone else's, `merge` makes one person of the two."""
        self._directory.rename(name, new_name, merge, force)

    # Erasing

    def remove(self, name: str) -> None:
        """Erase a person: their name, crops and templates, and their name in the logs."""
        self._directory.remove(name)

    def remove_everyone(self) -> int:
        return self._directory.remove_everyone()

    def remove_photo(self, photo_id: str) -> Photo:
        """Erase one photo. The person stays, even with none left."""
        if removed := self.remove_photos([photo_id]):
            return removed[0]
        raise unknown_photo(photo_id)

    @checked
    def remove_photos(self, photo_ids: str | Iterable[str]) -> list[Photo]:
        """Erase those of the photos that exist, and return them."""
        return self._directory.remove_photos(photo_ids)

    @checked
    def remove_older_than(self, moment: datetime) -> Erased:
        """Erase the photos enrolled before a moment, and the people who had no others."""
        return self._directory.remove_older_than(moment)

    @checked
    def inactive_since(self, moment: datetime) -> list[str]:
        """The people with photos who have been neither matched nor enrolled since a moment."""
        return self._directory.inactive_since(moment)

    @checked
    def remove_inactive_since(self, moment: datetime) -> Erased:
        return self._directory.remove_inactive_since(moment)

    def finish_erasures(self) -> bool:
        """Whether erased bytes are gone from the files. If a reader still holds that up, a thread goes on."""
        return self._core.upkeep.finish_erasures()

    # Archives and backups

    @checked
    def export(
        self, file: File, names: str | Iterable[str] | None = None, *, progress: Progress | None = None
    ) -> Moved:
        """Write everyone, or some people with their attempts, to an archive, as they were at one moment."""
        return transfer.export(self._core, self.actor, file, names, progress)

    @checked
    def import_(
        self,
        file: File,
        *,
        force: bool = False,
        max_bytes: int = MAX_ARCHIVE_BYTES,
        progress: Progress | None = None,
    ) -> Moved:
        """Add an archive's people and photos, once all of it is checked. Returns how many of each were new.

        A name that the gallery has for someone else is an error, unless `force` is set. If an import is cut
        short, importing again adds the rest.
        """
        return transfer.import_(self._core, self.actor, file, force, int(max_bytes), progress)

    def backup(self, target: Location) -> Moved:
        """Copy everything, keys and logs too, to a file or an empty PostgreSQL database: itself a gallery."""
        return transfer.backup(self._core, self.actor, target)

    # The engine and the method

    @property
    def engine(self) -> Engine:
        return self._recogniser.engine

    @property
    def engine_name(self) -> str:
        return self._core.state().recipe.engine

    @property
    def method_name(self) -> str:
        return self._core.state().recipe.method

    @property
    def fell_back(self) -> bool:
        """Whether it has the embedded engine only because the best one's weights could not be had."""
        return self._core.state().fell_back

    @property
    def engine_advice(self) -> str | None:
        """For a gallery with the embedded engine, how to move to the better one."""
        if self.engine_name != EMBEDDED_ENGINE:
            return None
        by_itself = self.fell_back and not self.database.is_server
        step = (
            "start the service or enroll someone"
            if by_itself
            else f"run `sidelight rebuild --engine {BEST_ENGINE}`"
        )
        return (
            f"This gallery runs the {EMBEDDED_ENGINE} engine, which refuses more faces than {BEST_ENGINE}. "
            "To move, go online or put the weights in the folder that SIDELIGHT_MODELS names, "
            f"then {step}. Nobody enrolls again."
        )

    def leave_fallback(self) -> bool:
        """Move an SQLite gallery that fell back to the best engine, if its weights can now be had."""
        return self._core.leave_fallback()

    @checked
    def rebuild(
        self, *, engine: str | None = None, method: str | None = None, progress: Progress | None = None
    ) -> int:
        """Derive all templates again, for another engine or method if given; returns the number of photos.

        It switches all at once, for every process, and changes nothing if it fails.
        """
        recipe = self._core.state().recipe
        recogniser = Recogniser(engine or recipe.engine, method or recipe.method)
        return rebuild(self._core.store, recogniser, self.actor, progress, chosen=engine is not None)

    @property
    def _recogniser(self) -> Recogniser:
        return self._core.roster().recogniser

    @property
    def _recognition(self) -> Recognition:
        return Recognition(self._core, self.fmr, self.fpir, self._restrictions)

    @property
    def _directory(self) -> Directory:
        return Directory(self._core, self.actor)

    def _reading(self, with_flaws: bool = True) -> AbstractContextManager[Reader]:
        if with_flaws:
            self._core.judge_photos()
        return self._core.store.reading()
