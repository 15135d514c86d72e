"""What goes into the store and comes out of it."""

import getpass
import hashlib
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sidelight.errors import StoreError
from sidelight.types import Box, Face, Floats, Light, Pixels, Point, Sample
from sidelight.vision.decode import decode_crop

TEMPLATE_TYPE = np.dtype("<f4")


Judgement: TypeAlias = "tuple[Floats, str | None]"
"""What is derived from a crop: its template, and its flaw if it has one."""


class NoGalleryError(StoreError):
    """A location where there is no gallery, when none was to be made."""

    def __init__(self, label: str) -> None:
        super().__init__(f"there is no gallery at {label}; check the location, or enroll someone to make one")


class RebuiltError(StoreError):
    """The gallery was rebuilt since the caller last looked, so the caller's templates do not fit it."""


class Actor(NamedTuple):
    """Who makes a change, for the log."""

    via: str
    """Such as "library" or "command line"."""
    name: str
    key_id: int | None = None

    @classmethod
    def this_user(cls, via: str) -> "Actor":
        try:
            return cls(via, getpass.getuser())
        except (OSError, KeyError, ImportError):  # a container's user may have no name
            return cls(via, "unknown")


class Change(NamedTuple):
    action: str
    actor: Actor
    person_id: int | None = None
    detail: str = ""
    """It never holds a name, since erasure would not reach it."""


class Recipe(NamedTuple):
    """What made a gallery's templates."""

    engine: str
    method: str
    tag: str


class State(NamedTuple):
    recipe: Recipe
    format: int
    generation: int
    """Rises with each rebuild."""
    revision: int
    """Rises with each change."""
    searchable_people: int
    unscrubbed_revision: int | None
    stamp: int
    fell_back: bool
    key_width: int | None


class PersonRow(NamedTuple):
    id: int
    name: str


class Reference(NamedTuple):
    """An enrolled person, as a matcher sees them."""

    id: int
    name: str
    templates: Floats


@dataclass(frozen=True, slots=True)
class Photo:
    """One enrolled face."""

    id: str
    """A UUID."""
    person: str
    enrolled_at: datetime
    source: str
    """Through what it was enrolled."""
    consent: str
    face: Face
    flaw: str | None = None
    """Why the photo is too poor to count. It is kept, but nobody is matched against it."""


@dataclass(frozen=True, slots=True, eq=False)
class Crop:
    """A photo with its pixels: the truth from which templates are derived."""

    photo: Photo
    encoded: bytes
    landmarks: Floats
    digest: bytes
    """Of the pixels, so that the same photo is stored once."""

    def sample(self) -> Sample:
        return Sample(self.photo.face, decode_crop(self.encoded), self.landmarks)


def crop_digest(crop: Pixels) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(crop).data).digest()


def face_to_json(face: Face) -> dict[str, Any]:
    """Plain floats, whichever kind of number the engine gave."""
    return {
        "box": [float(edge) for edge in face.box],
        "landmarks": [[float(x), float(y)] for x, y in face.landmarks],
        "light": {name: float(value) for name, value in asdict(face.light).items()},
        **{name: float(getattr(face, name)) for name in ("confidence", "yaw", "pitch", "roll")},
    }


def face_from_json(fields: dict[str, Any]) -> Face:
    parts = {
        "box": Box(*fields["box"]),
        "landmarks": tuple(Point(*point) for point in fields["landmarks"]),
        "light": Light(**fields["light"]),
    }
    return Face(**{**fields, **parts})


def pack_template(template: Floats) -> bytes:
    return template.astype(TEMPLATE_TYPE).tobytes()


def unpack_templates(vectors: list[bytes]) -> Floats:
    try:
        return np.frombuffer(b"".join(vectors), TEMPLATE_TYPE).reshape(len(vectors), -1)
    except ValueError as error:
        raise StoreError("a stored template is damaged; `sidelight rebuild` makes them all again") from error
