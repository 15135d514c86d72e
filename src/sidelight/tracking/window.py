"""Looks for faces in one part of a frame, which is cheaper than the whole and shows smaller faces."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sidelight.engines import Engine
from sidelight.types import Box, Pixels, Point, Sample

_LEAST_SIDE = 336
"""A smaller picture would be taken for a face that someone cut out, and be searched in every way."""
_MARGIN = 0.15


class Window:
    """The part of a frame around some boxes. Whatever it finds is placed in the whole frame."""

    def __init__(self, pixels: Pixels, around: Iterable[Box], margin: float = _MARGIN) -> None:
        part = union(around)
        height, width = pixels.shape[:2]
        # It has the frame's proportions, because a detector is compiled afresh for each new shape.
        share = max(part.width / width, part.height / height) * (1 + 2 * margin)
        share = min(max(share, _LEAST_SIDE / max(height, width)), 1)
        self._left, right = _span(part.centre.x, share, width)
        self._top, bottom = _span(part.centre.y, share, height)
        self._pixels = np.ascontiguousarray(pixels[self._top : bottom, self._left : right])

    def locate(self, engine: Engine) -> list[Box]:
        return [self._placed(box) for box in engine.locate(self._pixels)]

    def find(self, engine: Engine) -> list[Sample]:
        return [self._placed_sample(sample) for sample in engine.find(self._pixels, upright=True)]

    def _placed(self, box: Box) -> Box:
        return Box(box.left + self._left, box.top + self._top, box.right + self._left, box.bottom + self._top)

    def _placed_sample(self, sample: Sample) -> Sample:
        landmarks = tuple(Point(x + self._left, y + self._top) for x, y in sample.face.landmarks)
        return replace(
            sample, face=replace(sample.face, box=self._placed(sample.face.box), landmarks=landmarks)
        )


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _span(centre: float, share: float, whole: int) -> tuple[int, int]:
    length = max(round(share * whole), 1)
    first = min(max(round(centre - length / 2), 0), whole - length)
    return first, first + length
