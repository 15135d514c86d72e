"""Decodes each photo once, and keeps only what scoring and the report need."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from tempfile import TemporaryFile
from typing import IO, Self

import cv2
import numpy as np

from sidelight.engines import Engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import ImageError, SeveralFacesError, UnusableFaceError
from sidelight.evaluation.datasets import LabelledPhoto, by_person
from sidelight.evaluation.protocols import Protocol
from sidelight.methods.base import Method
from sidelight.methods.consistency import Verdict, is_unclear_who, judge
from sidelight.quality.reference import flaw_of
from sidelight.store.records import crop_digest
from sidelight.types import Face, FaceChoice, Floats, Pixels, Sample
from sidelight.vision.align import aligned, resized
from sidelight.vision.decode import open_picture

THUMBNAIL_SIZE = 128


class Cause(StrEnum):
    UNREADABLE = "unreadable"
    NO_FACE = "no face"
    SEVERAL_FACES = "several faces"
    POOR = "poor reference"
    SOMEONE_ELSE = "someone else"
    MIXED = "mixed people"


@dataclass(frozen=True, slots=True)
class Refusal:
    cause: Cause
    message: str


@dataclass(frozen=True, slots=True)
class Extracted:
    """What one photo gave: a sample and its template under each method, or a refusal."""

    found: Sample | Refusal
    templates: Mapping[str, Floats] = field(default_factory=dict)
    thumbnail: bytes | None = None


class Extraction:
    """Templates and thumbnails wait in a nameless temporary file, so memory does not grow with them."""

    def __init__(self) -> None:
        self.faces: dict[LabelledPhoto, Face] = {}
        self.digests: dict[LabelledPhoto, bytes] = {}
        """Equal for copies of one photo."""
        self.refusals: dict[LabelledPhoto, Refusal] = {}
        self.skipped: dict[tuple[LabelledPhoto, ...], dict[LabelledPhoto, Refusal]] = {}
        """For each set of references, those that enrollment would skip."""
        self._file: IO[bytes] = TemporaryFile()  # noqa: SIM115 - closed by __exit__
        self._templates: dict[str, dict[LabelledPhoto, tuple[int, int]]] = {}
        self._thumbnails: dict[LabelledPhoto, tuple[int, int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, photo: LabelledPhoto, extracted: Extracted) -> None:
        if isinstance(extracted.found, Refusal):
            self.refusals[photo] = extracted.found
        else:
            self.faces[photo] = extracted.found.face
            self.digests[photo] = crop_digest(extracted.found.crop)
        for method, template in extracted.templates.items():
            self._templates.setdefault(method, {})[photo] = self._write(template.astype(np.float32).tobytes())
        if extracted.thumbnail:
            self._thumbnails[photo] = self._write(extracted.thumbnail)

    def enrolled(self, references: tuple[LabelledPhoto, ...]) -> list[LabelledPhoto]:
        """Those of a person's references that a gallery would keep."""
        skipped = self.skipped.get(references, ())
        distinct: dict[bytes, LabelledPhoto] = {}
        for photo in references:
            if photo in self.faces and photo not in skipped:
                distinct.setdefault(self.digests[photo], photo)
        return list(distinct.values())

    def templates(self, method: str, photos: Sequence[LabelledPhoto]) -> Floats:
        return np.stack([np.frombuffer(self._read(*self._templates[method][p]), np.float32) for p in photos])

    def thumbnail(self, photo: LabelledPhoto) -> bytes | None:
        return self._read(*self._thumbnails[photo]) if photo in self._thumbnails else None

    def _write(self, content: bytes) -> tuple[int, int]:
        return self._file.seek(0, os.SEEK_END), self._file.write(content)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


@dataclass(frozen=True, slots=True)
class Extractor:
    """Takes a photo through the same steps as a gallery does."""

    engine: Engine
    methods: Mapping[str, Method]
    face: FaceChoice | None
    thumbnails: bool

    def read(self, photo: LabelledPhoto, *, reference: bool = False) -> Extracted:
        try:
            picture = open_picture(photo.path)
            sample = self.engine.find_main(picture, self.face)
        except ImageError as error:
            return Extracted(Refusal(Cause.UNREADABLE, str(error)))
        except UnusableFaceError as error:
            cause = Cause.SEVERAL_FACES if isinstance(error, SeveralFacesError) else Cause.NO_FACE
            return Extracted(Refusal(cause, str(error)), thumbnail=self._thumbnail(picture.pixels(0)))
        templates = {
            name: method.extract([sample], references=reference)[0] for name, method in self.methods.items()
        }
        return Extracted(sample, templates, self._thumbnail(aligned(sample, THUMBNAIL_SIZE, zoom=0.9)))

    def _thumbnail(self, pixels: Pixels) -> bytes | None:
        if not self.thumbnails:
            return None
        small = cv2.cvtColor(resized(pixels, THUMBNAIL_SIZE / max(pixels.shape[:2])), cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def extract(
    protocols: Sequence[Protocol],
    extractor: Extractor,
    into: Extraction,
    progress: Callable[[int, int], None],
) -> None:
    """Photos go person by person, so that only one person's reference crops are ever in memory."""
    people = by_person(dict.fromkeys(photo for protocol in protocols for photo in protocol.photos))
    enrollments: dict[str, set[tuple[LabelledPhoto, ...]]] = {person: set() for person in people}
    for trial in (trial for protocol in protocols for trial in protocol.trials):
        for person, references in trial.references.items():
            enrollments[person].add(references)

    photos = [photo for own in people.values() for photo in own]
    enrolled = {photo for own in enrollments.values() for references in own for photo in references}
    results = enumerate(in_parallel(lambda p: extractor.read(p, reference=p in enrolled), photos), start=1)
    for person, own in people.items():
        samples = {}
        for photo, (done, extracted) in zip(own, results, strict=False):
            into.add(photo, extracted)
            if photo in enrolled and isinstance(extracted.found, Sample):
                samples[photo] = extracted.found
            progress(done, len(photos))
        for references in enrollments[person]:
            usable = {photo: samples[photo] for photo in references if photo in samples}
            into.skipped[references] = _skipped(extractor.engine, usable)


def _skipped(engine: Engine, references: Mapping[LabelledPhoto, Sample]) -> dict[LabelledPhoto, Refusal]:
    skipped = {
        photo: Refusal(Cause.POOR, f"{photo.path} cannot be a reference: {flaw}")
        for photo, sample in references.items()
        if (flaw := flaw_of(engine, sample))
    }
    fit = {photo: sample for photo, sample in references.items() if photo not in skipped}
    verdicts = judge(engine, [], list(fit.values()))
    unclear = is_unclear_who(
        verdicts.count(Verdict.SAME),
        verdicts.count(Verdict.OTHER),
        first_is_other=verdicts[:1] == [Verdict.OTHER],
    )
    for photo, verdict in zip(fit, verdicts, strict=True):
        if verdict is not Verdict.SAME:
            skipped[photo] = Refusal(
                Cause.SOMEONE_ELSE, f"{photo.path} does not look like its fellow references"
            )
        elif unclear:
            skipped[photo] = Refusal(Cause.MIXED, f"{photo.path} is among references of more than one person")
    return skipped
