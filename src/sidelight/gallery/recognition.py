"""Who is this? Verification, identification and plain scores."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sidelight.calibration.scale import identify_threshold, verify_threshold
from sidelight.engines.batch import in_parallel
from sidelight.errors import ImageError, InvalidArgumentError, NoFaceError, SeveralFacesError, SidelightError
from sidelight.gallery.core import Core, despite_rebuild
from sidelight.gallery.decisions import NOT_NEEDED, decide, one_of, with_liveness
from sidelight.gallery.directory import stored_crop
from sidelight.gallery.intake import one_or_many
from sidelight.gallery.recogniser import FaceInput, Probe, Recogniser, label_of_face, poor_photo
from sidelight.gallery.restrictions import with_restrictions
from sidelight.gallery.results import Decisions, Embedding, Identified, Ranking
from sidelight.liveness import check_frames
from sidelight.quality.advice import ADVICE, explain_no_face
from sidelight.quality.burst import best_frames
from sidelight.store.names import check_name
from sidelight.store.records import Photo
from sidelight.types import Decision, Face, FaceChoice, LivenessMode, Outcome, Sample
from sidelight.vision.decode import open_picture

MAX_BURST = 32
MAX_CANDIDATES = 1000

Burst = list[Any] | tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Recognition:
    core: Core
    fmr: float
    fpir: float
    restrictions: bool

    def verify(
        self, name: str, image: FaceInput | Burst, face: FaceChoice | None, liveness: LivenessMode
    ) -> Decision:
        check_name(name)
        roster, person = despite_rebuild(lambda: (now := self.core.roster(), now.find(name)))
        samples, refusal = main_faces(roster.recogniser, image, face, self.fmr)
        if not samples:
            return refusal
        frames, threshold = best_frames(samples), verify_threshold(self.fmr)
        scores = roster.scores_for(person, roster.recogniser.templates(frames)).tolist()
        tries = [
            (one_of(len(frames), decide(frame.face, [(person.name, score)], threshold)), frame)
            for score, frame in sorted(zip(scores, frames, strict=True), key=lambda pair: -pair[0])
        ]
        # A stranger's live frames must not vouch for one frame of a member's print.
        matching = [frame for decision, frame in tries if decision]
        return self._concluded(check_liveness(tries[0][0], matching, liveness))

    def rank(
        self, image: FaceInput | Embedding | Burst, top: int, face: FaceChoice | None, liveness: LivenessMode
    ) -> Decisions[Ranking]:
        given = [image] if isinstance(image, Sample | Embedding) else image
        if isinstance(given, list | tuple) and not all(
            isinstance(each, Sample | Embedding) for each in given
        ):
            raise InvalidArgumentError("give one image; identify_many takes several")
        source = given if isinstance(given, list | tuple) else open_picture(given)

        def attempt() -> Decisions[Ranking]:
            roster = self.core.roster()
            probes = source if isinstance(source, list | tuple) else roster.recogniser.faces(source, face)
            rankings: Decisions[Ranking] = Decisions()
            if probes:
                threshold = identify_threshold(self.fmr, self.fpir, roster.size)
                # The runner-up decides whether the best clearly leads.
                nearest = roster.nearest(
                    roster.recogniser.templates(probes), min(max(top, 2), MAX_CANDIDATES)
                )
                for probe, candidates in zip(probes, nearest, strict=True):
                    decision = decide(_face_of(probe), candidates, threshold)
                    if liveness != "off":
                        decision = check_liveness(
                            decision, [probe] if isinstance(probe, Sample) else [], liveness
                        )
                    rankings.append(Ranking(self._concluded(decision), tuple(candidates[:top])))
            return rankings

        return despite_rebuild(attempt)

    def identify(
        self, image: FaceInput, face: FaceChoice | None, liveness: LivenessMode
    ) -> Decisions[Decision]:
        return Decisions(ranking.decision for ranking in self.rank(image, 1, face, liveness))

    def identify_many(self, images: Iterable[FaceInput], face: FaceChoice | None) -> Generator[Identified]:
        def attempt(image: FaceInput) -> Decisions[Decision] | SidelightError:
            try:
                return self.identify(image, face, "off")
            except ImageError as error:
                return error.as_result()

        def remembered() -> Iterator[FaceInput]:
            for image in one_or_many(images):
                given.append(image)
                yield image

        given: deque[FaceInput] = deque()  # the work gets copies, and the caller gets their own back
        for result in in_parallel(attempt, remembered()):
            yield Identified(given.popleft(), result)

    def scores(self, image: FaceInput, face: FaceChoice | None) -> dict[str, float]:
        given = image if isinstance(image, Sample) else open_picture(image)

        def attempt() -> dict[str, float]:
            roster = self.core.roster()
            sample = roster.recogniser.main_face(given, face)
            return roster.scores_for_all(roster.recogniser.templates([sample])[0])

        return despite_rebuild(attempt)

    def compare(
        self,
        reference: FaceInput | Embedding | Photo,
        probes: FaceInput | Iterable[FaceInput | Embedding],
        face: FaceChoice | None,
    ) -> Decisions[Decision]:
        roster = self.core.roster()
        recogniser, name = roster.recogniser, None
        if isinstance(reference, Photo):
            crop = stored_crop(self.core.store, reference.id)
            if crop.photo.flaw:
                raise poor_photo("the stored photo", crop.photo.flaw)
            reference, name = crop.sample(), crop.photo.person
        elif not isinstance(reference, Embedding):
            reference = recogniser.check_reference(
                recogniser.portrait(reference, face), label_of_face(reference)
            )
        elif reference.flaw:
            raise poor_photo("the embedding's photo", reference.flaw)
        faces = [
            each if isinstance(each, Embedding) else recogniser.portrait(each, face)
            for each in one_or_many(probes)
        ]
        if not faces:
            return Decisions()
        scores = roster.scores_for_guest(
            recogniser.reference_template(reference)[None], recogniser.templates(faces)
        )
        return Decisions(
            self._concluded(decide(_face_of(probe), [(name, score)], verify_threshold(self.fmr)))
            for probe, score in zip(faces, scores.tolist(), strict=True)
        )

    def _concluded(self, decision: Decision) -> Decision:
        if decision.person:
            self.core.upkeep.note_match(decision.person)
        return with_restrictions(self.core.database, decision) if self.restrictions else decision


def main_faces(
    recogniser: Recogniser, image: FaceInput | Burst, face: FaceChoice | None, fmr: float
) -> tuple[list[Sample], Decision]:
    """The main face of each frame that has one, and the refusal to give if none has."""
    burst: Sequence[FaceInput] = image if isinstance(image, list | tuple) else [image]
    if not 1 <= len(burst) <= MAX_BURST:
        raise InvalidArgumentError(f"a burst has 1 to {MAX_BURST} frames, not {len(burst)}")
    found = [face_or_cause(recogniser.main_face, frame, face) for frame in burst]
    causes = {each for each in found if isinstance(each, Outcome)}
    if len(causes) != 1:
        causes = causes & {Outcome.SEVERAL_FACES} or {Outcome.NO_FACE}
    return [each for each in found if isinstance(each, Sample)], faceless(causes.pop(), fmr)


def face_or_cause(
    find: Callable[[FaceInput, FaceChoice | None], Sample], image: FaceInput, face: FaceChoice | None
) -> Sample | Outcome:
    if isinstance(image, Sample):
        return image
    picture = open_picture(image)
    try:
        return find(picture, face)
    except SeveralFacesError:
        return Outcome.SEVERAL_FACES
    except NoFaceError:
        return explain_no_face(picture)[0]


def check_liveness(decision: Decision, samples: Sequence[Sample], mode: LivenessMode) -> Decision:
    return with_liveness(decision, check_frames(samples, mode), mode) if decision else decision


def faceless(outcome: Outcome, fmr: float) -> Decision:
    return Decision(outcome, threshold=verify_threshold(fmr), advice=ADVICE[outcome], liveness=NOT_NEEDED)


def _face_of(probe: Probe) -> Face | None:
    return probe.face if isinstance(probe, Sample) else None
