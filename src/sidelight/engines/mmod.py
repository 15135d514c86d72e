"""dlib's CNN face detector (King, "Max-Margin Object Detection") over an image pyramid."""

import itertools
import math
from collections.abc import Iterator

import cv2

from sidelight.engines import dlib_networks
from sidelight.engines.detections import Detection, distinct, from_box, tiled
from sidelight.engines.runtime import Network
from sidelight.types import Box, Pixels
from sidelight.vision.align import resized, scaling

_LEVEL_STEP = 0.72
_SMALLEST_LEVEL = 56
_MIN_MARGIN = -0.25
"""dlib takes 0 and above. The landmark network checks every candidate, so weaker ones can be tried."""
_TILE = 768
_TILE_OVERLAP = 96
_BORDER = 16
_MEAN_COLOUR = (123, 117, 104)


class Mmod:
    smallest_face = 60
    least_confidence = 0.0
    gives_hints = False

    def __init__(self) -> None:
        self._network = Network("mmod", lambda _: dlib_networks.detector_model(), any_shape=True)

    def worth_searching_to(self, longer_side: int) -> float:
        return max(60, longer_side / 40)

    def __call__(self, pixels: Pixels, widest: float = math.inf, *, hints: bool = False) -> list[Detection]:
        return distinct(
            [
                found.mapped(scaling(1 / scale))
                for scale, level in _pyramid(pixels, self.smallest_face / widest)
                for found in tiled(level, self._in_tile, _TILE, _TILE_OVERLAP)
            ]
        )

    def _in_tile(self, tile: Pixels) -> Iterator[Detection]:
        # Rounded sides keep down the number of shapes that the runtime prepares for.
        below, after = (_BORDER + -side % 16 for side in tile.shape[:2])
        framed = cv2.copyMakeBorder(
            tile, _BORDER, below, _BORDER, after, cv2.BORDER_CONSTANT, value=_MEAN_COLOUR
        )
        for box, margin in dlib_networks.detections(self._network(framed[None]), _MIN_MARGIN):
            # A margin of 0 is an even chance, and a clear face has about 1.
            yield from_box(Box(*(edge - _BORDER for edge in box)), 1 / (1 + math.exp(-2.5 * margin)))


def _pyramid(pixels: Pixels, least_scale: float) -> Iterator[tuple[float, Pixels]]:
    level = pixels
    for step in itertools.count():
        yield _LEVEL_STEP**step, level
        if min(level.shape[:2]) * _LEVEL_STEP < _SMALLEST_LEVEL or _LEVEL_STEP ** (step + 1) < least_scale:
            return
        level = resized(level, _LEVEL_STEP ** (step + 1) * pixels.shape[1] / level.shape[1])
