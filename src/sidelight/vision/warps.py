"""Samples an embedder's input from a crop, through the smooth warp that the geometry network asks for."""

import functools

import cv2
import numpy as np

from sidelight.types import Floats, Pixels
from sidelight.vision.align import CROP_SIZE, CROP_ZOOM

FRAMES = {"arcface": (1.0, 0.0), "chip": (0.9, 0.25)}
"""Each alignment's square before warping: its size and how far down it lies, in halves of the template."""
POWERS = [(across, degree - across) for degree in range(4) for across in range(degree + 1)]
"""The terms of a cubic in x and y."""
WARP_UNIT = 0.1


def warped(crop: Pixels, alignment: str, coefficients: Floats, size: int) -> Pixels:
    """`coefficients` holds an x and a y offset for each term."""
    terms, unwarped = _grid(alignment, size)
    places = (terms @ coefficients + unwarped).reshape(size, size, 2)
    return np.asarray(cv2.remap(crop, places, None, cv2.INTER_LINEAR))


@functools.cache
def _grid(alignment: str, size: int) -> tuple[Floats, Floats]:
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    x, y = (axis.ravel() for axis in np.meshgrid(steps, steps))
    scale, down = FRAMES[alignment]
    to_pixels = CROP_ZOOM * CROP_SIZE / 2
    terms = np.stack([x**across * y**power for across, power in POWERS], axis=1) * WARP_UNIT * to_pixels
    unwarped = np.stack([x * scale, y * scale + down], axis=1) * to_pixels + (CROP_SIZE - 1) / 2
    return terms.astype(np.float32), unwarped.astype(np.float32)
