"""Turns every colour layout and bit depth into 8-bit RGB."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sidelight.types import Pixels

_SENSOR_DEPTHS = (8, 10, 12, 16, 32)
_STRIP_ROWS = 256


def rgb_of_image(image: Image.Image, reduction: int = 1) -> Pixels:
    image.load()
    if image.mode.startswith("I"):  # Pillow's own conversion clips these to white
        return rgb_of_array(_eight_bit(_array_of(image, image.mode, reduction)))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return rgb_of_array(_array_of(image, mode, reduction))


def rgb_of_array(array: Pixels) -> Pixels:
    """Takes grey, RGB or RGBA. A contiguous RGB array is returned as it is."""
    array = np.ascontiguousarray(array)
    if array.ndim == 2 or array.shape[2] == 1:
        return np.asarray(cv2.cvtColor(array, cv2.COLOR_GRAY2RGB))
    if array.shape[2] == 3:
        return array
    rgb: Pixels = np.asarray(cv2.cvtColor(array, cv2.COLOR_RGBA2RGB))
    # What no viewer shows must not be recognised. An alpha channel that is all zero is merely unused.
    hidden = array[..., 3] == 0
    if not hidden.all():
        rgb[hidden] = 255
    return rgb


def _array_of(image: Image.Image, mode: str, reduction: int) -> NDArray[Any]:
    """A strip at a time, since converting a whole image takes three more copies of it."""

    def strip(top: int) -> NDArray[Any]:
        rows = image.crop(
            (0, top * reduction, image.width, min((top + _STRIP_ROWS) * reduction, image.height))
        )
        return np.asarray(rows if rows.mode == mode else rows.convert(mode))[::reduction, ::reduction]

    first = strip(0)
    array = np.empty((math.ceil(image.height / reduction), *first.shape[1:]), first.dtype)
    for top in range(0, len(array), _STRIP_ROWS):
        array[top : top + _STRIP_ROWS] = strip(top) if top else first
    return array


def _eight_bit(grey: NDArray[np.integer]) -> Pixels:
    """Infrared and industrial cameras put 8, 10 or 12 bits into 16-bit files, so go by the bits in use."""
    used = int(grey.max()).bit_length()
    depth = next(depth for depth in _SENSOR_DEPTHS if depth >= used)
    eight_bit: Pixels = (grey.clip(min=0) >> (depth - 8)).astype(np.uint8)
    return eight_bit
