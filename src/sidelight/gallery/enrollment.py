"""Adds photos to people, one person or thousands."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

from sidelight.engines.batch import in_parallel
from sidelight.errors import InvalidArgumentError, SidelightError
from sidelight.gallery.core import Core, despite_rebuild
from sidelight.gallery.directory import coverage_of
from sidelight.gallery.intake import CONSENT_NOT_STATED, Applicant, Examined, Intake, one_or_many
from sidelight.gallery.recogniser import FaceInput
from sidelight.gallery.results import EnrollReport
from sidelight.gallery.roster import Roster
from sidelight.gallery.screening import (
    Newcomers,
    refuse_duplicates,
    refuse_similar_name,
    refuse_strangers,
    rivals_of,
)
from sidelight.store.names import check_name, check_note, is_name
from sidelight.store.records import Actor, PersonRow, Photo
from sidelight.store.writer import Writer
from sidelight.types import FaceChoice

Images: TypeAlias = "FaceInput | Iterable[FaceInput]"
People: TypeAlias = "Mapping[str, Images] | Iterable[tuple[str, Images]]"
Result: TypeAlias = EnrollReport | SidelightError

PHOTOS_A_COMMIT = 128
SECONDS_A_COMMIT = 1.0


class Enrollment:
    """One call. Faces are checked before the gallery is locked, then against what has changed since."""

    def __init__(
        self, core: Core, actor: Actor, face: FaceChoice | None, force: bool, source: str, consent: str | None
    ) -> None:
        notes = (
            check_note(source, "the source"),
            check_note(consent or "", "the consent").strip() or CONSENT_NOT_STATED,
        )
        core.leave_fallback()
        self._core = core
        self._actor = actor
        self._intake = Intake(core.generation().recogniser, face, force, *notes)

    def one(self, name: str, images: Images) -> EnrollReport:
        applicant = Applicant(check_name(name))
        for position, image in enumerate(one_or_many(images)):
            applicant.take(self._intake.examine(name, position, image))
        (result,) = self._commit([self._screened(applicant)])
        if isinstance(result, SidelightError):
            raise result
        return result

    def many(self, people: People, on_image: Callable[[], None] | None) -> Iterator[tuple[str, Result]]:
        def commit() -> list[tuple[str, Result]]:
            results = (
                each.as_result() if isinstance(each, SidelightError) else each
                for each in self._commit(waiting)
            )
            return list(zip((each.name for each in waiting), results, strict=True))

        waiting: list[Applicant] = []
        due = time.monotonic() + SECONDS_A_COMMIT
        for applicant in _examine_all(self._intake, people, on_image):
            waiting.append(self._screened(applicant))
            if sum(len(each.found) for each in waiting) >= PHOTOS_A_COMMIT or time.monotonic() > due:
                yield from commit()
                waiting, due = [], time.monotonic() + SECONDS_A_COMMIT
        yield from commit()

    def _screened(self, applicant: Applicant) -> Applicant:
        def attempt() -> None:
            roster = self._roster_for([applicant])
            applicant.revision = roster.state.revision
            rivals = rivals_of(applicant, roster)
            with self._core.store.reading(roster.state.generation) as reader:
                person = reader.person(applicant.name)
                refuse_similar_name(applicant, person, reader, force=False)
                refuse_duplicates(applicant, person, reader, roster, rivals)
                refuse_strangers(applicant, person, reader, roster.recogniser.engine)

        try:
            check_name(applicant.name)
        except InvalidArgumentError as error:
            applicant.refuse(error)
        if applicant.found and not self._intake.force:
            despite_rebuild(attempt)
        return applicant

    def _commit(self, applicants: list[Applicant]) -> list[Result]:
        def attempt() -> list[Result]:
            roster = self._roster_for(applicants)
            number, key_of = roster.state.generation, roster.recogniser.key_of
            with self._core.store.writing(self._actor, number, key_of) as writer:
                newcomers = None if self._intake.force else Newcomers(roster, writer, min(revisions))
                return [
                    _store(writer, each, newcomers) if each.found else each.failure() for each in applicants
                ]

        revisions = [each.revision for each in applicants if each.found]
        return despite_rebuild(attempt) if revisions else [each.failure() for each in applicants]

    def _roster_for(self, applicants: list[Applicant]) -> Roster:
        """The current roster. If the gallery was rebuilt since the faces were examined, they follow it."""
        roster = self._core.roster()
        for applicant in applicants:
            if (applicant.recipe or self._intake.recogniser.recipe) != roster.state.recipe:
                describe = roster.recogniser.describe_stored
                applicant.found = [
                    each._replace(described=describe(each.described.crop)) for each in applicant.found
                ]
                applicant.recipe = roster.state.recipe
        return roster


def _store(writer: Writer, applicant: Applicant, newcomers: Newcomers | None) -> Result:
    """With no `newcomers` to check against, the photos are forced in."""
    person = writer.person(applicant.name)
    refuse_similar_name(applicant, person, writer, force=newcomers is None)
    if newcomers:
        newcomers.screen(applicant, person)
    if not applicant.found:
        return applicant.failure()
    person = person or writer.add_person(applicant.name)
    if newcomers:
        newcomers.note(person.id)
    return _add(writer, person, applicant)


def _add(writer: Writer, person: PersonRow, applicant: Applicant) -> EnrollReport:
    stored = writer.photos_of(person.id)
    added: list[Photo] = []
    duplicates: list[Photo] = []
    for crop, template in (each.described for each in applicant.found):
        if crop.digest in stored:
            duplicates.append(stored[crop.digest])
        else:
            writer.add_photo(person.id, crop, template)
            stored[crop.digest] = replace(crop.photo, person=person.name)
            added.append(stored[crop.digest])
    if added:
        writer.log("enrolled", person.id, len(added))
    return EnrollReport(
        person.name, tuple(added), tuple(duplicates), tuple(applicant.skipped), coverage_of(stored.values())
    )


def _examine_all(intake: Intake, people: People, on_image: Callable[[], None] | None) -> Iterator[Applicant]:
    """The cores share out photos rather than people, so that a few people with many photos keep them busy."""

    def tasks() -> Iterator[tuple[int, str, int | None, FaceInput]]:
        for number, pair in enumerate(people.items() if isinstance(people, Mapping) else people):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InvalidArgumentError("each of the people must be a pair of a name and images")
            name, images = pair
            yield number, name, None, b""  # so that a person with no images is reported too
            for position, image in enumerate(one_or_many(images) if is_name(name) else ()):
                yield number, name, position, image

    def examine(task: tuple[int, str, int | None, FaceInput]) -> tuple[int, str, Examined]:
        number, name, position, image = task
        return number, name, [] if position is None else intake.examine(name, position, image)

    for _, group in groupby(in_parallel(examine, tasks()), key=lambda result: result[0]):
        results = iter(group)
        applicant = Applicant(next(results)[1])
        for *_, examined in results:
            applicant.take(examined)
            if on_image:
                on_image()
        yield applicant
