"""What an archive's JSON files may hold."""

from datetime import UTC, date, datetime
from typing import Annotated, Final, Literal, Self

import numpy as np
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from sidelight.store.names import check_name, check_note
from sidelight.store.records import Crop, Photo, face_from_json, face_to_json
from sidelight.vision.align import CROP_SIZE

KIND: Final = "sidelight archive"
VERSION = 1

_LEAST_SPREAD = 4
"""Pixels. Landmarks that fall together cannot be aligned."""


def _spread_out(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    if np.std(points, axis=0).max() < _LEAST_SPREAD:
        raise ValueError("the landmarks fall together")
    return points


Note = Annotated[str, AfterValidator(lambda text: check_note(text, "a note"))]
Word = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]
Count = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Angle = Annotated[float, Field(ge=-360, le=360)]
InPicture = Annotated[float, Field(ge=-1e8, le=1e8)]
InCrop = Annotated[float, Field(ge=-CROP_SIZE, le=2 * CROP_SIZE)]


class Entry(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Header(Entry):
    """The part of a manifest that every version keeps."""

    kind: Literal["sidelight archive"]
    version: Annotated[int, Field(ge=1)]


class Manifest(Header):
    engine: Note
    method: Word
    people: Count
    photos: Count


class LightEntry(Entry):
    level: Share
    balance: Annotated[float, Field(ge=-1, le=1)]


class FaceEntry(Entry):
    box: tuple[InPicture, InPicture, InPicture, InPicture]
    landmarks: Annotated[list[tuple[InPicture, InPicture]], Field(min_length=5, max_length=5)]
    confidence: Share
    yaw: Angle
    pitch: Angle
    roll: Angle
    light: LightEntry


class PhotoEntry(Entry):
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
    enrolled_at: Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC))]
    source: Note
    consent: Note
    face: FaceEntry
    crop_landmarks: Annotated[
        list[tuple[InCrop, InCrop]], Field(min_length=5, max_length=5), AfterValidator(_spread_out)
    ]

    @classmethod
    def of(cls, crop: Crop) -> Self:
        photo = crop.photo
        fields = {name: getattr(photo, name) for name in ("id", "enrolled_at", "source", "consent")}
        found = {"face": face_to_json(photo.face), "crop_landmarks": crop.landmarks.tolist()}
        return cls.model_validate({**fields, **found}, strict=False)

    def to_crop(self, person: str, encoded: bytes, digest: bytes) -> Crop:
        enrolled_at = min(self.enrolled_at, datetime.now(UTC))  # a later date would outlast any retention
        face = face_from_json(self.face.model_dump())
        photo = Photo(self.id, person, enrolled_at, self.source, self.consent, face)
        return Crop(photo, encoded, np.array(self.crop_landmarks, np.float32), digest)


class PersonEntry(Entry):
    name: Annotated[str, AfterValidator(check_name)]
    photos: Annotated[list[PhotoEntry], Field(fail_fast=True)]
    suspended: bool = False
    last_day: date | None = None
