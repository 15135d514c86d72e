"""The small grey face that the papers' methods read, and two views of it that ignore the light."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from sidelight.types import Floats, Sample
from sidelight.vision import align
from sidelight.vision.light import grey

SIZE = 24
DETAILED_SIZE = 48
"""The size that `edge_directions` wants."""
_MIDDLE = (56, 60)
_SPAN = 100
"""The square, in the five-point template's pixels, that runs from the forehead to the chin."""
_HEAD_RADIUS = 30
"""The landmarks lie this far in front of the axis that the head turns on."""
_CUT_SIZE = 96
_EDGE_CELLS = 6
_EDGE_ANGLES = np.arange(8) * np.pi / 4


def grey_face(sample: Sample, size: int = SIZE) -> Floats:
    """The face with little hair or background, cut by landmarks where the papers cut by hand; 0 to 255."""
    middle = np.array(_MIDDLE, np.float32)
    # Centring on the head, not the landmarks, keeps the background out of a turned face's square.
    middle[0] += _HEAD_RADIUS * math.sin(math.radians(sample.face.yaw))
    target = (align.TEMPLATE - middle) * np.float32(_CUT_SIZE / _SPAN) + np.float32((_CUT_SIZE - 1) / 2)
    matrix = align.similarity(sample.landmarks, target)
    return shrunk(align.warp(grey(sample.crop), matrix, _CUT_SIZE), size)


def shrunk(image: NDArray[np.uint8 | np.float32], size: int = SIZE) -> Floats:
    return np.asarray(cv2.resize(image.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA))


def evened(face: Floats) -> Floats:
    """Each pixel against its surroundings, from 0 to 1, whatever the light's strength and slope."""
    logarithm = np.log(face + 2)
    detail = logarithm - _blurred(logarithm, 1 / 12)
    contrast = np.sqrt(_blurred(detail**2, 1 / 6) + 1e-4)
    return np.asarray(0.5 + 0.5 * np.tanh(detail / contrast), np.float32)


def edge_directions(face: Floats) -> Floats:
    """How much edge faces each of 8 ways in each of 6x6 cells: a histogram of oriented gradients."""
    logarithm = _blurred(np.log(face + 4), 1 / 70)
    strength, angle = cv2.cartToPolar(cv2.Sobel(logarithm, -1, 1, 0), cv2.Sobel(logarithm, -1, 0, 1))
    strength /= _blurred(np.asarray(strength), 1 / 12) + 0.02
    facing = np.maximum(np.cos(angle - _EDGE_ANGLES[:, None, None].astype(np.float32)), 0)
    planes = strength * np.square(np.square(facing))
    cells = [shrunk(_blurred(plane, 1 / (3 * _EDGE_CELLS)), _EDGE_CELLS) for plane in planes]
    return np.sqrt(np.array(cells, np.float32).ravel())


def _blurred(image: NDArray[np.floating], share_of_side: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), len(image) * share_of_side))
