"""Reads RGB frames from a video file, a local camera or a network camera."""

import logging
import math
import os
from collections.abc import Generator
from contextlib import closing
from itertools import takewhile

from sidelight.types import Pixels
from sidelight.vision.capture import Frame
from sidelight.vision.feeds.address import camera_address, names_a_camera
from sidelight.vision.feeds.connection import CameraError
from sidelight.vision.feeds.feed import Feed, FeedState
from sidelight.vision.formats import is_video
from sidelight.vision.video_file import timed_frames

__all__ = ["CameraError", "Frame", "camera_frames", "frames", "frames_from", "is_video", "timed_frames"]

_CHECK_SECONDS = 0.25

_log = logging.getLogger("sidelight")


def frames_from(source: str | os.PathLike[str] | int, *, seconds: float | None = None) -> Generator[Frame]:
    """The first `seconds`, or all, of a video file or a camera: a number, /dev/videoN or a stream's URL."""
    given = str(source) if isinstance(source, int) else os.fspath(source)
    if names_a_camera(given):
        yield from camera_frames(given, seconds=seconds)
    else:
        with closing(timed_frames(given)) as video:
            yield from takewhile(lambda frame: seconds is None or frame.seconds < seconds, video)


def frames(path: str | os.PathLike[str]) -> Generator[Pixels]:
    """A video file's frames, upright as a player shows them."""
    return (frame.pixels for frame in timed_frames(path))


def camera_frames(camera: int | str, *, seconds: float | None = None) -> Generator[Frame]:
    """A camera's newest frames, for `seconds` or without end. Once it has given one, outages are waited out.

    Raises CameraError if it gives no frame at all, or if all those of the `seconds` were black.
    """
    address = camera_address(str(camera))
    with closing(Feed(address, open_here=True)) as feed:
        started, reported, was_lit = None, FeedState.WATCHING, False
        while started is None or feed.seconds - started < (math.inf if seconds is None else seconds):
            frame, (state, problem) = feed.next_frame(wait=_CHECK_SECONDS), feed.status
            if started is None and frame is None and state is FeedState.OFFLINE:
                raise CameraError(f"cannot watch {address}: {problem}")
            if state not in (reported, FeedState.CONNECTING):
                reported = state
                _log.warning("%s: %s", address, f"{problem}; still watching." if problem else "it is back.")
            if frame:
                started = frame.seconds if started is None else started
                was_lit |= state is not FeedState.DARK
                yield Frame(frame.seconds - started, frame.pixels)
        if not was_lit:
            raise CameraError(f"cannot watch {address}: {problem}")
