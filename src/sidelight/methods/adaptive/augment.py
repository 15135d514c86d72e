"""A reference's augmented views: the same face as a poor camera would show it, and behind a mask."""

import cv2
import numpy as np
from numpy.random import Generator

from sidelight.types import Pixels

_BLUR = 3.3
_HALF_MASK = np.array([(0, 99), (18, 106), (46, 108), (44, 140), (26, 166), (0, 174)])
"""In a crop's pixels, from its middle line."""


def augmented(crop: Pixels) -> list[Pixels]:
    """In the order of `templates.VIEWS`. The first is also mirrored, so that its errors differ more."""
    blurred = np.asarray(cv2.GaussianBlur(cv2.flip(crop, 1), (0, 0), _BLUR), np.uint8)
    return [blurred, masked(crop, np.random.default_rng(0))]


def masked(crop: Pixels, generator: Generator) -> Pixels:
    """With a cloth mask of some colour drawn over the nose and mouth."""
    outline = np.vstack([_HALF_MASK, _HALF_MASK[-2:0:-1] * (-1, 1)])
    outline = np.add(outline, (len(crop) / 2, generator.uniform(-4, 8)))
    cover = cv2.fillPoly(np.zeros_like(crop), [generator.normal(outline, 2).astype(np.int32)], (1, 1, 1))
    colour = np.clip(generator.uniform(20, 235) + generator.normal(0, 20, 3), 0, 255)
    folds = cv2.resize(generator.normal(1, 0.1, (16, 5)), crop.shape[:2], interpolation=cv2.INTER_CUBIC)
    return np.where(cover, np.clip(colour * folds[..., None], 0, 255), crop).astype(np.uint8)
