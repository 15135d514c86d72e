"""Where a camera is: the number of a local device, or a stream's URL."""

import re
from dataclasses import dataclass

from sidelight.urls import SecretUrl
from sidelight.vision.labels import is_url

_DEVICE = re.compile(r"(?:/dev/video)?([0-9]{1,4})")


@dataclass(frozen=True, slots=True)
class Device:
    number: int

    def __str__(self) -> str:
        return f"camera {self.number}"


def names_a_camera(text: str) -> bool:
    return bool(_DEVICE.fullmatch(text)) or is_url(text)


def camera_address(text: str) -> Device | SecretUrl:
    if device := _DEVICE.fullmatch(text.strip()):
        return Device(int(device[1]))
    return SecretUrl.parse(text, "a camera's address", ("rtsp", "rtsps", "http", "https"))
