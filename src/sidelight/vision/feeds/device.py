"""A camera that is plugged into this machine."""

import time

import cv2

from sidelight.types import Pixels
from sidelight.vision.capture import grabbed_pixels
from sidelight.vision.feeds.address import Device
from sidelight.vision.feeds.connection import STALL_SECONDS, CameraError

_FIRST_FRAME_SECONDS = 15.0


class DeviceConnection:
    """Opening one may take many seconds on Windows, and macOS asks its user only on the main thread."""

    def __init__(self, device: Device) -> None:
        self._patience = _FIRST_FRAME_SECONDS
        self._capture = cv2.VideoCapture(device.number)
        if not self._capture.isOpened():
            self.close()
            raise CameraError("it was not found; is it plugged in, and may this program use it?")

    def grab(self) -> None:
        deadline, self._patience = time.monotonic() + self._patience, STALL_SECONDS
        while not self._capture.grab():
            if time.monotonic() >= deadline:
                raise CameraError("it gives no frames; was it unplugged, or is another program using it?")
            time.sleep(0.05)

    def pixels(self) -> "Pixels | None":
        return grabbed_pixels(self._capture)

    def close(self) -> None:
        self._capture.release()
