"""Keeps one face to one name, and one name to one face. `force` skips all of it."""

from typing import NamedTuple

import numpy as np

from sidelight.calibration.scale import identify_threshold
from sidelight.engines import Engine
from sidelight.errors import DifferentPersonError, DuplicateFaceError, InvalidArgumentError, MixedPeopleError
from sidelight.gallery.decisions import reaches
from sidelight.gallery.directory import check_new_name
from sidelight.gallery.intake import Applicant, Found, listed
from sidelight.gallery.results import Candidate
from sidelight.gallery.roster import Roster
from sidelight.methods.consistency import Verdict, is_unclear_who, judge
from sidelight.store.reader import Reader
from sidelight.store.records import PersonRow, Reference
from sidelight.store.writer import batches
from sidelight.types import Floats, Sample

KNOWN_PHOTOS_COMPARED = 12
DUPLICATE_FMR = 1e-4
WRONG_REFUSALS = 1e-3
"""How often a new person may be taken for someone enrolled, whatever the gallery's size and own rates."""
_NEWCOMERS_SCORED = 4


class Rivals(NamedTuple):
    """The enrolled people who look most like an applicant's faces."""

    nearest: dict[Sample, list[Candidate]]
    searched: int
    """How many people were searched."""


class Newcomers:
    """Under the gallery's lock: the people who were enrolled or changed since a revision."""

    def __init__(self, roster: Roster, reader: Reader, revision: int) -> None:
        self._roster = roster
        self._reader = reader
        self._unread = reader.changed_since(revision)
        self._people: dict[int, tuple[Reference, Floats | None]] = {}

    def note(self, person_id: int) -> None:
        self._unread.append(person_id)

    def screen(self, applicant: Applicant, person: PersonRow | None) -> None:
        """Repeat the checks that these people could change."""
        recogniser = self._roster.recogniser
        for some in batches(self._unread):
            for each in self._reader.references(some):
                self._people[each.id] = each, recogniser.key_of(each.templates) if recogniser.key_of else None
        self._unread = []
        if self._people and (key_of := recogniser.key_of):
            people, keys = zip(*self._people.values(), strict=True)
            nearest, matrix = {}, np.stack(keys)
            for face in applicant.found:
                template = face.described.template
                shortlist = np.argsort(matrix @ key_of(template[None]))[-_NEWCOMERS_SCORED:]
                nearest[face.sample] = self._roster.nearest_among(
                    [people[at] for at in shortlist], template, 2
                )
            rivals = Rivals(nearest, self._roster.size + len(people))
            refuse_duplicates(applicant, person, self._reader, self._roster, rivals)
        if person and person.id in self._people:
            refuse_strangers(applicant, person, self._reader, recogniser.engine)


def rivals_of(applicant: Applicant, roster: Roster) -> Rivals:
    """The papers' methods give none, since they must be trained anew to score anyone."""
    if not (applicant.found and roster.recogniser.key_of):
        return Rivals({}, 0)
    nearest = roster.nearest(np.stack([each.described.template for each in applicant.found]), 2)
    return Rivals(dict(zip((each.sample for each in applicant.found), nearest, strict=True)), roster.size)


def refuse_similar_name(
    applicant: Applicant, person: PersonRow | None, reader: Reader, *, force: bool
) -> None:
    try:
        if person is None:
            check_new_name(reader, applicant.name, force=force)
    except InvalidArgumentError as error:
        applicant.refuse(error)


def refuse_duplicates(
    applicant: Applicant, person: PersonRow | None, reader: Reader, roster: Roster, rivals: Rivals
) -> None:
    """Skip the faces that are someone else's. For a person with no photos yet, store nothing."""
    faces = _unstored(applicant, person, reader)
    threshold = identify_threshold(DUPLICATE_FMR, WRONG_REFUSALS, rivals.searched * len(faces))
    own = reader.references([person.id]) if person else []
    for face in faces:
        others = (
            each for each in rivals.nearest.get(face.sample, ()) if not person or each.person != person.name
        )
        other = next(others, None)
        if other is None or not reaches(other.score, threshold):
            continue
        # Of twins who are both enrolled, each may add the photos that look more like them.
        if own and roster.scores_for_guest(own[0].templates, face.described.template[None])[0] > other.score:
            continue
        error = DuplicateFaceError(
            f"{face.label} shows a face that is already enrolled as {other.person!r}. If they are one "
            f"person, merge them: add the photos to {other.person!r}; for twins, use force",
            other.person,
        )
        applicant.skip(face, error)
        if not own and not applicant.refusal:
            applicant.refusal = error
    if applicant.refusal:
        applicant.found = []


def refuse_strangers(applicant: Applicant, person: PersonRow | None, reader: Reader, engine: Engine) -> None:
    """Skip photos of someone else. For a new person, store nothing unless it is clear who is meant."""
    if not _unstored(applicant, person, reader):
        return
    known = (
        [crop.sample() for crop in reader.spread_of_crops(person.id, KNOWN_PHOTOS_COMPARED)] if person else []
    )
    faces = applicant.found
    verdicts = list(zip(faces, judge(engine, known, [each.sample for each in faces]), strict=True))
    kept = {face.position for face, verdict in verdicts if verdict is Verdict.SAME}
    others = [face for face, verdict in verdicts if verdict is Verdict.OTHER and face.position not in kept]
    strays = {face.position for face in others}
    whose = (
        f"the photos that {applicant.name!r} already has"
        if known
        else f"the other photos of {applicant.name!r}"
    )
    for face, _ in verdicts:
        if face.position in strays:
            doubt = f"seems to show someone other than {whose}"
        elif face.position not in kept:
            doubt = f"is too unlike {whose} to be sure that it is the same person. Add a view in between"
        else:
            continue
        applicant.skip(face, DifferentPersonError(f"{face.label} {doubt}; use force to enroll it anyway"))
    applicant.found = [face for face, verdict in verdicts if verdict is Verdict.SAME]
    if not known and is_unclear_who(len(kept), len(strays), first_is_other=faces[0].position in strays):
        applicant.refuse(_mixed_people(applicant.name, [applicant.found, *_by_person(engine, others)]))


def _unstored(applicant: Applicant, person: PersonRow | None, reader: Reader) -> list[Found]:
    stored = reader.photos_of(person.id) if person and applicant.found else {}
    return [each for each in applicant.found if each.described.crop.digest not in stored]


def _by_person(engine: Engine, faces: list[Found]) -> list[list[Found]]:
    groups = []
    while faces:
        same = [each is Verdict.SAME for each in judge(engine, [], [face.sample for face in faces])]
        groups.append([face for face, is_same in zip(faces, same, strict=True) if is_same])
        faces = [face for face, is_same in zip(faces, same, strict=True) if not is_same]
    return groups


def _mixed_people(name: str, groups: list[list[Found]]) -> MixedPeopleError:
    inputs = sorted(sorted({(face.position, face.label) for face in group}) for group in groups)
    is_vague = len({label for group in inputs for _, label in group}) < sum(map(len, inputs))
    shown = [listed([f"photo {at + 1}" if is_vague else label for at, label in group]) for group in inputs]
    return MixedPeopleError(
        f"nothing was stored, because the photos for {name!r} disagree: one person is in "
        f"{listed(shown, ', and another in ')}. Give only the right ones; if they all are, use force",
        tuple(tuple(label for _, label in group) for group in inputs),
    )
