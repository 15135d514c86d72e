"""Reads RGB frames from a local video file or camera."""

import os
import queue
import re
import threading
import time
from collections.abc import Generator
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from sidelight.errors import ImageError
from sidelight.types import Pixels
from sidelight.vision.decode import check_size
from sidelight.vision.formats import is_video

__all__ = ["CameraError", "Frame", "camera_frames", "frames", "frames_from", "is_video", "timed_frames"]

CAMERA_PATIENCE_SECONDS = 5.0
_BLACK_LEVEL = 6
"""A frame is black when all but its brightest hundredth is darker than this, out of 255."""


class CameraError(ImageError):
    """A camera that cannot be opened, or gives no frames or only black ones."""


class Frame(NamedTuple):
    seconds: float
    """Since the video began."""
    pixels: Pixels


def frames_from(source: str | os.PathLike[str] | int, *, seconds: float | None = None) -> Generator[Frame]:
    """The first `seconds`, or all, of a video file or a camera. A camera is a number or /dev/videoN."""
    path = str(source) if isinstance(source, int) else os.fspath(source)
    if camera := re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", path):
        yield from camera_frames(int(camera[1]), seconds=seconds)
    else:
        with closing(timed_frames(path)) as video:
            yield from takewhile(lambda frame: seconds is None or frame.seconds < seconds, video)


def frames(path: str | os.PathLike[str]) -> Generator[Pixels]:
    """A video file's frames, upright as a player shows them."""
    return (frame.pixels for frame in timed_frames(path))


def timed_frames(path: str | os.PathLike[str]) -> Generator[Frame]:
    label = os.fspath(path)
    if not is_video(path):
        cause = (
            "it is not a video (MP4, MOV, AVI, MKV, WebM, MPEG)" if Path(path).exists() else "no such file"
        )
        raise ImageError(f"cannot read {label}: {cause}")
    # FFmpeg would take a relative name with a colon in it for a URL.
    capture = cv2.VideoCapture(os.fsencode(Path(path).absolute()), cv2.CAP_FFMPEG)  # type: ignore[call-overload]
    try:
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if capture.isOpened():
            check_size(int(width), int(height), label)
        pixels = _next_pixels(capture)
        if pixels is None:
            raise ImageError(f"cannot read {label}: the video is cut off, damaged or in an unknown codec")
        seconds, rate = 0.0, max(capture.get(cv2.CAP_PROP_FPS), 1)
        while pixels is not None:
            # Frames that a decoder holds back until the file ends may come with no time, which reads as 0.
            stated = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            seconds = stated if stated >= seconds else seconds + 1 / rate
            yield Frame(seconds, pixels)
            pixels = _next_pixels(capture)
    finally:
        capture.release()


def camera_frames(
    camera: int, *, seconds: float | None = None, patience: float = CAMERA_PATIENCE_SECONDS
) -> Generator[Frame]:
    """A camera's newest frames, for `seconds` or without end.

    Raises CameraError once it has given no frame, or only black ones, for `patience` seconds.
    """
    feed = _CameraFeed(camera)
    started = last_lit = time.monotonic()
    end = started + (float("inf") if seconds is None else seconds)
    trouble = "gives no frames; is another program using it?"
    try:
        while (now := time.monotonic()) < end:
            if now >= last_lit + patience:
                raise CameraError(f"camera {camera} {trouble}")
            pixels = feed.newest(wait=min(end, last_lit + patience) - now)
            if pixels is None:
                continue
            black = np.percentile(pixels[::8, ::8], 99) < _BLACK_LEVEL
            yield Frame(time.monotonic() - started, pixels)
            if black:
                trouble = "gives only dark frames; is the lens covered or the light off?"
            else:
                last_lit, trouble = time.monotonic(), "stopped giving frames; was it unplugged?"
        if last_lit == started:
            raise CameraError(f"camera {camera} {trouble}")
    finally:
        feed.stop()


class _CameraFeed:
    """Reads on a thread of its own, since a driver can block for ever, and drops frames that go stale."""

    def __init__(self, camera: int) -> None:
        self._camera = camera
        self._arrived: queue.Queue[Pixels | CameraError] = queue.Queue()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._read, name=f"camera {camera}", daemon=True)
        self._thread.start()

    def newest(self, wait: float) -> "Pixels | None":
        try:
            arrival = self._arrived.get(timeout=wait)
        except queue.Empty:
            return None
        if isinstance(arrival, CameraError):
            raise arrival
        return arrival

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=0.5)

    def _read(self) -> None:
        capture = cv2.VideoCapture(self._camera)
        try:
            if not capture.isOpened():
                reason = "is it plugged in, and may this user use it?"
                self._arrived.put(CameraError(f"cannot open camera {self._camera}; {reason}"))
                return
            while not self._stopped.is_set():
                pixels = _next_pixels(capture)
                if pixels is None:
                    self._stopped.wait(0.05)
                else:
                    self.newest(wait=0)
                    self._arrived.put(pixels)
        finally:
            capture.release()


def _next_pixels(capture: cv2.VideoCapture) -> "Pixels | None":
    found, bgr = capture.read()
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)) if found else None
