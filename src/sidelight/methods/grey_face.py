"""The small grey face that the papers' methods read, and two views of it that ignore the light."""

import cv2
import numpy as np
from numpy.typing import NDArray

from sidelight.types import Floats, Sample
from sidelight.vision import align
from sidelight.vision.light import grey

SIZE = 24
DETAILED_SIZE = 48
"""The size that `edge_directions` wants."""
_BOX_SHARE = 0.9
_CUT_SIZE = 96
_EDGE_CELLS = 6
_EDGE_ANGLES = np.arange(8) * np.pi / 4


def grey_face(sample: Sample, size: int = SIZE) -> Floats:
    """An upright square from the middle of the face's box, where the papers cut by hand; levels 0 to 255.

    The box holds stiller than the landmarks as the head turns, and these methods forgive no shift.
    """
    to_crop = align.similarity(np.array(sample.face.landmarks, np.float32), sample.landmarks)
    centre = align.moved(np.array(sample.face.box.centre, np.float32), to_crop)
    scale = _CUT_SIZE / max(1.0, _BOX_SHARE * sample.face.box.height * align.scale_of(to_crop))
    matrix = np.column_stack([scale * np.eye(2), (_CUT_SIZE - 1) / 2 - scale * centre]).astype(np.float32)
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
    strength /= _blurred(strength, 1 / 12) + 0.02
    facing = np.maximum(np.cos(angle - _EDGE_ANGLES[:, None, None].astype(np.float32)), 0)
    planes = strength * np.square(np.square(facing))
    cells = [shrunk(_blurred(plane, 1 / (3 * _EDGE_CELLS)), _EDGE_CELLS) for plane in planes]
    return np.sqrt(np.array(cells, np.float32).ravel())


def _blurred(image: NDArray[np.floating], share_of_side: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), len(image) * share_of_side))
