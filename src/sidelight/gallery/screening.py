"""Keeps one face to one name, and one name to one face. `force` skips all of it."""

from collections.abc import Callable, Iterable

import numpy as np

from sidelight.calibration.scale import identify_threshold
from sidelight.engines import Engine
from sidelight.errors import DifferentPersonError, DuplicateFaceError, MixedPeopleError
from sidelight.gallery.decisions import reaches
from sidelight.gallery.intake import CLEAR_MAJORITY, Applicant, Found, listed
from sidelight.gallery.results import Candidate
from sidelight.gallery.roster import Roster
from sidelight.methods.consistency import Verdict, judge
from sidelight.store.reader import Reader
from sidelight.store.records import PersonRow, Reference
from sidelight.store.writer import batches
from sidelight.types import Floats

KNOWN_PHOTOS_COMPARED = 12
DUPLICATE_FMR = 1e-4
WRONG_REFUSALS = 1e-3
"""How often a new person may be taken for someone enrolled, whatever the gallery's size and own rates."""
_NEWCOMERS_SCORED = 4

Nearest = Callable[[Floats, int], list[list[Candidate]]]


class Newcomers:
    """The people who were enrolled or changed after some faces were checked against the roster."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.changed: set[int] = set()
        self._people: dict[int, tuple[Reference, Floats]] = {}

    def add(self, reader: Reader, person_ids: Iterable[int]) -> None:
        for some in batches(person_ids):
            self.changed.update(some)
            if key_of := self._roster.recogniser.key_of:
                self._people.update(
                    {each.id: (each, key_of(each.templates)) for each in reader.references(some)}
                )

    def nearest(self, probes: Floats, top: int) -> list[list[Candidate]]:
        key_of = self._roster.recogniser.key_of
        if not (key_of and self._people):
            return [[] for _ in probes]
        people, keys = zip(*self._people.values(), strict=True)
        closeness = np.stack([key_of(probe[None]) for probe in probes]) @ np.stack(keys).T
        return [
            self._roster.nearest_among(
                [people[each] for each in np.argsort(-row)[:_NEWCOMERS_SCORED]], probe, top
            )
            for probe, row in zip(probes, closeness, strict=True)
        ]


def refuse_duplicates(
    applicant: Applicant,
    person: PersonRow | None,
    reader: Reader,
    roster: Roster,
    nearest: Nearest,
    size: int,
) -> None:
    """A face that is someone else's is skipped, and for a person with no photos yet nothing is stored.

    The papers' methods are left out, since they must be trained anew to score anyone.
    """
    faces = _unstored(applicant, person, reader)
    if not (faces and roster.recogniser.key_of):
        return
    templates = np.stack([each.described.template for each in faces])
    own = reader.references([person.id]) if person else []
    own_scores = roster.scores_for_guest(own[0].templates, templates) if own else np.zeros(len(faces))
    threshold = identify_threshold(DUPLICATE_FMR, WRONG_REFUSALS, size * len(faces))
    for face, candidates, own_score in zip(faces, nearest(templates, 2), own_scores, strict=True):
        other = next((each for each in candidates if not person or each.person != person.name), None)
        if other and reaches(other.score, threshold) and other.score >= own_score:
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
    # Whoever was given first may be the one who is meant, however many photos of another follow.
    if strays and not known and (len(kept) < CLEAR_MAJORITY * len(strays) or faces[0].position in strays):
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
