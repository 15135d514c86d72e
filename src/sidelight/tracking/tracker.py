"""Joins each frame's faces to those of earlier frames, and recognises them only as often as needed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sidelight.engines import Engine
from sidelight.errors import ImageError, InvalidArgumentError
from sidelight.gallery import Gallery
from sidelight.methods.consistency import outsiders
from sidelight.tracking.continuity import Snapshot, pairs
from sidelight.tracking.spotter import Spotter
from sidelight.tracking.track import Track
from sidelight.types import Box, Decision, ImageInput, Sample
from sidelight.vision.decode import Picture, open_picture

GONE_SECONDS = 1.0
"""A face that is out of view for longer makes a new appearance when it comes back."""


@dataclass(frozen=True, slots=True)
class Appearance:
    """A person is reported as soon as they are recognised, and anyone else once they have gone."""

    seconds: float
    """When the person was recognised, or when an unknown face came into view."""
    decision: Decision


class InView(NamedTuple):
    box: Box
    person: str | None


def follow(gallery: Gallery, frames: Iterable[tuple[float, ImageInput]]) -> Iterator[Appearance]:
    """The appearances in a video, given as (seconds, image) pairs."""
    tracker = Tracker(gallery)
    try:
        for seconds, image in frames:
            yield from tracker.update(image, seconds)
    except ImageError:  # a camera that fails does not undo what it saw
        yield from tracker.finish()
        raise
    yield from tracker.finish()


class Tracker:
    """Follows one video. A stranger is named with at most the gallery's `fpir` for each appearance."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._tracks: list[Track] = []
        self._spotter = Spotter()
        self._now = -math.inf

    @property
    def in_view(self) -> list[InView]:
        """The faces of the latest frame. One has a name only while its latest look bears the name out."""
        return [
            InView(track.box, track.name if track.confirmed else None)
            for track in self._tracks
            if track.last_seen == self._now
        ]

    def update(self, image: ImageInput, seconds: float) -> list[Appearance]:
        """Take the next frame, and return the appearances that it settles."""
        if not seconds >= self._now:
            raise InvalidArgumentError(f"frames must come in order of time: {seconds} follows {self._now}")
        picture, engine = open_picture(image), self._gallery.engine
        previous, self._now = self._now, seconds
        # A pause between two frames is no absence: a slow camera may give less than one a second.
        gone = [t for t in self._tracks if t.last_seen < previous and seconds - t.last_seen > GONE_SECONDS]
        appearances = self._end(gone)

        boxes = self._spotter.boxes(engine, picture, seconds, self._tracks)
        earlier = list(self._tracks)
        paired = pairs([track.box for track in earlier], boxes)
        for index, box in enumerate(boxes):
            track = earlier[paired[index]] if index in paired else self._begin(box)
            track.box = box
            was_hidden = track.last_seen < previous  # anyone may have stepped in meanwhile
            if (track.confirmed and was_hidden) or track.needs_look(picture.pixels(), seconds):
                track, settled = self._look(engine, picture, track)
                appearances += settled
            track.last_seen = seconds
        return appearances

    def finish(self) -> list[Appearance]:
        """End the video, and return the appearances that were still open."""
        return self._end(self._tracks)

    def _look(self, engine: Engine, picture: Picture, track: Track) -> tuple[Track, list[Appearance]]:
        """Recognise a face. If it has taken another's place, it goes on as a new track."""
        settled = []
        track.confirmed = False
        if (sample := engine.sample_at(picture, track.box)) is not None:
            (decision,) = self._gallery.identify(sample)
            if _is_someone_else(engine, track, sample, decision):
                settled = self._end([track])
                track = self._begin(track.box, after=track)
            reported = {track.earlier_name, *(each.name for each in self._tracks)}
            decision = track.record(sample, decision)
            if decision.accepted and decision.person not in reported:
                settled.append(Appearance(self._now, decision))
        track.looked_at, track.looked_like = self._now, Snapshot(picture.pixels(), track.box)
        return track, settled

    def _begin(self, box: Box, after: Track | None = None) -> Track:
        track = Track(box, self._now, self._now)
        if after and after.verdict_on_stranger is None:
            track.earlier_name = after.name or after.earlier_name
        self._tracks.append(track)
        return track

    def _end(self, tracks: list[Track]) -> list[Appearance]:
        self._tracks = [track for track in self._tracks if track not in tracks]
        return [
            Appearance(track.first_seen, verdict)
            for track in tracks
            if (verdict := track.verdict_on_stranger) is not None
        ]


def _is_someone_else(engine: Engine, track: Track, sample: Sample, decision: Decision) -> bool:
    if decision.accepted and track.name is not None:
        return decision.person != track.name
    return track.anchor is not None and outsiders(engine, [track.anchor], [sample])[0]
