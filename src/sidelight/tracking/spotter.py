"""Says where the faces of a frame are, with as little detection as will do."""

import math
from collections.abc import Sequence

from sidelight.engines import Engine
from sidelight.tracking.continuity import pairs
from sidelight.tracking.track import Track
from sidelight.types import Box
from sidelight.vision.decode import Picture

_LOCATE_SECONDS = 0.09
_SEARCH_SECONDS = 2.0
_SEARCH_SECONDS_IN_DOUBT = 0.5


class Spotter:
    def __init__(self) -> None:
        self._located_at = self._searched_at = -math.inf

    def boxes(self, engine: Engine, picture: Picture, seconds: float, tracks: Sequence[Track]) -> list[Box]:
        if seconds - self._located_at < _LOCATE_SECONDS:
            in_view = [track for track in tracks if track.last_seen >= self._located_at]
            if all(track.is_unchanged(picture.pixels()) for track in in_view):
                return [track.box for track in in_view]

        boxes, self._located_at = engine.locate(picture), seconds
        # The quick look misses dark, small and rolled faces, so now and then the full search follows it.
        in_doubt = not boxes or len(pairs([track.box for track in tracks], boxes)) < len(tracks)
        if seconds - self._searched_at >= (_SEARCH_SECONDS_IN_DOUBT if in_doubt else _SEARCH_SECONDS):
            self._searched_at = seconds
            found = [sample.face.box for sample in engine.find(picture)]
            known = pairs(boxes, found)
            boxes += [box for index, box in enumerate(found) if index not in known]
        return boxes
