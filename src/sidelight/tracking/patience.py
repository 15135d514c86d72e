"""How long to wait before calling someone a stranger: until a member would have been recognised."""

import math
from collections.abc import Callable

from sidelight.types import Box

_NEAR_WIDTH = 45
_NEAR_SHARE = 1 / 14
"""A face is near when it is that many pixels wide, or that share of a small picture's longer side."""
_FAIR, _CLEAR = 0.25, 0.45
"""Degrees of a face's quality."""
_CLEAR_SECONDS = 0.8
_STANDING_SECONDS = 3.0
_GROWTH = 1.15
_APPROACH_SECONDS = 0.6
_LARGE_ENOUGH = 96
"""A smaller face that is still growing will soon be easier to recognise."""
_AT_THE_EDGE = 0.4
"""In widths of the face."""
_SHORTEST_STAY = 0.2
"""A face that goes sooner is taken for a flicker of the detector."""


class Patience:
    def __init__(self, seconds: float) -> None:
        self._first_seen = self._now = self._grew_at = seconds
        self._width = self._near_width = self._room = self._most_room = 0.0
        self._near_looks = self._clear_looks = 0.0
        self._clear_since = math.inf

    def see(self, box: Box, picture: tuple[int, ...], seconds: float) -> None:
        """Note where the face is in a picture of that shape."""
        height, width = picture[:2]
        self._now, self._near_width = seconds, min(_NEAR_WIDTH, _NEAR_SHARE * max(height, width))
        if box.width > _GROWTH * self._width:
            self._width, self._grew_at = box.width, seconds
        self._room = min(box.left, width - box.right, height - box.bottom) / max(box.width, 1)
        self._most_room = max(self._most_room, self._room)

    def count_refusal(self, width: float, quality: float, has_flaw: Callable[[], object]) -> None:
        """Only a face that could have been enrolled counts as seen clearly."""
        if width >= self._near_width:
            self._near_looks += 1 if quality >= _FAIR else 0.5
            if quality >= _CLEAR and not has_flaw():
                self._clear_looks += 1
                self._clear_since = min(self._clear_since, self._now)

    @property
    def was_seen_clearly(self) -> bool:
        return self._clear_looks > 0

    @property
    def came_near(self) -> bool:
        """False for a flicker, and for someone who only passed in the distance."""
        return self._near_looks >= 1 and self._now - self._first_seen >= _SHORTEST_STAY

    def is_spent(self, *, nearly_matched: bool) -> bool:
        steady = self._now - self._grew_at
        if steady >= _STANDING_SECONDS:
            return True
        if nearly_matched or not self.came_near:
            return False
        is_leaving = self._room < min(_AT_THE_EDGE, self._most_room - _AT_THE_EDGE)
        was_studied = self._clear_looks >= 2 and self._now - self._clear_since >= _CLEAR_SECONDS
        return is_leaving or (was_studied and (steady >= _APPROACH_SECONDS or self._width >= _LARGE_ENOUGH))
