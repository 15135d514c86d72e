"""Turns what someone hands in for enrollment into photos that are ready to be stored."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from sidelight.errors import (
    DifferentPersonError,
    ImageError,
    InvalidArgumentError,
    MixedPeopleError,
    NoFaceError,
    SidelightError,
    UnusableFaceError,
)
from sidelight.gallery.recogniser import Described, FaceInput, Recogniser, label_of_face, poor_photo
from sidelight.gallery.results import Skipped
from sidelight.methods.consistency import Verdict, is_unclear_who, judge
from sidelight.quality.coverage import widest_cover
from sidelight.quality.reference import flaw_of
from sidelight.store.records import Recipe
from sidelight.types import FaceChoice, Sample
from sidelight.vision.video import frames, is_video

T = TypeVar("T")

VIDEO_FRAMES = 900
"""How far a video is read: 30 seconds at the usual rate."""
VIDEO_STRIDE = 3
SHORT_VIDEO_FRAMES = 60
"""Up to here every frame is looked at, since a clip this short may show each pose only once."""
CONSENT_NOT_STATED = "not stated"
_NAMED_IN_A_MESSAGE = 5


class Found(NamedTuple):
    """A usable face. A video gives several, with one label and position."""

    label: str
    position: int
    sample: Sample
    described: Described


Examined: TypeAlias = list[Found] | Skipped


@dataclass(slots=True)
class Applicant:
    """One person's inputs, on their way through the checks."""

    name: str
    found: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    refusal: SidelightError | None = None
    """Why nothing may be stored, whatever was found."""
    revision: int = 0
    """Of the gallery that the faces were last checked against."""
    recipe: Recipe | None = None
    """Of the templates, if a rebuild has overtaken the intake's."""

    def take(self, examined: Examined) -> None:
        if isinstance(examined, Skipped):
            self.skipped.append(examined)
        else:
            self.found += examined

    def skip(self, face: Found, error: SidelightError) -> None:
        """Drop the whole input that this face came from."""
        if any(each.position == face.position for each in self.found):
            self.found = [each for each in self.found if each.position != face.position]
            self.skipped.append(Skipped(face.label, error, face.position))
            self.skipped.sort(key=lambda each: each.position)

    def refuse(self, error: SidelightError) -> None:
        self.found, self.refusal = [], error

    def failure(self) -> SidelightError:
        """The error for an enrollment with no photo left, of the kind that tells the caller most."""
        errors = [each.error for each in self.skipped]
        if not (self.refusal or errors):
            return InvalidArgumentError(f"no photos were given for {self.name!r}")
        doubts = (error for error in errors if isinstance(error, DifferentPersonError))
        failure = copy.copy(self.refusal or next(doubts, errors[0]))
        if not self.refusal and len(errors) > 1:
            failure.args = (
                f"none of the {len(errors)} photos of {self.name!r} can be used: {listed(errors, '; ')}",
            )
        failure.skipped = tuple(self.skipped)
        return failure


@dataclass(frozen=True, slots=True)
class Intake:
    """The settings of one enrollment call."""

    recogniser: Recogniser
    face: FaceChoice | None
    force: bool
    source: str
    consent: str

    def examine(self, name: str, position: int, image: FaceInput) -> Examined:
        recogniser, label = self.recogniser, label_of_face(image)
        try:
            if isinstance(image, str | os.PathLike) and is_video(image):
                samples = self._frames_to_keep(image, label)
            else:
                samples = [recogniser.check_reference(recogniser.main_face(image, self.face), label)]
        except (ImageError, UnusableFaceError) as error:
            return Skipped(label, error.with_traceback(None), position)
        return [
            Found(label, position, sample, recogniser.describe_new(sample, name, self.source, self.consent))
            for sample in samples
        ]

    def _frames_to_keep(self, path: str | os.PathLike[str], label: str) -> list[Sample]:
        engine, samples, flaw = self.recogniser.engine, [], None
        with closing(frames(path)) as video:
            for number, pixels in enumerate(islice(video, VIDEO_FRAMES)):
                if number < SHORT_VIDEO_FRAMES or number % VIDEO_STRIDE == 0:
                    with suppress(UnusableFaceError):
                        sample = engine.find_main(pixels, self.face)
                        if not (flaw := flaw_of(engine, sample)):
                            samples.append(sample)
        if not samples:
            raise (
                poor_photo(label, flaw)
                if flaw
                else NoFaceError(f"no part of {label} shows one person's face alone")
            )
        verdicts = judge(engine, [], samples)
        if not self.force and is_unclear_who(verdicts.count(Verdict.SAME), verdicts.count(Verdict.OTHER)):
            raise MixedPeopleError(f"{label} shows more than one person; film the person alone")
        return widest_cover(
            [each for each, verdict in zip(samples, verdicts, strict=True) if verdict is Verdict.SAME]
        )


def one_or_many(images: FaceInput | Iterable[T]) -> Iterable[FaceInput | T]:
    if isinstance(images, np.ndarray):
        return images if images.ndim == 4 else [images]
    is_one = isinstance(images, str | bytes | bytearray | memoryview) or hasattr(images, "read")
    return images if isinstance(images, Iterable) and not is_one else [images]  # type: ignore[list-item,return-value]


def listed(items: Sequence[object], separator: str = ", ") -> str:
    rest = len(items) - _NAMED_IN_A_MESSAGE
    return separator.join(
        [*map(str, items[:_NAMED_IN_A_MESSAGE]), *([f"and {rest} more"] if rest > 0 else [])]
    )
