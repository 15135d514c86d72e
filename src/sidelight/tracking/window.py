"""Looks for faces in one part of a frame, which is cheaper than the whole and shows smaller faces."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sidelight.engines import Engine
from sidelight.types import Box, Pixels, Point, Sample

_LEAST_SIDE = 336
"""A smaller picture would be taken for a face that someone cut out, and be searched in every way."""
_MARGIN = 0.25


class Window:
    """The part of a frame around some boxes. Whatever it finds is placed in the whole frame."""

    def __init__(self, pixels: Pixels, around: Iterable[Box], margin: float = _MARGIN) -> None:
        part = union(around)
        room = margin * max(part.width, part.height)
        self._left, right = _span(part.left - room, part.right + room, pixels.shape[1])
        self._top, bottom = _span(part.top - room, part.bottom + room, pixels.shape[0])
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


def _span(start: float, end: float, whole: int) -> tuple[int, int]:
    length = min(max(round(end - start), _LEAST_SIDE), whole)
    first = min(max(round((start + end - length) / 2), 0), whole - length)
    return first, first + length
