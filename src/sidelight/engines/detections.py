"""What detectors return, and how overlapping answers are merged."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from sidelight.types import Box, Floats, Pixels
from sidelight.vision.align import moved, scale_of, shifting

CLEAR = 0.7
"""The confidence at which a face needs no further search."""
_USUAL_LANDMARKS = np.array([(-0.2, -0.14), (0.2, -0.14), (0, 0.09), (-0.17, 0.3), (0.17, 0.3)], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    box: Box
    confidence: float
    landmarks: Floats
    """Shape (5, 2); only a first guess."""
    rough_box: bool = False
    """Whether the box only marks the place, and does not outline the face."""

    def mapped(self, matrix: Floats) -> "Detection":
        """The same face after a 2x3 similarity transform. The box keeps upright sides."""
        x, y = (matrix @ (*self.box.centre, 1.0)).tolist()
        half = scale_of(matrix) / 2
        across, down = self.box.width * half, self.box.height * half
        landmarks = moved(self.landmarks, matrix)
        box = Box(x - across, y - down, x + across, y + down)
        return Detection(box, self.confidence, landmarks, self.rough_box)


class Detector(Protocol):
    smallest_face: int
    """The width, in the pixels that it is given, down to which it finds faces."""
    least_confidence: float
    """A weaker detection is only a hint: a place that is worth a close-up."""
    gives_hints: bool
    """Whether it responds, if weakly, to faces that lie sideways or are a little too small."""

    def worth_searching_to(self, longer_side: int) -> float:
        """The smallest face to look for in a picture that already shows larger ones."""

    def __call__(self, pixels: Pixels, widest: float = math.inf, *, hints: bool = False) -> list[Detection]:
        """Faces in an RGB picture of any size, the most confident first. Wider ones may be left out."""


def width_worth_finding(longer_side: int) -> float:
    """The smallest face that is looked for all over a picture: 24 pixels up to 720p, and 36 from 1080p."""
    return min(max(longer_side * 12 / 640, 24), 36)


def shared_area(first: Box, second: Box) -> float:
    """How much of the smaller box lies in the other, from 0 to 1."""
    width = min(first.right, second.right) - max(first.left, second.left)
    height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return width * height / min(first.area, second.area) if width > 0 and height > 0 else 0.0


def same_face(first: Box, second: Box) -> bool:
    return shared_area(first, second) >= 0.5


def distinct(detections: list[Detection]) -> list[Detection]:
    """The most confident detection of each face."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda each: -each.confidence):
        if not any(same_face(detection.box, other.box) for other in kept):
            kept.append(detection)
    return kept


def tiled(
    pixels: Pixels, detect: Callable[[Pixels], Iterable[Detection]], side: int, overlap: int
) -> Iterator[Detection]:
    """One tile at a time, so that memory stays flat. Only faces up to the overlap are sure to be whole."""
    tops, lefts = (range(0, max(length - overlap, 1), side - overlap) for length in pixels.shape[:2])
    for top, left in itertools.product(tops, lefts):
        for found in detect(pixels[top : top + side, left : left + side]):
            yield found.mapped(shifting(left, top)) if top or left else found


def peaks(corners_and_sizes: Floats, confidences: Floats) -> list[int]:
    """Which of a network's many boxes (left, top, width, height) stand for separate faces."""
    return list(cv2.dnn.NMSBoxes(corners_and_sizes.tolist(), confidences.tolist(), 0.0, 0.3))


def from_box(box: Box, confidence: float) -> Detection:
    """A detection whose landmarks stand where an upright, frontal face in this box would have them."""
    side = np.float32(np.sqrt(box.area))
    return Detection(
        box, confidence, _USUAL_LANDMARKS * side + np.array(box.centre, np.float32), rough_box=True
    )
