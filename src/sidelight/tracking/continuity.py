"""Cheap signs that a face in this frame is the one in an earlier frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from sidelight.engines.detections import shared_area
from sidelight.types import Box, Floats, Pixels

_LEAST_OVERLAP = 0.3
_SIDE = 32
_SLACK = 3
"""How far the detector's box may wobble, in the thumbnail's pixels."""
_UNCHANGED = 0.8
"""Different people in one studio, in one pose, correlate at up to 0.77; successive frames at about 0.93."""


def pairs(earlier: Sequence[Box], now: Sequence[Box]) -> dict[int, int]:
    """For each box of `now` that continues one of `earlier`, that one's index. The closest pair up first."""
    candidates = [
        (-area * min(old.area, new.area) / max(old.area, new.area), old_index, new_index)
        for old_index, old in enumerate(earlier)
        for new_index, new in enumerate(now)
        if (area := shared_area(old, new)) >= _LEAST_OVERLAP
    ]
    paired: dict[int, int] = {}
    for _, old_index, new_index in sorted(candidates):
        if new_index not in paired and old_index not in paired.values():
            paired[new_index] = old_index
    return paired


def thumbnail(pixels: Pixels, box: Box) -> Floats:
    """The fine detail in a box, since the coarse shape is the same for every face."""
    side = _SIDE + 2 * _SLACK
    size = (max(1, round(box.width * side / _SIDE)), max(1, round(box.height * side / _SIDE)))
    grey = cv2.cvtColor(cv2.getRectSubPix(pixels, size, box.centre), cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(small - cv2.GaussianBlur(small, (0, 0), 2))


def unchanged(earlier: Floats, now: Floats) -> bool:
    middle = earlier[_SLACK:-_SLACK, _SLACK:-_SLACK]
    return bool(cv2.matchTemplate(now, middle, cv2.TM_CCOEFF_NORMED).max() >= _UNCHANGED)
