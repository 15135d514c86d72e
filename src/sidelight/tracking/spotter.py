"""Says where the faces of a frame are, with as little detection as will do."""

import math
from collections.abc import Sequence

from sidelight.engines import Engine
from sidelight.tracking.continuity import pairs
from sidelight.tracking.motion import Motion
from sidelight.tracking.track import Track
from sidelight.tracking.window import Window, union
from sidelight.types import Box, Pixels

_LOCATE_SECONDS = 0.09
_SEARCH_SECONDS = 0.3
_RARE_SEARCH_SECONDS = 2.0
_CLOSE_MARGIN = 1.0
_SMALLEST_FACE = 22
"""A look at a smaller one could not succeed, and would use up a try."""


class Spotter:
    def __init__(self) -> None:
        self._motion = Motion()
        self._located_at = self._searched_at = self._stirred_at = -math.inf
        self._unsearched: list[Box] = []

    def is_stirring(self, seconds: float) -> bool:
        """Whether a face has just moved, or something has where all had been still."""
        return seconds - self._stirred_at < _SEARCH_SECONDS

    def boxes(
        self, engine: Engine, pixels: Pixels, seconds: float, in_view: Sequence[Track], hurried: bool
    ) -> list[Box]:
        """`in_view` are the tracks of the frame before."""
        still = [track for track in in_view if track.is_unchanged(pixels)]
        if seconds - self._located_at < _LOCATE_SECONDS and len(still) == len(in_view) > 0:
            return [track.box for track in in_view]
        change = self._motion.change(pixels, seconds)
        moved = [track.box for track in in_view if track not in still]
        boxes = []
        if change or moved:
            self._located_at = seconds
            part = union([*moved, *([change.box] if change else [])])
            self._unsearched = [union([part, *self._unsearched])]
            boxes = Window(pixels, [part, *(track.box for track in in_view)]).locate(engine)
        if moved or (change and change.is_new):
            self._stirred_at = seconds

        # The quick look misses dark, small and rolled faces, so a full search follows it now and then.
        is_expected = self._stirred_at > self._searched_at and not (hurried and in_view)
        pause = _SEARCH_SECONDS if is_expected else _RARE_SEARCH_SECONDS
        if self._unsearched and seconds - self._searched_at >= pause:
            boxes = _joined(boxes, [each.face.box for each in Window(pixels, self._unsearched).find(engine)])
            self._searched_at, self._unsearched = seconds, []
        boxes = _joined(boxes, [track.box for track in still])
        for box in [] if hurried else moved:
            if not pairs([box], boxes):
                boxes = _joined(boxes, Window(pixels, [box], _CLOSE_MARGIN).locate(engine))
        return [box for box in boxes if box.width >= _SMALLEST_FACE]


def _joined(boxes: list[Box], more: list[Box]) -> list[Box]:
    return boxes + [box for box in more if not pairs([box], boxes)]
