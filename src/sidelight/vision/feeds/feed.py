"""One camera's frames, read on a thread of its own that connects again whenever it must."""

import math
import threading
import time
from contextlib import closing
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from sidelight.types import Pixels
from sidelight.urls import SecretUrl
from sidelight.vision.capture import Frame
from sidelight.vision.feeds.address import Device
from sidelight.vision.feeds.connection import STALL_SECONDS, STOPPED, CameraError, Connection
from sidelight.vision.feeds.device import DeviceConnection
from sidelight.vision.feeds.rtsp import RtspConnection

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 4.0
_FIRST_FRAME_SECONDS = 35
_CLOSE_SECONDS = 2.0
_BLACK_LEVEL = 6
"""A frame is black when all but its brightest hundredth is darker than this, out of 255."""
_DARK = "it gives only dark frames; is the lens covered or the light off?"


class FeedState(StrEnum):
    CONNECTING = "connecting"
    WATCHING = "watching"
    DARK = "dark"
    OFFLINE = "offline"


class FeedStatus(NamedTuple):
    state: FeedState
    problem: str | None = None


class Feed:
    """Every frame is received, but only one that is being waited for is converted; none is ever queued.

    With `open_here`, a device is first opened on the caller's thread, which lets macOS ask for the camera.
    """

    def __init__(self, address: Device | SecretUrl, *, open_here: bool = False) -> None:
        self.connections = 0
        """How many have given frames."""
        self._address = address
        self._status = FeedStatus(FeedState.CONNECTING)
        self._started = time.monotonic()
        self._stalls_at, self._wanted_from = math.inf, 0.0
        self._frame: Frame | None = None
        self._delivered = threading.Condition()
        self._closed = threading.Event()
        opened = None
        if open_here and isinstance(address, Device):
            try:
                opened = DeviceConnection(address)
            except CameraError as error:
                raise CameraError(f"cannot open {address}: {error}") from None
        self._thread = threading.Thread(target=self._run, args=[opened], name=str(address), daemon=True)
        self._thread.start()

    @property
    def seconds(self) -> float:
        """The time now, on the clock of the frames."""
        return time.monotonic() - self._started

    @property
    def status(self) -> FeedStatus:
        """A driver can block for ever, so a stall is told by the clock."""
        status = self._status
        if status.state is not FeedState.OFFLINE and self.seconds > self._stalls_at:
            return FeedStatus(FeedState.OFFLINE, STOPPED if self.connections else "it gives no frames")
        return status

    def next_frame(self, *, wait: float, not_before: float = 0) -> Frame | None:
        """The first frame to arrive from now on, and from `not_before` on; None after `wait` seconds."""
        with self._delivered:
            self._wanted_from = not_before
            self._delivered.wait_for(lambda: self._frame or self._closed.is_set(), wait)
            frame, self._frame = self._frame, None
            if frame:
                self._wanted_from = math.inf
            return frame

    def stop(self) -> None:
        """Begin to close, without waiting."""
        self._closed.set()
        with self._delivered:
            self._delivered.notify_all()

    def close(self) -> None:
        self.stop()
        self._thread.join(_CLOSE_SECONDS)

    def _run(self, opened: Connection | None) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while opened or not self._closed.is_set():
            earlier = self.connections
            try:
                with closing(opened or _connect(self._address)) as connection:
                    self._read(connection)
            except CameraError as error:
                self._status = FeedStatus(FeedState.OFFLINE, str(error))
            except Exception as error:  # noqa: BLE001 - the camera must be tried again, and the text may hold its URL
                self._status = FeedStatus(FeedState.OFFLINE, f"reading it failed ({type(error).__name__})")
            opened = None
            worked = self.connections > earlier
            pause = _FIRST_PAUSE_SECONDS if worked else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            self._closed.wait(pause)

    def _read(self, connection: Connection) -> None:
        self._stalls_at, is_new = self.seconds + _FIRST_FRAME_SECONDS, True
        while not self._closed.is_set():
            connection.grab()
            now = self.seconds
            if now >= self._wanted_from:
                pixels = connection.pixels()
                if pixels is None:
                    continue
                self.connections += is_new
                self._stalls_at, is_new = now + STALL_SECONDS, False
                self._deliver(Frame(now, pixels))
            elif not is_new:
                self._stalls_at = now + STALL_SECONDS

    def _deliver(self, frame: Frame) -> None:
        is_black = _is_black(frame.pixels)
        with self._delivered:
            self._status = FeedStatus(FeedState.DARK, _DARK) if is_black else FeedStatus(FeedState.WATCHING)
            self._frame, self._wanted_from = frame, math.inf
            self._delivered.notify()


def _connect(address: Device | SecretUrl) -> Connection:
    if isinstance(address, Device):
        return DeviceConnection(address)
    if address.scheme.startswith("rtsp"):
        return RtspConnection(address)
    from sidelight.vision.feeds.mjpeg import MjpegConnection  # httpx is slow to import

    return MjpegConnection(address)


def _is_black(pixels: Pixels) -> bool:
    step = max(len(pixels) // 40, 1)
    some = pixels[::step, ::step]
    return bool(np.count_nonzero(some >= _BLACK_LEVEL) < some.size / 100)
