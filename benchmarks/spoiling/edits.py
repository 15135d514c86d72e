"""Edits to the face itself, as filters and drawing tools make them."""

import cv2
import numpy as np

from benchmarks.spoiling.tools import as_bytes, at, grain, grid, moved


def masked(pixels, box, level):
    corners = at(box, 0.05, 0.8 - 0.1 * level), at(box, 0.95, 1)
    return cv2.rectangle(pixels.copy(), *corners, (150, 190, 230), -1)


def painted(pixels, box, level):
    shape = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(box.width * 0.025 * (level + 0.7)),) * 2)
    return cv2.erode(pixels, shape)


def dark_glasses(pixels, box, level):
    pixels = pixels.copy()
    for x in (0.28, 0.72):
        cv2.circle(pixels, at(box, x, 0.39), round(box.width * (0.09 + 0.05 * level)), (10, 10, 10), -1)
    return pixels


def big_eyed(pixels, box, level):
    x, y = grid(pixels)
    for across, down in (at(box, 0.28, 0.39), at(box, 0.72, 0.39)):
        pull = 0.17 * level * np.exp(-((x - across) ** 2 + (y - down) ** 2) / (0.18 * box.width) ** 2)
        x, y = x - (x - across) * pull, y - (y - down) * pull
    return moved(pixels, x, y)


def drawn_glasses(pixels, box, level):
    pixels, width = pixels.copy(), max(round(box.width * 0.018 * level), 1)
    for x in (0.29, 0.71):
        cv2.circle(pixels, at(box, x, 0.4), round(box.width * 0.17), (10, 10, 10), width, cv2.LINE_AA)
    return pixels


def _ovals(pixels, box, *ovals):
    """A soft cover from 0 to 1. Each oval is its centre and half axes, in shares of the box."""
    cover = np.zeros(pixels.shape[:2], np.float32)
    for x, y, across, down in ovals:
        cv2.ellipse(
            cover, at(box, x, y), (round(box.width * across), round(box.width * down)), 0, 0, 360, 1, -1
        )
    return cv2.GaussianBlur(cover, (0, 0), box.width * 0.02)[..., None]


def made_up(pixels, box, level):
    cover = _ovals(pixels, box, (0.29, 0.39, 0.14, 0.08), (0.71, 0.39, 0.14, 0.08), (0.5, 0.76, 0.2, 0.07))
    return as_bytes(pixels * (1 - 0.27 * level * cover))


def slimmed(pixels, box, level):
    x, y = grid(pixels)
    below = np.clip(2.5 * (y - box.centre.y) / box.height, 0, 1)
    return moved(pixels, x + (x - box.centre.x) * 0.13 * level * below, y)


def made_symmetric(pixels, box, level):
    x, y = grid(pixels)
    line = box.centre.x + box.width * 0.04 * (level - 2)
    return moved(pixels, line - np.abs(x - line), y)


def flag_painted(pixels, box, level):
    x, _ = grid(pixels)
    flag = np.array([(0.1, 0.3, 1), (1.2, 1.2, 1.2), (1.1, 0.15, 0.15)])
    paint = flag[np.clip(3 * (x - box.left) / box.width, 0, 2).astype(int)]
    return as_bytes(pixels * (1 + (paint - 1) * level / 3 * _ovals(pixels, box, (0.5, 0.52, 0.46, 0.6))))


def _hair(pixels, box, cover):
    strands = cv2.blur(grain.normal(40, 60, pixels.shape[:2]), (1, max(round(box.width / 12), 1)))
    return as_bytes(pixels * (1 - cover) + cover * strands[..., None] * (1.2, 0.9, 0.7))


def bearded(pixels, box, level):
    beard = _ovals(pixels, box, (0.5, 0.9, 0.2 + 0.08 * level, 0.16 + 0.06 * level))
    return _hair(pixels, box, beard * (1 - _ovals(pixels, box, (0.5, 0.76, 0.15, 0.045))))


def fringed(pixels, box, level):
    return _hair(pixels, box, _ovals(pixels, box, (0.5, 0.06 * level, 0.55, 0.3)))


def freckled(pixels, box, level):
    spots = grain.normal([(0.27, 0.58), (0.73, 0.58), (0.5, 0.52)], 0.08, (15 * level, 3, 2)).reshape(-1, 2)
    cover = _ovals(pixels, box, *((x, y, 0.02, 0.02) for x, y in spots))
    return as_bytes(pixels * (1 - np.minimum(2 * cover, 1) * (0.4, 0.6, 0.7)))
