"""An RTSP stream, decoded by the FFmpeg that OpenCV brings."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from sidelight.errors import ImageError
from sidelight.types import Pixels
from sidelight.urls import SecretUrl
from sidelight.vision.capture import check_frame_size, displayed_pixels
from sidelight.vision.feeds.connection import REDIRECTS, STALL_SECONDS, STOPPED, WRONG_PASSWORD, CameraError
from sidelight.vision.feeds.lag import Lag
from sidelight.vision.feeds.rtsp_greeting import describe_status

_KEYFRAME_SECONDS = 30
"""Nothing can be decoded before a keyframe, and some cameras send few."""
_MOST_SKIPPED = 500
_REFUSALS = {
    None: "it does not speak RTSP on that port",
    200: "its stream cannot be decoded; choose H.264 or H.265 in the camera's settings",
    401: WRONG_PASSWORD,
    403: WRONG_PASSWORD,
    404: "it has no stream at that path",
}
# OpenCV takes these from the environment alone.
_SETTINGS = {
    "OPENCV_FFMPEG_IS_THREAD_SAFE": "1",  # or every camera waits while one is being opened
    "OPENCV_FFMPEG_LOGLEVEL": "-8",  # FFmpeg's own lines can quote the URL
}
_OPTIONS_VARIABLE = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
# Video comes over the one connection, so a server cannot point to other addresses or protocols.
_OPTIONS = (
    "rtsp_transport;tcp|protocol_whitelist;file,tcp,tls|allowed_media_types;video|"
    f"timeout;{STALL_SECONDS * 1e6:.0f}"
)


class RtspConnection:
    def __init__(self, url: SecretUrl) -> None:
        status = describe_status(url)
        if status and 300 <= status < 400:
            raise CameraError(REDIRECTS)
        patience = _KEYFRAME_SECONDS * 1000
        timeouts = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, patience, cv2.CAP_PROP_READ_TIMEOUT_MSEC, patience)
        with _options.applied():
            # Each further decoding thread would hold a frame back, and cost more in all.
            self._capture = cv2.VideoCapture(
                url.whole, cv2.CAP_FFMPEG, (*timeouts, cv2.CAP_PROP_N_THREADS, 1)
            )
        if not self._capture.isOpened():
            raise CameraError(_REFUSALS.get(status, f"it answered RTSP {status}"))
        try:
            check_frame_size(self._capture, "its picture")
        except ImageError as error:
            self.close()
            raise CameraError(str(error)) from None
        self._lag = Lag()

    def grab(self) -> None:
        """OpenCV reports a bad packet, a stall and a closed stream alike, so time and count tell which."""
        for _ in range(_MOST_SKIPPED):
            asked = time.monotonic()
            if self._capture.grab():
                self._lag.note(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic())
                if self._lag.is_hopeless:
                    raise CameraError("its frames come too late; lower its resolution or frame rate")
                if not self._lag.is_catching_up:
                    return
            elif time.monotonic() - asked > STALL_SECONDS / 2:
                break
        raise CameraError(STOPPED)

    def pixels(self) -> "Pixels | None":
        return displayed_pixels(self._capture)

    def close(self) -> None:
        self._capture.release()


class _Options:
    """Sets FFmpeg's options only while streams are being opened: a program may have captures of its own."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._opening = 0
        self._before = ""

    @contextmanager
    def applied(self) -> Iterator[None]:
        with self._lock:
            if not self._opening:
                self._before = os.environ.get(_OPTIONS_VARIABLE, "")
                os.environ.update({**_SETTINGS, _OPTIONS_VARIABLE: _OPTIONS})
            self._opening += 1
        try:
            yield
        finally:
            with self._lock:
                self._opening -= 1
                if not self._opening:
                    os.environ[_OPTIONS_VARIABLE] = self._before


_options = _Options()
