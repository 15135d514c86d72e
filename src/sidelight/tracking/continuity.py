"""Cheap signs that a face in this frame is the one in an earlier frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from sidelight.engines.detections import shared_area
from sidelight.types import Box, Floats, Pixels

_LEAST_OVERLAP = 0.3
_SIDE = 32
_SLACK = 3
"""How far the detector's box may wobble, in a snapshot's pixels."""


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


class Snapshot:
    """How a face looked in one frame."""

    def __init__(self, pixels: Pixels, box: Box) -> None:
        widened = 1 + 2 * _SLACK / _SIDE
        self._size = (max(1, round(box.width * widened)), max(1, round(box.height * widened)))
        self._detail = self._detail_at(pixels, box)[_SLACK:-_SLACK, _SLACK:-_SLACK]

    def likeness(self, pixels: Pixels, box: Box) -> float:
        """The correlation with what a later frame shows in a box: 1 if nothing changed."""
        shifted = cv2.matchTemplate(self._detail_at(pixels, box), self._detail, cv2.TM_CCOEFF_NORMED)
        return float(shifted.max())

    def _detail_at(self, pixels: Pixels, box: Box) -> Floats:
        """Without the coarse shape, which all faces share, and at the first size, as a box's size wobbles."""
        grey = cv2.cvtColor(cv2.getRectSubPix(pixels, self._size, box.centre), cv2.COLOR_RGB2GRAY)
        side = _SIDE + 2 * _SLACK
        small = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
        return np.asarray(small - cv2.GaussianBlur(small, (0, 0), 2))
