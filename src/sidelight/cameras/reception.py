"""Hands one camera's visitors to `access`, which logs each visit once and opens the door."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from sidelight.access import Access, CameraVisit, Door
from sidelight.access.referee import recognising_for
from sidelight.cameras.recent import RecentFaces
from sidelight.tracking import Tracker
from sidelight.tracking.visit import Visit
from sidelight.types import Sample
from sidelight.vision.video import Frame

_STALE_SECONDS = 2.0
_LIVENESS_SECONDS = 2.0
"""How long a recognised face may try to prove that it is live, before it is logged as a print."""


class Terms(NamedTuple):
    """What can change about a camera without breaking its connection."""

    id: int
    name: str
    door: Door | None
    keep_faces: bool


@dataclass(slots=True)
class _Visitor:
    at_door: CameraVisit
    named_at: float | None = None
    kept_id: int | None = None
    kept: tuple[Sample, int] | None = None
    """The face that was kept, and the row of the log that it was kept for."""


class Reception:
    def __init__(self, access: Access, terms: Terms) -> None:
        self.terms = terms
        self.saw_no_colour = False
        """Whether the latest face had none, as under an infrared light that tints the picture."""
        self._access = access
        self._recent = RecentFaces(access.gallery)
        self._visitors: dict[Visit, _Visitor] = {}
        # The tracker must recognise as the door does, or it would join up the wrong visits.
        self._tracker = Tracker(recognising_for(access.gallery, terms.door))

    @property
    def is_idle(self) -> bool:
        return self._tracker.is_idle

    def receive(self, frame: Frame, *, hurried: bool = False) -> None:
        began = time.monotonic()
        self._tracker.update(frame.pixels, frame.seconds, hurried=hurried)
        for visit, sample in self._tracker.looks:
            if visit not in self._visitors:
                door_id = self.terms.door.id if self.terms.door else None
                self._visitors[visit] = _Visitor(self._access.camera_visit(self.terms.name, door_id))
            visitor = self._visitors[visit]
            # After a hold-up the person may have gone, so the door waits for a newer frame.
            is_stale = self.terms.door and visit.name and time.monotonic() - began > _STALE_SECONDS
            if not (is_stale or (visitor.at_door.attempt and visitor.at_door.attempt.accepted)):
                visitor.at_door.look(sample)
            if self.terms.door and sample.surroundings:
                self.saw_no_colour = sample.surroundings.colourless
            if visit.name and visitor.named_at is None:
                visitor.named_at = frame.seconds
        self._settle(frame.seconds)

    def wait(self, seconds: float) -> None:
        """Let time pass with no frame. Infinity ends every visit."""
        self._tracker.expire(seconds)
        self._settle(seconds)

    def _settle(self, seconds: float) -> None:
        for visit, visitor in list(self._visitors.items()):
            is_over = visit not in self._tracker.visits
            is_trying = visitor.named_at is not None and seconds - visitor.named_at < _LIVENESS_SECONDS
            if visit.is_announced and not is_trying:
                visitor.at_door.conclude()
            attempt = visitor.at_door.attempt
            visit.wants_looks = is_trying and not (attempt and attempt.recognised)
            if self.terms.keep_faces and attempt and visit.clearest:
                is_news = visitor.kept is None or visitor.kept[1] != attempt.id
                if is_news or (is_over and visitor.kept != (visit.clearest, attempt.id)):
                    visitor.kept_id = self._recent.keep(
                        self.terms.id, visit.clearest, attempt, visitor.kept_id
                    )
                    visitor.kept = visit.clearest, attempt.id
            if is_over:
                del self._visitors[visit]
