"""Takes frames from OpenCV's captures as a player would show them."""

from typing import NamedTuple

import cv2
import numpy as np

from sidelight.types import Pixels
from sidelight.vision.decode import check_size

_WIDEST_PIXEL = 8
"""A pixel aspect ratio beyond this is a damaged header."""


class Frame(NamedTuple):
    seconds: float
    """Since the video began."""
    pixels: Pixels


def check_frame_size(capture: cv2.VideoCapture, label: str) -> None:
    """Refuse an oversized video before any frame is converted. A stream may not state its size yet."""
    width, height = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    check_size(max(round(width * max(_pixel_aspect(capture), 1)), 1), max(height, 1), label)


def grabbed_pixels(capture: cv2.VideoCapture) -> "Pixels | None":
    """The frame that was last grabbed, in RGB."""
    found, pixels = capture.retrieve()
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels)) if found else None


def displayed_pixels(capture: cv2.VideoCapture) -> "Pixels | None":
    """The same with square pixels, for a video that may state another shape."""
    pixels = grabbed_pixels(capture)
    if pixels is not None and (aspect := _pixel_aspect(capture)) != 1:
        height, width = pixels.shape[:2]
        if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180:  # the stored width has been turned upright
            height = max(round(height * aspect), 1)
        else:
            width = max(round(width * aspect), 1)
        return np.asarray(cv2.resize(pixels, (width, height)))
    return pixels


def _pixel_aspect(capture: cv2.VideoCapture) -> float:
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    return across / down if down > 0 and 1 / _WIDEST_PIXEL <= across / down <= _WIDEST_PIXEL else 1.0
