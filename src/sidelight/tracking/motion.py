"""Finds the part of a fixed camera's picture that has changed, for far less than a detector costs."""

from typing import NamedTuple

import cv2
import numpy as np

from sidelight.types import Box, Pixels, Scores

_CELLS_ACROSS = 96
_SAMPLES_A_CELL = 4
_LEAST_CHANGE = np.minimum(2 + np.arange(256) // 10, 8).astype(np.uint8)
"""By a cell's brightness: in a dark scene a face changes it only a little."""
_RESTLESS_SECONDS = 5.0


class Change(NamedTuple):
    box: Box
    is_new: bool
    """False if it lies where things keep changing, as a clock in the corner or a bush in the wind does."""


class Motion:
    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._levels = np.zeros(0, np.uint8)
        self._changed_at: Scores = np.zeros(0)

    def change(self, pixels: Pixels, seconds: float) -> Change | None:
        """Each cell is compared with how it looked at its last change, so that slow changes add up."""
        height, width = pixels.shape[:2]
        levels = _cell_levels(pixels)
        if pixels.shape != self._shape:
            self._shape, self._levels, self._changed_at = pixels.shape, levels, np.full(levels.shape, -np.inf)
            return Change(Box(0, 0, width, height), is_new=True)
        changed = cv2.absdiff(levels, self._levels) > cv2.LUT(levels, _LEAST_CHANGE)
        if not changed.any():
            return None
        self._levels[changed] = levels[changed]
        # A face covers several cells, so a lone one is noise.
        changed &= cv2.boxFilter(changed.view(np.uint8), -1, (3, 3), normalize=False) > 1
        if not changed.any():
            return None
        is_new = seconds - self._changed_at[changed].min() > _RESTLESS_SECONDS
        self._changed_at[changed] = seconds
        left, top, across, down = cv2.boundingRect(changed.view(np.uint8))
        x, y = width / levels.shape[1], height / levels.shape[0]
        return Change(Box(left * x, top * y, (left + across) * x, (top + down) * y), bool(is_new))


def _cell_levels(pixels: Pixels) -> Pixels:
    """Each cell's mean over a few of its pixels, which is enough to cancel a sensor's noise."""
    height, width = pixels.shape[:2]
    side = max(max(height, width) / _CELLS_ACROSS, 2 * _SAMPLES_A_CELL)
    across, down = max(round(width / side), 1), max(round(height / side), 1)
    some = cv2.resize(pixels, (across * _SAMPLES_A_CELL, down * _SAMPLES_A_CELL))
    grey = cv2.cvtColor(some, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.resize(grey, (across, down), interpolation=cv2.INTER_AREA))
