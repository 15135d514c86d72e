"""The visits that are under way: which one a face belongs to, and which strangers are due an event."""

import math
from collections.abc import Collection

from sidelight.engines import Engine
from sidelight.gallery.decisions import after_refusals
from sidelight.methods.consistency import outsiders
from sidelight.methods.resemblance import seen_before
from sidelight.tracking.visit import Visit
from sidelight.types import Box, Decision, Sample

_GLIMPSE_SECONDS = 2.5
"""Someone who was only glimpsed has this long to show their face again, and be recognised."""
_HIDDEN_SECONDS = 1.5
_HIDDEN_WIDTHS = 1.5
"""How long and how far someone may walk behind another, and be expected where they come out."""


class Visitors:
    def __init__(self) -> None:
        self.visits: list[Visit] = []

    def begin(self, seconds: float) -> Visit:
        self.visits.append(Visit(seconds))
        return self.visits[-1]

    def owner(
        self,
        engine: Engine,
        followed: Visit,
        sample: Sample,
        match: Decision,
        present: Collection[Visit],
        now: float,
    ) -> Visit:
        """Whose face this is: the one followed here, someone who took their place, or one who is back."""
        visit = None if _is_someone_else(engine, followed, sample, match) else followed
        if visit and visit.name:
            return visit
        name = after_refusals(visit.refusals if visit else 0, match).person
        earlier = next((each for each in self.visits if name and each.name == name), None)
        if earlier is None and not (visit and visit.is_announced):
            away = [v for v in self.visits if v.is_announced and v not in present and not (v.name and match)]
            expected = [_is_expected(each, sample.face.box, now) for each in away]
            index = seen_before(engine, [each.faces for each in away], expected, sample)
            earlier = None if index is None else away[index]
        if earlier and visit and not visit.is_announced:
            self.visits.remove(visit)
        return earlier or visit or self.begin(now)

    def forget_glimpses_of(self, engine: Engine, member: Sample, followed: Collection[Visit]) -> None:
        for visit in [each for each in self.visits if each.is_glimpse and each not in followed]:
            if visit.patience.came_near and not outsiders(engine, visit.faces, [member])[0]:
                self.visits.remove(visit)

    def strangers(self, engine: Engine, followed: Collection[Visit], now: float) -> list[Visit]:
        """Those who have stayed long enough to be recognised, or have left without that."""
        due = []
        for visit in [each for each in self.visits if not each.is_announced]:
            may_return = visit.is_glimpse and now - visit.last_seen <= _GLIMPSE_SECONDS
            has_left = visit.patience.came_near and visit not in followed and not may_return
            if has_left and self._has_double(engine, visit):
                self.visits.remove(visit)
            elif has_left or visit.is_stranger:
                due.append(visit)
        return due

    def end(self, last_seen_before: float) -> list[Visit]:
        over = [visit for visit in self.visits if visit.last_seen < last_seen_before]
        self.visits = [visit for visit in self.visits if visit not in over]
        return over

    def _has_double(self, engine: Engine, visit: Visit) -> bool:
        """Whether it was a reflection of another visitor, or an earlier part of their path."""
        others = [v.faces for v in self.visits if v is not visit and (v.name or v.patience.came_near)]
        return any(
            seen_before(engine, others, [True] * len(others), face) is not None for face in visit.faces[:1]
        )


def _is_someone_else(engine: Engine, visit: Visit, sample: Sample, match: Decision) -> bool:
    if match.accepted and visit.name is not None:
        return match.person != visit.name
    # A poor glimpse may not resemble even its own person, and must not be announced as someone else.
    return not visit.is_glimpse and outsiders(engine, visit.faces, [sample])[0]


def _is_expected(visit: Visit, box: Box, now: float) -> bool:
    reach = _HIDDEN_WIDTHS * min(box.width, visit.box.width)
    is_near = math.dist(box.centre, visit.box.centre) <= reach and max(box.width, visit.box.width) <= reach
    return is_near and now - visit.last_seen <= _HIDDEN_SECONDS
