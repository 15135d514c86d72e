"""Who is this? Verification, identification and plain scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sidelight.calibration.scale import best_of, identify_threshold, verify_threshold
from sidelight.engines.batch import in_parallel
from sidelight.errors import ImageError, InvalidArgumentError, NoFaceError, SeveralFacesError, SidelightError
from sidelight.gallery.core import OpenGallery, check_face_choice
from sidelight.gallery.directory import stored_crop
from sidelight.gallery.intake import one_or_many
from sidelight.gallery.recogniser import FaceInput, Probe, Recogniser
from sidelight.gallery.results import Embedding, Ranking
from sidelight.quality.advice import ADVICE, explain_refusal
from sidelight.quality.burst import best_frames
from sidelight.store.names import check_name
from sidelight.store.records import Photo
from sidelight.types import Decision, FaceChoice, Outcome, Sample
from sidelight.vision.decode import open_picture

MAX_BURST = 32
MAX_CANDIDATES = 1000


class Recognition(OpenGallery):
    def warm_up(self) -> None:
        """Load now what the first decision would otherwise wait for."""
        self._despite_rebuild(self._current_roster).warm_up()

    def detect(self, image: FaceInput, *, face: FaceChoice | None = None) -> list[Sample]:
        """Every face, largest first, or the chosen one. Any call that takes an image takes these too."""
        check_face_choice(face)
        return self._despite_rebuild(self._current_roster).recogniser.faces(image, face)

    def verify(
        self, name: str, image: FaceInput | list[Any] | tuple[Any, ...], *, face: FaceChoice | None = None
    ) -> Decision:
        """Is this that person? A list or tuple of up to 32 images is a burst, whose good frames count."""
        check_name(name)
        check_face_choice(face)
        burst: Sequence[FaceInput] = image if isinstance(image, list | tuple) else [image]
        if not 1 <= len(burst) <= MAX_BURST:
            raise InvalidArgumentError(f"a burst has 1 to {MAX_BURST} frames, not {len(burst)}")
        threshold = verify_threshold(self.fmr)
        roster, person = self._despite_rebuild(lambda: (now := self._current_roster(), now.find(name)))
        samples, failure = _main_faces(roster.recogniser, burst, face)
        if not samples:
            return Decision(failure, threshold=threshold, advice=ADVICE[failure])
        frames = best_frames(samples) if len(samples) > 1 else samples
        scores = roster.scores_for(person, roster.recogniser.templates(frames))
        best = int(scores.argmax())
        return _decide(frames[best], (person.name, best_of(float(scores[best]), len(frames))), threshold)

    def identify(self, image: FaceInput, *, face: FaceChoice | None = None) -> list[Decision]:
        """A decision for each face, largest first. A stranger's names nobody."""
        return [ranking.decision for ranking in self.rank(image, top=1, face=face)]

    def identify_many(
        self, images: Iterable[FaceInput], *, face: FaceChoice | None = None
    ) -> Iterator[tuple[FaceInput, list[Decision] | SidelightError]]:
        """`identify` on every core: each image, in order, with its decisions or its own error."""

        def attempt(image: FaceInput) -> tuple[FaceInput, list[Decision] | SidelightError]:
            try:
                return image, self.identify(image, face=face)
            except ImageError as error:
                return image, error

        check_face_choice(face)
        return in_parallel(attempt, one_or_many(images))

    def rank(
        self, image: FaceInput | list[Any] | tuple[Any, ...], *, top: int = 5, face: FaceChoice | None = None
    ) -> list[Ranking]:
        """`identify`, with the nearest people for each face of an image, or for each sample or embedding."""
        check_face_choice(face)
        if top < 1:
            raise InvalidArgumentError(f"top must be 1 or more, not {top}")
        if isinstance(image, list | tuple) and not all(
            isinstance(each, Sample | Embedding) for each in image
        ):
            raise InvalidArgumentError("give one image; identify_many takes several")
        given = image if isinstance(image, list | tuple | Sample) else open_picture(image)

        def attempt() -> list[Ranking]:
            roster = self._current_roster()
            probes = given if isinstance(given, list | tuple) else roster.recogniser.faces(given, face)
            if not probes:
                return []
            threshold = identify_threshold(self.fmr, self.fpir, roster.size)
            nearest = roster.nearest(roster.recogniser.templates(probes), min(top, MAX_CANDIDATES))
            return [
                Ranking(_decide(probe, best[0] if best else None, threshold), tuple(best))
                for probe, best in zip(probes, nearest, strict=True)
            ]

        return self._despite_rebuild(attempt)

    def scores(self, image: FaceInput, *, face: FaceChoice | None = None) -> dict[str, float]:
        """The main face's score for every person who has photos."""
        check_face_choice(face)
        given = image if isinstance(image, Sample) else open_picture(image)

        def attempt() -> dict[str, float]:
            roster = self._current_roster()
            sample = roster.recogniser.main_face(given, face)
            return roster.scores_for_all(roster.recogniser.templates([sample])[0])

        return self._despite_rebuild(attempt)

    def compare(
        self, reference: FaceInput | Embedding | Photo, probes: FaceInput | Iterable[FaceInput | Embedding]
    ) -> list[Decision]:
        """Is each probe the same person as this one face? The bar is that of `verify`."""
        roster = self._despite_rebuild(self._current_roster)
        recogniser, name = roster.recogniser, None
        if isinstance(reference, Photo):
            crop = stored_crop(self._store, reference.id)
            reference, name = crop.sample(), crop.photo.person
        known, *faces = (
            each if isinstance(each, Embedding) else recogniser.main_face(each, None)
            for each in (reference, *one_or_many(probes))
        )
        if not faces:
            return []
        scores = roster.scores_for_guest(recogniser.templates([known]), recogniser.templates(faces))
        threshold = verify_threshold(self.fmr)
        return [
            _decide(probe, (name, score), threshold)
            for probe, score in zip(faces, scores.tolist(), strict=True)
        ]

    def embedding(self, image: FaceInput, *, face: FaceChoice | None = None) -> Embedding:
        """The main face as 128 numbers, which mean something only to galleries with the same engine."""
        check_face_choice(face)
        recogniser = self._despite_rebuild(self._current_roster).recogniser
        return recogniser.embedding(recogniser.main_face(image, face))


def _main_faces(
    recogniser: Recogniser, frames: Sequence[FaceInput], face: FaceChoice | None
) -> tuple[list[Sample], Outcome]:
    """The frames' faces, and the outcome if there are none."""
    samples, failure = [], Outcome.NO_FACE
    for frame in frames:
        try:
            samples.append(recogniser.main_face(frame, face))
        except SeveralFacesError:
            failure = Outcome.SEVERAL_FACES
        except NoFaceError:
            continue
    return samples, failure


def _decide(probe: Probe, nearest: tuple[str | None, float] | None, threshold: float) -> Decision:
    """The only place where a face is accepted."""
    person, score = nearest or (None, None)
    face = probe.face if isinstance(probe, Sample) else None
    if score is not None and score >= threshold:
        return Decision(Outcome.MATCH, person, score, face, threshold)
    outcome, advice = explain_refusal(face) if face else (Outcome.NO_MATCH, None)
    return Decision(outcome, None, score, face, threshold, advice)
