"""Watches one camera, on threads that no other camera shares."""

import math
import time

import cv2
import numpy as np

from sidelight.access import Access
from sidelight.cameras.reception import Reception, Terms
from sidelight.engines.runtime import favour_throughput
from sidelight.errors import SidelightError
from sidelight.events.job import Job
from sidelight.events.troubles import sentence
from sidelight.types import Pixels
from sidelight.vision import align
from sidelight.vision.feeds.address import camera_address
from sidelight.vision.feeds.feed import Feed, FeedState, FeedStatus

_BUSY_PAUSE_SECONDS = 0.09
_IDLE_PAUSE_SECONDS = 0.23
"""Between the frames that are examined. Each is a little under a whole number of frames at common rates."""
_SLOW_FRAME_SECONDS = 0.15
_HURRY_SECONDS = 1.0
"""After a slow frame, less is done with each for this long."""
_WAIT_SECONDS = 0.5
_COLOUR_SECONDS = 2.0
_GREY_SPREAD = 3
_PICTURE_WIDTH = 960


class Watcher(Job):
    def __init__(self, access: Access, url: str, terms: Terms) -> None:
        super().__init__(f"camera {terms.name}")
        self.terms = terms
        """Whoever runs the job keeps them current."""
        self._access = access
        self._feed = Feed(camera_address(url))
        self._reception = Reception(access, terms)
        self._pixels: Pixels | None = None
        self._next_at = self._colour_due = self._hurry_until = 0.0
        self._is_grey = False
        self._status, self._since = FeedStatus(FeedState.CONNECTING), time.time()

    def picture(self) -> bytes | None:
        """The latest frame, as a JPEG. It is never stored."""
        if (pixels := self._pixels) is None:
            return None
        small = align.resized(pixels, min(_PICTURE_WIDTH / pixels.shape[1], 1))
        return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1].tobytes()

    def step(self) -> None:
        favour_throughput()
        self._follow_terms()
        frame = self._feed.next_frame(wait=_WAIT_SECONDS, not_before=self._next_at)
        if frame is None or not self.is_running:
            self._report(self._feed.status)
            self._reception.wait(self._feed.seconds)
            return
        self._pixels = frame.pixels
        if self.terms.door and frame.seconds >= self._colour_due:
            self._colour_due = frame.seconds + _COLOUR_SECONDS
            self._is_grey = _is_grey(frame.pixels)
        try:
            self._reception.receive(frame, hurried=frame.seconds < self._hurry_until)
        except SidelightError:
            self._report(
                FeedStatus(FeedState.OFFLINE, "its faces cannot be recognised; see what the service printed")
            )
            raise
        if self._feed.seconds - frame.seconds > _SLOW_FRAME_SECONDS:
            self._hurry_until = self._feed.seconds + _HURRY_SECONDS
        self._report(self._feed.status)
        self._next_at = frame.seconds + (
            _IDLE_PAUSE_SECONDS if self._reception.is_idle else _BUSY_PAUSE_SECONDS
        )

    def stop(self) -> None:
        super().stop()
        self._feed.stop()

    def close(self) -> None:
        self._feed.close()
        self._reception.wait(math.inf)

    def _follow_terms(self) -> None:
        terms, old = self.terms, self._reception.terms
        if terms == old:
            return
        doors = [each.door and (each.door.id, each.door.fmr, each.door.fpir) for each in (terms, old)]
        if doors[0] == doors[1]:
            self._reception.terms = terms
        else:
            ended, self._reception = self._reception, Reception(self._access, terms)
            ended.wait(math.inf)

    def _report(self, status: FeedStatus) -> None:
        if status != self._status:
            self._outages.note(status.problem)
            if status.state != self._status.state:
                self._since = time.time()
            self._status = status
        if status.state is FeedState.OFFLINE:
            self._pixels = None
        height, width = (None, None) if self._pixels is None else self._pixels.shape[:2]
        self._tell(
            state=status.state,
            detail=sentence(status.problem),
            since=self._since,
            width=width,
            height=height,
            colourless=self._is_grey or self._reception.saw_no_colour,
        )


def _is_grey(pixels: Pixels) -> bool:
    return bool(np.quantile(np.ptp(pixels[::32, ::32], axis=2), 0.99) <= _GREY_SPREAD)
