"""The angle-aware paper's landmark finder: eyes, nostrils and mouth are the parts darker than the skin."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sidelight.types import Floats, Pixels, Sample
from sidelight.vision.light import grey

PART_NAMES = ("left eye", "right eye", "nostrils", "mouth")
PAPER_THRESHOLD = 0.75
_FILTER = np.ones((3, 3), np.uint8)
_TALLER_THAN_A_PART = np.ones((17, 1), np.uint8)
_CORE = 0.7
"""A blob centred in a window's outer rim reaches in from outside: it is a brow, hair or the background."""


class _Window(NamedTuple):
    """Where to look for one part, and the width to assume if it is not seen."""

    x: float
    y: float
    half_width: float
    half_height: float
    usual_width: float


@dataclass(frozen=True, slots=True, eq=False)
class DarkParts:
    """The parts of `PART_NAMES`, in that order. Left is the picture's left."""

    places: Floats
    """Each part's centre x, centre y and width in the crop's pixels, shape (4, 3)."""
    seen: tuple[bool, ...]
    """False where nothing dark was there, so that the detector's landmark stands in."""
    mask: Pixels
    """The crop's pixels that belong to the parts."""
    face_height: float
    """Taken as three times the drop from the eyes to the mouth, which yaw leaves alone."""

    @property
    def in_face_heights(self) -> Floats:
        return self.places / np.float32(self.face_height)


def find_dark_parts(sample: Sample, threshold: float = PAPER_THRESHOLD) -> DarkParts:
    """A minimum filter, a threshold, and then the blobs that lie where each part should (section 3.1).

    Departures from the paper:

    1. The threshold is a share of the skin's level around each part, not of white. Otherwise a dim
       photo, or the shaded side of a face, would be all dark.
    2. It does not give its rules for telling hair, brows and parts apart. Here the detector's landmarks
       say where to look.
    """
    darkest = cv2.erode(grey(sample.crop), _FILTER)
    # Closing fills in what is dark and low, like an eye, with the skin above and below it. Hair, the
    # background and the shaded side of the face are tall, so they become their own level and drop out.
    skin = cv2.morphologyEx(darkest, cv2.MORPH_CLOSE, _TALLER_THAN_A_PART)
    depths = np.maximum(np.float32(threshold) * skin - darkest, 0)
    mask = np.zeros(darkest.shape, np.uint8)
    places, seen = [], []
    for window in _windows(sample.landmarks):
        rows = slice(*(max(0, round(window.y + side * window.half_height)) for side in (-1, 1)))
        columns = slice(*(max(0, round(window.x + side * window.half_width)) for side in (-1, 1)))
        depth = _central_blobs(depths[rows, columns])
        ys, xs = np.nonzero(depth)
        seen.append(len(xs) > 0)
        if len(xs) == 0:
            places.append((window.x, window.y, window.usual_width))
            continue
        mask[rows, columns][ys, xs] = 255
        weights = depth[ys, xs] / depth.sum()
        places.append((columns.start + xs @ weights, rows.start + ys @ weights, int(np.ptp(xs)) + 1))
    return DarkParts(np.array(places, np.float32), tuple(seen), mask, 3 * _eyes_to_mouth(sample.landmarks))


def _windows(landmarks: Floats) -> list[_Window]:
    left_eye, right_eye, nose, mouth_left, mouth_right = landmarks.tolist()
    mouth = ((mouth_left[0] + mouth_right[0]) / 2, (mouth_left[1] + mouth_right[1]) / 2)
    drop = _eyes_to_mouth(landmarks)
    apart, mouth_width = math.dist(left_eye, right_eye), math.dist(mouth_left, mouth_right)
    eye_window = (0.3 * apart + 0.05 * drop, 0.15 * drop, 0.45 * apart)
    return [
        _Window(left_eye[0], left_eye[1], *eye_window),
        _Window(right_eye[0], right_eye[1], *eye_window),
        _Window(0.75 * nose[0] + 0.25 * mouth[0], nose[1] + 0.1 * drop, 0.35 * drop, 0.17 * drop, apart / 2),
        _Window(*mouth, 0.75 * mouth_width + 0.03 * drop, 0.17 * drop, mouth_width),
    ]


def _central_blobs(depth: Floats) -> Floats:
    """A window's depths below the threshold, less the blobs that are not the part's."""
    if depth.size == 0:
        return depth
    _, blobs, _, centres = cv2.connectedComponentsWithStats((depth > 0).astype(np.uint8))
    middle = (np.array(depth.shape[::-1]) - 1) / 2
    central = (np.abs(centres - middle) <= _CORE * middle).all(axis=1)
    return np.asarray(depth * central[blobs], np.float32)


def _eyes_to_mouth(landmarks: Floats) -> float:
    return max(1.0, math.dist(landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)))
