"""Adds photos to people, one person or thousands."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple, TypeAlias

from sidelight.engines.batch import in_parallel
from sidelight.errors import SidelightError
from sidelight.gallery.core import OpenGallery, check_face_choice
from sidelight.gallery.intake import (
    CONSENT_NOT_STATED,
    Examined,
    Intake,
    found_in,
    nothing_usable,
    one_or_many,
)
from sidelight.gallery.recogniser import Described, FaceInput, Recogniser
from sidelight.gallery.results import EnrollReport, Skipped
from sidelight.quality.coverage import coverage
from sidelight.store.names import canonical, check_name, check_note, is_name
from sidelight.store.records import Photo
from sidelight.store.writer import Writer
from sidelight.types import FaceChoice

Images: TypeAlias = "FaceInput | Iterable[FaceInput]"

KNOWN_PHOTOS_COMPARED = 12
PHOTOS_A_COMMIT = 128
SECONDS_A_COMMIT = 1.0


class Ready(NamedTuple):
    name: str
    photos: list[Described]
    skipped: list[Skipped]


class Enrollment(OpenGallery):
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

        What cannot be used is skipped and reported, and it is an error if nothing is left. A photo of
        someone else is skipped too, unless `force` is set.
        """
        check_name(name)
        intake = self._intake(face, force, source, consent)
        ready = self._screen(intake, name, [intake.examine(name, image) for image in one_or_many(images)])
        if not ready.photos:
            raise nothing_usable(name, ready.skipped)
        return self._store_photos(intake.recogniser, [ready])[0]

    def enroll_many(
        self,
        people: Mapping[str, Images] | Iterable[tuple[str, Images]],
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
        intake = self._intake(face, force, source, consent)
        waiting: list[Ready] = []
        due = time.monotonic() + SECONDS_A_COMMIT
        pairs = people.items() if isinstance(people, Mapping) else people
        for name, examined in _examine_all(intake, pairs, on_image):
            if any(_same_name(name, earlier.name) for earlier in waiting):
                yield from self._commit(intake, waiting)  # so that these photos are checked against those
            waiting.append(self._screen(intake, name, examined))
            if sum(len(each.photos) for each in waiting) >= PHOTOS_A_COMMIT or time.monotonic() > due:
                yield from self._commit(intake, waiting)
                due = time.monotonic() + SECONDS_A_COMMIT
        yield from self._commit(intake, waiting)

    def _intake(self, face: FaceChoice | None, force: bool, source: str, consent: str | None) -> Intake:
        check_face_choice(face)
        consent = check_note(consent or "", "the consent").strip() or CONSENT_NOT_STATED
        return Intake(
            self._current_generation().recogniser, face, force, check_note(source, "the source"), consent
        )

    def _screen(self, intake: Intake, name: str, examined: Sequence[Examined]) -> Ready:
        digests = {each.described.crop.digest for each in found_in(examined)}
        with self._store.reading() as reader:
            person = reader.person(name)
            is_new = not person or bool(digests - reader.photos_of(person.id).keys())
            known = reader.spread_of_crops(person.id, KNOWN_PHOTOS_COMPARED) if person and is_new else []
        if is_new:
            examined = intake.screen(name, [crop.sample() for crop in known], examined)
        skipped = [each for each in examined if isinstance(each, Skipped)]
        return Ready(name, [each.described for each in found_in(examined)], skipped)

    def _commit(
        self, intake: Intake, waiting: list[Ready]
    ) -> list[tuple[str, EnrollReport | SidelightError]]:
        usable = [each for each in waiting if each.photos]
        reports = iter(self._store_photos(intake.recogniser, usable) if usable else ())
        results: list[tuple[str, EnrollReport | SidelightError]] = [
            (each.name, next(reports) if each.photos else nothing_usable(each.name, each.skipped))
            for each in waiting
        ]
        waiting.clear()
        return results

    def _store_photos(self, described_by: Recogniser, people: list[Ready]) -> list[EnrollReport]:
        def attempt() -> list[EnrollReport]:
            number, recogniser = self._current_generation()
            current = people
            if recogniser.recipe != described_by.recipe:  # rebuilt since the photos were examined
                current = [
                    each._replace(photos=[recogniser.describe_stored(crop) for crop, _ in each.photos])
                    for each in people
                ]
            with self._store.writing(number, recogniser.key_of) as writer:
                return [_add(writer, each) for each in current]

        return self._despite_rebuild(attempt)


def _add(writer: Writer, ready: Ready) -> EnrollReport:
    person = writer.person(ready.name)
    stored = writer.photos_of(person.id) if person else {}
    person = person or writer.add_person(ready.name)
    added: list[Photo] = []
    duplicates: list[Photo] = []
    for crop, template in ready.photos:
        if crop.digest in stored:
            duplicates.append(stored[crop.digest])
        else:
            writer.add_photo(person.id, crop, template)
            stored[crop.digest] = replace(crop.photo, person=person.name)
            added.append(stored[crop.digest])
    covered = coverage(photo.face for photo in stored.values())
    return EnrollReport(person.name, tuple(added), tuple(duplicates), tuple(ready.skipped), covered)


def _examine_all(
    intake: Intake, people: Iterable[tuple[str, Images]], on_image: Callable[[], None] | None
) -> Iterator[tuple[str, list[Examined]]]:
    """The cores share out photos rather than people, so that a few people with many photos keep them busy."""

    def tasks() -> Iterator[tuple[int, str, FaceInput | None]]:
        for number, (name, images) in enumerate(people):
            yield number, name, None  # so that a person with no images is reported too
            for image in one_or_many(images) if is_name(name) else ():
                yield number, name, image

    def examine(task: tuple[int, str, FaceInput | None]) -> tuple[tuple[int, str], Examined]:
        number, name, image = task
        return (number, name), [] if image is None else intake.examine(name, image)

    for (_, name), results in groupby(in_parallel(examine, tasks()), key=lambda result: result[0]):
        examined = []
        for _, result in islice(results, 1, None):
            examined.append(result)
            if on_image:
                on_image()
        yield name, examined


def _same_name(one: str, other: str) -> bool:
    return isinstance(one, str) and isinstance(other, str) and canonical(one) == canonical(other)
