"""Recognises the ghost portrait of an ID card: a smaller, paler copy of the main one."""

import cv2
import numpy as np

from sidelight.types import Floats, Sample
from sidelight.vision.align import CROP_ZOOM, aligned
from sidelight.vision.light import grey

_LARGEST_GHOST = 0.9
_SAME_PHOTO = 0.84
"""Different people in one studio reach 0.75."""
_SIZE = 64
_PLAY = 2


def is_ghost(copy: Sample, portrait: Sample) -> bool:
    """It compares pixels, so two photos of one person, or twins, are still two faces."""
    if copy.face.box.area > _LARGEST_GHOST**2 * portrait.face.box.area:
        return False
    middle = _detail(copy)[_PLAY:-_PLAY, _PLAY:-_PLAY]
    return bool(cv2.matchTemplate(_detail(portrait), middle, cv2.TM_CCOEFF_NORMED).max() >= _SAME_PHOTO)


def _detail(sample: Sample) -> Floats:
    face = grey(aligned(sample, _SIZE, CROP_ZOOM)).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(face, (0, 0), 0.7) - cv2.GaussianBlur(face, (0, 0), 1.4), np.float32)
