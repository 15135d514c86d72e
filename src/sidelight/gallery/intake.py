"""Turns what someone hands in for enrollment into photos that are ready to be stored."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from sidelight.errors import (
    DifferentPersonError,
    ImageError,
    InvalidArgumentError,
    NoFaceError,
    SidelightError,
    UnusableFaceError,
)
from sidelight.gallery.recogniser import Described, FaceInput, Recogniser
from sidelight.gallery.results import Skipped
from sidelight.methods.consistency import outsiders
from sidelight.quality.coverage import widest_cover
from sidelight.store.names import check_name
from sidelight.types import FaceChoice, Sample
from sidelight.vision.decode import label_of
from sidelight.vision.video import frames, is_video

T = TypeVar("T")

VIDEO_FRAMES = 900
"""How far a video is read: 30 seconds at the usual rate."""
VIDEO_STRIDE = 3
SHORT_VIDEO_FRAMES = 60
"""Up to here every frame is looked at, since a clip this short may show each pose only once."""
CONSENT_NOT_STATED = "not stated"


class Found(NamedTuple):
    label: str
    sample: Sample
    described: Described


Examined: TypeAlias = list[Found] | Skipped
"""What one input gave: a photo's face, a video's faces, or why it gave none."""


@dataclass(frozen=True, slots=True)
class Intake:
    """The settings of one enrollment call."""

    recogniser: Recogniser
    face: FaceChoice | None
    force: bool
    source: str
    consent: str

    def examine(self, name: str, image: FaceInput) -> Examined:
        label = "the face given" if isinstance(image, Sample) else label_of(image)
        try:
            if isinstance(image, str | os.PathLike) and is_video(image):
                samples = self._frames_to_keep(image)
            else:
                samples = [self.recogniser.main_face(image, self.face)]
        except (ImageError, UnusableFaceError) as error:
            return Skipped(label, error.with_traceback(None))
        return [
            Found(label, sample, self.recogniser.describe_new(sample, name, self.source, self.consent))
            for sample in samples
        ]

    def screen(self, name: str, known: Sequence[Sample], examined: Sequence[Examined]) -> list[Examined]:
        """Skip the inputs that show someone else than the known faces, or than the other inputs."""
        new = [each.sample for each in found_in(examined)]
        if self.force or not new or len(known) + len(new) < 2:
            return list(examined)
        verdicts = iter(outsiders(self.recogniser.engine, known, new))
        others = f"the photos that {name!r} already has" if known else f"the other photos of {name!r}"

        def screened(faces: list[Found]) -> Examined:
            if kept := [each for each in faces if not next(verdicts)]:
                return kept
            reason = (
                f"{faces[0].label} seems to show someone other than {others}; use force to enroll it anyway"
            )
            return Skipped(faces[0].label, DifferentPersonError(reason))

        return [each if isinstance(each, Skipped) else screened(each) for each in examined]

    def _frames_to_keep(self, path: str | os.PathLike[str]) -> list[Sample]:
        samples = []
        with closing(frames(path)) as video:
            for number, pixels in enumerate(islice(video, VIDEO_FRAMES)):
                if number < SHORT_VIDEO_FRAMES or number % VIDEO_STRIDE == 0:
                    with suppress(UnusableFaceError):
                        samples.append(self.recogniser.main_face(pixels, self.face))
        if len(samples) > 1:
            verdicts = outsiders(self.recogniser.engine, [], samples)
            samples = [
                sample for sample, is_outsider in zip(samples, verdicts, strict=True) if not is_outsider
            ]
        if not samples:
            raise NoFaceError(f"no part of {os.fspath(path)} shows one person's face alone")
        return widest_cover(samples)


def found_in(examined: Iterable[Examined]) -> list[Found]:
    return [each for faces in examined if not isinstance(faces, Skipped) for each in faces]


def one_or_many(images: FaceInput | Iterable[T]) -> Iterable[FaceInput | T]:
    if isinstance(images, np.ndarray):
        return images if images.ndim == 4 else [images]
    is_one = isinstance(images, str | bytes | bytearray | memoryview) or hasattr(images, "read")
    return images if isinstance(images, Iterable) and not is_one else [images]  # type: ignore[list-item,return-value]


def nothing_usable(name: str, skipped: Sequence[Skipped]) -> SidelightError:
    """The error for an enrollment with no photo left, of the kind that tells the caller most."""
    try:
        check_name(name)
    except InvalidArgumentError as error:
        return error
    if not skipped:
        return InvalidArgumentError(f"no photos were given for {name!r}")
    if len(skipped) == 1:
        return skipped[0].error
    errors = [each.error for each in skipped]
    main = next((error for error in errors if isinstance(error, DifferentPersonError)), errors[0])
    reasons = "; ".join(map(str, errors[:5])) + (f"; and {len(errors) - 5} more" if len(errors) > 5 else "")
    return type(main)(f"none of the {len(errors)} photos of {name!r} can be used: {reasons}")
