"""Joins each frame's faces to those of earlier frames, and recognises them only as often as needed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sidelight.engines import Engine
from sidelight.errors import ImageError, InvalidArgumentError
from sidelight.gallery import Gallery
from sidelight.gallery.decisions import after_refusals
from sidelight.tracking.continuity import Snapshot, pairs
from sidelight.tracking.spotter import Spotter
from sidelight.tracking.track import Track
from sidelight.tracking.visit import Visit
from sidelight.tracking.visitors import Visitors
from sidelight.tracking.window import Window
from sidelight.types import Box, Decision, ImageInput, Pixels, Sample
from sidelight.vision.decode import open_picture

GAP_SECONDS = 5.0
"""Someone who is out of view for longer makes a new visit when they come back."""
_LOST_SECONDS = 1.0
"""After this, a face in the same place is no longer taken for the same one."""
_SURROUNDINGS = 2.0
_HURRIED_LOOKS = 1


@dataclass(frozen=True, slots=True)
class Appearance:
    """A member is reported as soon as they are recognised, and a stranger once that is no longer likely."""

    seconds: float
    """When the person was recognised, or when an unknown face came into view."""
    decision: Decision


class InView(NamedTuple):
    box: Box
    person: str | None


def follow(
    gallery: Gallery, frames: Iterable[tuple[float, ImageInput]], *, gap: float = GAP_SECONDS
) -> Iterator[Appearance]:
    """The appearances in a video, given as (seconds, image) pairs. One lasts across `gap` seconds away."""
    tracker = Tracker(gallery, gap=gap)
    try:
        for seconds, image in frames:
            yield from tracker.update(image, seconds)
    except ImageError:  # a camera that fails does not undo what it saw
        yield from tracker.finish()
        raise
    yield from tracker.finish()


class Tracker:
    """Follows one video. A stranger is named with at most the gallery's `fpir` for each appearance."""

    def __init__(self, gallery: Gallery, *, gap: float = GAP_SECONDS) -> None:
        self._gallery = gallery
        self.looks: list[tuple[Visit, Sample]] = []
        """The faces of the latest frame that were looked at."""
        self._gap = gap
        self._visitors = Visitors()
        self._tracks: list[Track] = []
        self._spotter = Spotter()
        self._now = -math.inf
        self._shape: tuple[int, ...] = ()

    @property
    def visits(self) -> list[Visit]:
        """Those that are under way."""
        return self._visitors.visits

    @property
    def in_view(self) -> list[InView]:
        """The faces of the latest frame. One has a name only while its latest look bears the name out."""
        return [InView(track.box, track.visit.name if track.confirmed else None) for track in self._seen()]

    @property
    def is_idle(self) -> bool:
        """Whether nothing is happening, so that a few frames a second will do."""
        is_settled = all(visit.is_settled for visit in self._followed())
        return is_settled and not self._spotter.is_stirring(self._now)

    def update(self, image: ImageInput, seconds: float, *, hurried: bool = False) -> list[Appearance]:
        """Take the next frame, and return the appearances that it settles.

        When `hurried`, only the most pressing faces are looked at, so that the others are not lost track of.
        """
        if not seconds >= self._now:
            raise InvalidArgumentError(f"frames must come in order of time: {seconds} follows {self._now}")
        pixels, engine = open_picture(image).pixels(), self._gallery.engine
        appearances = self.expire(seconds)
        if pixels.shape != self._shape:
            self._shape, self._tracks = pixels.shape, []
        seen, self._now, self.looks = self._seen(), seconds, []
        # A pause between two frames does not lose a face: a slow camera may give less than one a second.
        self._tracks = [t for t in self._tracks if t in seen or seconds - t.last_seen <= _LOST_SECONDS]

        boxes, earlier = self._spotter.boxes(engine, pixels, seconds, seen, hurried), list(self._tracks)
        paired = pairs([track.box for track in earlier], boxes)
        tracks = [earlier[paired[n]] if n in paired else self._begin(box) for n, box in enumerate(boxes)]
        for track, box in zip(tracks, boxes, strict=True):
            track.box, track.last_seen = box, seconds
        # Anyone may have stepped in while a named face was hidden.
        waiting = [t for t in tracks if (t.confirmed and t not in seen) or t.needs_look(pixels, seconds)]
        waiting.sort(key=lambda track: -track.urgency(seconds))
        for rank, track in enumerate(waiting):
            track.confirmed = False
            if rank < _HURRIED_LOOKS or not hurried:
                appearances += self._look(engine, pixels, track)
        for track in tracks:
            track.visit.see(track.box, pixels.shape, seconds)
        due = self._visitors.strangers(engine, self._followed(), seconds)
        return sorted(appearances + _strangers(due), key=lambda appearance: appearance.seconds)

    def expire(self, seconds: float) -> list[Appearance]:
        """End the visits that are over by then. `update` does so itself; call this while no frames come."""
        over = self._visitors.end(seconds - self._gap)
        self._tracks = [track for track in self._tracks if track.visit not in over]
        if over and not self.visits:
            # A face that was still there when the frames stopped must be found again.
            self._spotter = Spotter()
        return _strangers([visit for visit in over if visit.patience.came_near])

    def finish(self) -> list[Appearance]:
        """End the video, and return the appearances that were still open."""
        return self.expire(math.inf)

    def _seen(self) -> list[Track]:
        return [track for track in self._tracks if track.last_seen == self._now]

    def _followed(self) -> list[Visit]:
        return [track.visit for track in self._tracks]

    def _begin(self, box: Box) -> Track:
        self._tracks.append(Track(box, self._now, self._visitors.begin(self._now)))
        return self._tracks[-1]

    def _look(self, engine: Engine, pixels: Pixels, track: Track) -> list[Appearance]:
        track.looked_at, track.looked_like = self._now, Snapshot(pixels, track.box)
        if (sample := _sample_at(engine, pixels, track.box)) is None:
            if track.visit.best is None:  # the detector was mistaken
                self._tracks.remove(track)
            return []
        (match,) = self._gallery.identify(sample)
        present = [each.visit for each in self._seen()]
        visit = track.visit = self._visitors.owner(engine, track.visit, sample, match, present, self._now)
        decision = after_refusals(visit.refusals, match)
        is_news = decision.accepted and visit.name is None
        visit.see(track.box, pixels.shape, self._now)
        visit.record(engine, sample, decision)
        visit.is_announced |= is_news
        track.confirmed = decision.accepted
        self.looks.append((visit, sample))
        if not is_news:
            return []
        self._visitors.forget_glimpses_of(engine, sample, self._followed())
        return [Appearance(self._now, decision)]


def _sample_at(engine: Engine, pixels: Pixels, box: Box) -> Sample | None:
    """The quick way doubts a masked or rolled face, which the full search may still vouch for."""
    if sample := engine.sample_at(pixels, box):
        return sample
    found = Window(pixels, [box], _SURROUNDINGS).find(engine)
    return next((found[index] for index in pairs([box], [each.face.box for each in found])), None)


def _strangers(visits: list[Visit]) -> list[Appearance]:
    """Announce those that have not been."""
    unannounced = [visit for visit in visits if not visit.is_announced]
    for visit in unannounced:
        visit.is_announced = True
    return [Appearance(visit.first_seen, visit.best) for visit in unannounced if visit.best is not None]
