"""Looks for faces, trying the cheap view first and harder ones only while something may be missing."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from sidelight.engines.detections import Detection, Detector, from_box, shared_area
from sidelight.engines.landmarks import Located, settle
from sidelight.types import Box, Floats, Pixels
from sidelight.vision import light
from sidelight.vision.align import inverse, resized, scaling
from sidelight.vision.decode import Picture

FIRST_SIDE = 320
"""The longer side of the first view."""
PROMINENT = 0.55
"""A face at least this share of the largest one's width is no bystander."""
_LARGEST_VIEW = 4096
_SMALLEST_FACE = 24
_SMALLEST_VIEW = 128
_CLEAR = 0.7
_DOUBTFUL = 0.5
_DARK_PICTURE = 60
_ROLL = 35
_WHOLE_FRAME_CONFIDENCE = 0.3


def first_scale(picture: Picture) -> float:
    longest = max(picture.width, picture.height)
    return min(FIRST_SIDE, max(longest, _SMALLEST_VIEW)) / longest


def view_of(picture: Picture, scale: float) -> Pixels:
    # Asking for a quarter at least spares a large JPEG a second decode when the face is cut out.
    pixels = picture.pixels(min(max(scale, 0.25), 1))
    return resized(pixels, scale * picture.width / pixels.shape[1])


class Search:
    """One search of one picture. Every candidate must also pass the landmark network."""

    def __init__(self, picture: Picture, detector: Detector) -> None:
        self._picture = picture
        self._detector = detector
        self._longest = max(picture.width, picture.height)
        self._found: list[Located] = []

    def every_face(self) -> list[Located]:
        return self._run(self._detector.worth_searching_to(self._longest), crowd=True)

    def prominent_faces(self) -> list[Located]:
        """The largest face and all its rivals in size; perhaps some smaller ones too."""
        return self._run(math.inf, crowd=False)

    def _run(self, down_to: float, *, crowd: bool) -> list[Located]:
        scale = first_scale(self._picture)
        first = view_of(self._picture, scale)
        self._look(first, scale)
        if not self._has_clear_face() or (_is_dark(first) and self._widest() < self._longest / 6):
            self._look_in_other_light(first, scale)
        if not self._has_clear_face():
            self._look_from_further_back()

        finest = self._finest_scale()
        while scale < 0.9 * finest and (wanted := self._next_width(scale, down_to, crowd)):
            reached = self._detector.smallest_face / scale
            scale = min(max(self._detector.smallest_face / wanted, 1.4 * scale), 4 * scale, finest)
            view = view_of(self._picture, scale)
            view = light.lifted(view) if _is_dark(first) else view
            for detection in self._detector(view, widest=0.9 * reached * scale):
                self._consider_if_new(detection.mapped(scaling(1 / scale)))

        if not self._found:
            self._look_rolled()
        # Beside a clear face, a doubtful one of any size is more often a collar or a chin.
        floor = _DOUBTFUL if self._has_clear_face() else 0
        return sorted(
            (face for face in self._found if face.confidence >= floor), key=lambda face: -face.box.area
        )

    def _finest_scale(self) -> float:
        """Enough for the smallest useful face. A small picture is cheap to search at its own size too."""
        scale = self._detector.smallest_face / _SMALLEST_FACE
        if self._longest <= _LARGEST_VIEW / 2:
            scale = max(scale, 1)
        return min(scale, _LARGEST_VIEW / self._longest)

    def _next_width(self, scale: float, down_to: float, crowd: bool) -> float | None:
        """The smallest face that the next view should show; None when the search is deep enough."""
        reached = self._detector.smallest_face / scale
        if not self._found:
            return reached / 2
        if crowd:  # where some faces are near the limit, others are probably beyond it
            wanted = min(down_to, 0.5 * min(face.box.width for face in self._found))
        else:
            wanted = PROMINENT * self._widest()
        return wanted if wanted < 0.95 * reached else None

    def _look_in_other_light(self, view: Pixels, scale: float) -> None:
        for relight in (light.lifted, light.flattened):
            self._look(relight(view), scale)
            if self._has_clear_face():
                return

    def _look_from_further_back(self) -> None:
        """For a face that fills the frame, which detectors take for a part of something larger."""
        scale = _SMALLEST_VIEW / self._longest
        view = view_of(self._picture, scale)
        self._look(view, scale)
        if not self._has_clear_face():
            self._look_in_other_light(view, scale)
        if self._widest() < self._longest / 3:
            frame = Box(0, 0, self._picture.width, self._picture.height)
            self._consider(from_box(frame, _WHOLE_FRAME_CONFIDENCE))

    def _look_rolled(self) -> None:
        scale = first_scale(self._picture) * (2 if self._detector.smallest_face > _SMALLEST_FACE else 1)
        for view, turn in _rolled(view_of(self._picture, scale)):
            for detection in self._detector(view):
                self._consider(detection.mapped(inverse(turn)).mapped(scaling(1 / scale)))

    def _look(self, view: Pixels, scale: float) -> None:
        for detection in self._detector(view):
            self._consider(detection.mapped(scaling(1 / scale)))

    def _consider_if_new(self, detection: Detection) -> None:
        """A deeper search leaves found faces as they are, so that each has one score in every call."""
        box = detection.box
        if not any(_same(face.box, box) and face.box.area < 4 * box.area for face in self._found):
            self._consider(detection)

    def _consider(self, detection: Detection) -> None:
        if any(face.confidence >= _CLEAR and _same(face.box, detection.box) for face in self._found):
            return
        if located := settle(self._picture, detection):
            rivals = [face for face in self._found if _same(face.box, located.box)]
            if all(located.confidence > rival.confidence for rival in rivals):
                self._found = [face for face in self._found if face not in rivals] + [located]

    def _has_clear_face(self) -> bool:
        return any(face.confidence >= _CLEAR for face in self._found)

    def _widest(self) -> float:
        return max((face.box.width for face in self._found), default=0.0)


def _same(first: Box, second: Box) -> bool:
    return shared_area(first, second) >= 0.5


def _is_dark(view: Pixels) -> bool:
    return bool(max(cv2.mean(view)) < _DARK_PICTURE)


def _rolled(view: Pixels) -> Iterator[tuple[Pixels, Floats]]:
    height, width = view.shape[:2]
    for degrees in (-_ROLL, _ROLL):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1).astype(np.float32)
        yield np.asarray(cv2.warpAffine(view, turn, (width, height))), turn
