"""Measures the light on a face, and evens out pictures in which a detector finds nothing."""

import cv2
import numpy as np

from sidelight.types import Box, Floats, Light, Pixels

_DARK_PICTURE = 60
_SHADOW = 20
_SHADOW_CURVE = (255 * np.arange(256) / (np.arange(256) + 12)).astype(np.uint8)
_BLOCKS_OF_A_FACE = 9
_HAZE = 100
_DETAIL = 24


def grey(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def measure_light(crop: Pixels, landmarks: Floats) -> Light:
    """Compare the two cheeks: from the eyes down to the mouth, out to a little beyond each eye."""
    (left, top), (right, bottom) = landmarks.min(axis=0).tolist(), landmarks.max(axis=0).tolist()
    margin = 0.15 * (right - left) + 1
    # Halving at the middle, not at the nose, keeps both parts on the skin when the head is turned.
    first, middle, last = (max(round(x), 0) for x in (left - margin, (left + right) / 2, right + margin))
    rows = crop[max(round(top), 0) : max(round(bottom), 0) + 1]
    left_level, right_level = _level(rows[:, first:middle]), _level(rows[:, middle:last])
    total = left_level + right_level
    return Light(level=total / 2, balance=(left_level - right_level) / total if total else 0.0)


def sharpness(crop: Pixels) -> float:
    """Fine detail as a share of coarse detail in the middle of a crop; brightness and contrast cancel."""
    quarter = len(crop) // 4
    fine = cv2.pyrDown(grey(crop[quarter:-quarter, quarter:-quarter]).astype(np.float32))
    coarse = cv2.pyrDown(cv2.pyrDown(fine))
    fine_detail, coarse_detail = (float(np.abs(cv2.Laplacian(level, -1)).mean()) for level in (fine, coarse))
    return fine_detail / (coarse_detail + 1e-3)


def evenness(crop: Pixels) -> float:
    """The darker fifth of a frontal face over the brighter fifth: low under hard light from any direction."""
    levels = np.sort(crop[80:144:4, 62:130:4, 1], axis=None)
    return int(levels[len(levels) // 5]) / (int(levels[-len(levels) // 5]) + 1)


def blank_share(crop: Pixels) -> float:
    """How much of a crop's middle is pure black: where the picture ended, or no light fell."""
    margin = len(crop) // 7
    middle = crop[margin:-margin:4, margin:-margin:4, 1]
    return 1 - int(np.count_nonzero(middle)) / middle.size


def contrast(pixels: Pixels) -> float:
    """How many grey levels lie between the darkest pixel and the brightest."""
    darkest, brightest, *_ = cv2.minMaxLoc(grey(pixels))
    return brightest - darkest


def is_blank(pixels: Pixels) -> bool:
    return contrast(pixels) < 2


def part_with_detail(pixels: Pixels) -> Box:
    """The box outside which the picture is plain."""
    edges = cv2.morphologyEx(grey(pixels), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    left, top, width, height = cv2.boundingRect(cv2.threshold(edges, _DETAIL, 1, cv2.THRESH_BINARY)[1])
    return Box(left, top, left + width, top + height)


def is_dark(pixels: Pixels) -> bool:
    return bool(max(cv2.mean(pixels)) < _DARK_PICTURE)


def lifted(pixels: Pixels) -> Pixels:
    """Raise the shadows by the gamma that brings the mean to mid-grey."""
    gamma = np.clip(np.log(0.5) / np.log(np.clip(_level(pixels), 0.002, 0.9)), 0.15, 0.7)
    table = 255 * (np.arange(256) / 255) ** gamma
    return stretched(np.asarray(cv2.LUT(pixels, table.astype(np.uint8))))


def with_hidden_tones(pixels: Pixels) -> "Pixels | None":
    """The picture with its haze or its deep shadows spread over the range. None if it has neither."""
    if contrast(pixels) < _HAZE:
        return lifted(stretched(pixels))
    blocks = cv2.blur(np.maximum(pixels[::4, ::4, 0], pixels[::4, ::4, 1]), (3, 3))
    if np.count_nonzero((blocks > 0) & (blocks < _SHADOW)) >= _BLOCKS_OF_A_FACE:
        return np.asarray(cv2.LUT(pixels, _SHADOW_CURVE))
    return None


def stretched(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX))


def flattened(pixels: Pixels) -> Pixels:
    """Divide by the local brightness (single-scale retinex), which takes out broad shadows."""
    smooth = cv2.GaussianBlur(grey(pixels).astype(np.float32), (0, 0), 0.8) + 2
    reach = max(pixels.shape[:2]) // 8 | 1
    ratio = smooth / cv2.blur(cv2.blur(smooth, (reach, reach)), (reach, reach))
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(np.sqrt(ratio), alpha=150), cv2.COLOR_GRAY2RGB))


def _level(pixels: Pixels) -> float:
    red, green, blue = cv2.mean(pixels)[:3] if pixels.size else (0, 0, 0)
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255
