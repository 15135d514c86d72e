"""The values that sidelight hands to its callers."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum
from typing import IO, TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    import PIL.Image
    from numpy.typing import NDArray

Pixels: TypeAlias = "NDArray[np.uint8]"
Floats: TypeAlias = "NDArray[np.float32]"
Scores: TypeAlias = "NDArray[np.float64]"
ImageInput: TypeAlias = "str | os.PathLike[str] | bytes | IO[bytes] | PIL.Image.Image | Pixels"
FaceChoice: TypeAlias = Literal["largest", "central"]
LivenessMode: TypeAlias = Literal["auto", "required", "off"]

_ONE_HUE = 0.008
"""Lips, eyes and hair take a live face 0.017 or more away from one hue, as a share of its brightness."""


class Outcome(StrEnum):
    """How an attempt ended. `too_dark`, `too_bright` and `too_small` name the likely cause of a refusal."""

    MATCH = "match"
    NO_MATCH = "no_match"
    NO_FACE = "no_face"
    SEVERAL_FACES = "several_faces"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    TOO_SMALL = "too_small"
    AMBIGUOUS = "ambiguous"
    """Two enrolled people both pass, and neither clearly leads."""
    NOT_LIVE = "not_live"
    REFUSED = "refused"
    """Recognised, but a rule keeps the person out."""
    LOCKED_OUT = "locked_out"


class Obstacle(StrEnum):
    """What stood in the way of the check against prints and screens."""

    NO_WEIGHTS = "no_weights"
    PICTURE = "picture"
    """It has one channel, or is a crop too small to be a camera's frame."""
    NO_COLOUR = "no_colour"
    """A colour picture that is all grey. This fails the check, since a grey print can fill the frame."""
    SEVERAL_PEOPLE = "several_people"
    """The frames of a head-turn challenge show more than one person, so its failure is nobody's."""


class LightSide(StrEnum):
    """The side of the picture that the light comes from."""

    LEFT = "left"
    EVEN = "even"
    RIGHT = "right"


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.top + self.bottom) / 2)


@dataclass(frozen=True, slots=True)
class Light:
    """The light on a face."""

    level: float
    """Mean brightness, from 0 (black) to 1 (white)."""
    balance: float
    """From -1 (only the picture's right half of the face is lit) to 1 (only its left half)."""

    @property
    def side(self) -> LightSide:
        if abs(self.balance) < 0.15:
            return LightSide.EVEN
        return LightSide.LEFT if self.balance > 0 else LightSide.RIGHT


@dataclass(frozen=True, slots=True)
class Face:
    """Where a face is in the picture as displayed, how it is turned and how it is lit."""

    box: Box
    landmarks: tuple[Point, ...]
    """Left eye, right eye, nose tip, left and right mouth corner; left is the picture's left."""
    confidence: float
    """The detector's, from 0 to 1."""
    yaw: float
    """Degrees; positive when the nose points to the picture's left."""
    pitch: float
    """Degrees; positive when the nose points up."""
    roll: float
    """Degrees; positive when the head leans clockwise in the picture."""
    light: Light


@dataclass(frozen=True, slots=True, eq=False)
class Surroundings:
    """Small copies of a face with what lies around it, where a print shows its edges. Never stored."""

    views: tuple[Pixels, ...]
    """Upright RGB squares, from the closest to the widest."""
    boxes: tuple[Box, ...]
    """The face in each view."""

    @property
    def colourless(self) -> bool:
        """Whether the face has one hue throughout, as in infrared light or in a grey print under any lamp."""
        left, top, right, bottom = (max(round(edge), 0) for edge in self.boxes[0])
        face = self.views[0][top : bottom + 1, left : right + 1].reshape(-1, 3) + 1.0
        grey = face.mean(axis=1, keepdims=True)
        return bool(abs(face - grey * face.mean(axis=0) / grey.mean()).mean() < _ONE_HUE * grey.mean())


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Sample:
    """One face cut from its picture: all that a method sees and all that a gallery keeps."""

    face: Face
    crop: Pixels
    """An upright RGB square around the face, with a margin, in its original brightness."""
    landmarks: Floats
    """The five landmarks in the crop's pixels, shape (5, 2)."""
    surroundings: Surroundings | None = None
    """None unless the picture could be a colour camera's frame."""


@dataclass(frozen=True, slots=True)
class Liveness:
    """Whether a real person was at the camera. It is true only when that was checked and passed."""

    passed: bool | None
    """None when it was not checked."""
    reason: str | None = None
    """Why it failed, or why it was not checked."""
    obstacle: Obstacle | None = None

    @property
    def checked(self) -> bool:
        return self.passed is not None

    def __bool__(self) -> bool:
        return bool(self.passed)


@dataclass(frozen=True, slots=True)
class Decision:
    """The answer for one face. It is true only when the face was accepted."""

    outcome: Outcome
    person: str | None = None
    """Who was recognised; None unless the face was accepted."""
    score: float | None = None
    """-log10 of the chance that a stranger would score as high; None when nothing was scored."""
    face: Face | None = None
    threshold: float | None = None
    """The score that was needed."""
    advice: str | None = None
    """After a refusal, what to do about it."""
    liveness: Liveness = Liveness(None, "Pictures were only matched.")

    @property
    def accepted(self) -> bool:
        return self.outcome is Outcome.MATCH

    def __bool__(self) -> bool:
        return self.accepted
