"""Cuts the two views of a face and its background that the anti-spoofing networks read."""

import cv2
import numpy as np

from sidelight.types import Box, Pixels, Surroundings
from sidelight.vision.picture import Picture

VIEW_SIZE = 80
BOX_SCALES = (2.7, 4.0)
SMALLEST_FRAME = 320
"""The longer side of the smallest picture that is taken for a camera's frame."""


def surroundings_of(picture: Picture, face: Box, roll: float) -> Surroundings | None:
    """Only the picture's format decides on None, since the person at the camera controls its content."""
    if picture.one_channel or max(picture.width, picture.height) < SMALLEST_FRAME:
        return None
    pixels = picture.pixels(min(VIEW_SIZE / BOX_SCALES[0] / max(face.width, 1), 1))
    box = Box(*(edge * pixels.shape[1] / picture.width for edge in face))
    views, boxes = zip(*(view_around(pixels, box, scale) for scale in BOX_SCALES), strict=True)
    for _ in range(round(roll / 90) % 4):
        views = tuple(np.ascontiguousarray(np.rot90(view)) for view in views)
        boxes = tuple(
            Box(top, VIEW_SIZE - right, bottom, VIEW_SIZE - left) for left, top, right, bottom in boxes
        )
    return Surroundings(views, boxes)


def view_around(pixels: Pixels, box: Box, scale: float) -> tuple[Pixels, Box]:
    """The box, enlarged as far as the frame allows and slid inside it; and where the box is in that view."""
    last_row, last_column = pixels.shape[0] - 1, pixels.shape[1] - 1
    width, height = max(box.width, 1), max(box.height, 1)
    scale = min(scale, last_row / height, last_column / width)
    left = max(min(box.centre.x - width * scale / 2, last_column - width * scale), 0)
    top = max(min(box.centre.y - height * scale / 2, last_row - height * scale), 0)
    right, bottom = (int(round(edge, 6)) for edge in (left + width * scale, top + height * scale))
    region = pixels[int(top) : bottom + 1, int(left) : right + 1]
    across, down = VIEW_SIZE / region.shape[1], VIEW_SIZE / region.shape[0]
    inside = Box(
        (box.left - left) * across,
        (box.top - top) * down,
        (box.right - left) * across,
        (box.bottom - top) * down,
    )
    # The networks learned from plain bilinear sampling, whose aliasing keeps a trace of fine texture.
    return np.asarray(cv2.resize(region, (VIEW_SIZE, VIEW_SIZE))), inside
