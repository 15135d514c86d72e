"""Reads a video file to its end, past any damage, and logs what had to be left out."""

import logging
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import cv2
import numpy as np

from sidelight.errors import ImageError
from sidelight.vision.capture import Frame, check_frame_size, displayed_pixels
from sidelight.vision.containers import promise_of
from sidelight.vision.formats import is_video
from sidelight.vision.labels import label_of

_MOST_BAD_PACKETS = 10_000
"""OpenCV reports a bad packet and the end of a file alike, so the end is a long run of failures."""
_MOST_NOTES = 5

_log = logging.getLogger("sidelight")


def timed_frames(path: str | os.PathLike[str]) -> Generator[Frame]:
    """A video file's frames and their times. Whatever is skipped is a warning of the `sidelight` logger."""
    label = label_of(path)
    if not is_video(path):
        known = "it is not a video (MP4, MOV, AVI, MKV, WebM, MPEG, MPEG-TS)"
        raise ImageError(f"cannot read {label}: {known if os.path.lexists(path) else 'no such file'}")
    # FFmpeg would take a relative name with a colon in it for a URL.
    capture = cv2.VideoCapture(os.fsencode(Path(path).absolute()), cv2.CAP_FFMPEG)  # type: ignore[call-overload]
    try:
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        check_frame_size(capture, label)
        rate = max(capture.get(cv2.CAP_PROP_FPS), 1)
        times: list[float] = []
        notes = _Notes(label)
        for frame, follows_damage in _decoded(capture, rate):
            if follows_damage:
                notes.add(f"is damaged at {frame.seconds:.1f} s; the frames lost there were skipped")
            times.append(frame.seconds)
            yield frame
        if not times:
            raise ImageError(f"cannot read {label}: the video is cut off, damaged or in an unknown codec")
        stated_frames, end = capture.get(cv2.CAP_PROP_FRAME_COUNT), times[-1] + 1 / rate
        if not notes.count and len(times) < stated_frames:
            for before, after in _gaps(times, rate):
                notes.add(f"has lost its frames between {before:.1f} s and {after:.1f} s; they were skipped")
        promise = promise_of(Path(path), stated_frames / rate)
        if promise.is_cut_short:
            _log.warning("%s is cut short: it was read to %.1f s, and the rest is missing.", label, end)
        elif len(times) < stated_frames and end < promise.seconds:
            _log.warning("%s gave only %.1f s of video; the rest is damaged, and was skipped.", label, end)
    finally:
        capture.release()


def _decoded(capture: cv2.VideoCapture, rate: float) -> Iterator[tuple[Frame, bool]]:
    """Each frame that can be decoded, and whether bad packets came just before it."""
    seconds, failures = 0.0, 0
    while failures < _MOST_BAD_PACKETS and capture.isOpened():
        pixels = displayed_pixels(capture) if capture.grab() else None
        if pixels is None:
            failures += 1
            continue
        # Frames that a decoder holds back until the file ends may come with no time, which reads as 0.
        stated = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        seconds = stated if stated >= seconds else seconds + 1 / rate
        yield Frame(seconds, pixels), failures > 0
        failures = 0


def _gaps(times: list[float], rate: float) -> list[tuple[float, float]]:
    """Where frames are missing from a steady video. Some containers step over damage without an error."""
    steps = np.diff(times) * rate
    is_steady = np.count_nonzero(np.abs(steps - 1) < 0.1) >= 0.9 * len(steps)
    return [(times[index], times[index + 1]) for index in np.flatnonzero(steps > 1.9)] if is_steady else []


class _Notes:
    """Keeps a badly damaged file from filling the screen."""

    def __init__(self, label: str) -> None:
        self._label = label
        self.count = 0

    def add(self, damage: str) -> None:
        self.count += 1
        if self.count <= _MOST_NOTES:
            _log.warning("%s %s.", self._label, damage)
        elif self.count == _MOST_NOTES + 1:
            _log.warning("%s is damaged in further places, which were skipped too.", self._label)
