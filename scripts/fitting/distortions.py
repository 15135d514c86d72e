"""Kinds of damage for the quality network's later rounds: those that it must know best, and subtle ones."""

import cv2
import numpy as np

from scripts.fitting import damage
from scripts.fitting.damage import KINDS, as_bytes, moved, places


def smeared(image, strength, draw):
    """Along a straight line, and mostly sideways or up and down, as when a person walks past."""
    length = int(len(image) * 0.11 * strength) * 2 + 3
    kernel = np.zeros((length, length), np.float32)
    kernel[length // 2] = 1
    angle = draw.choice([0, 0, 90, draw.uniform(0, 180)]) + draw.normal(0, 4)
    kernel = cv2.warpAffine(kernel, cv2.getRotationMatrix2D((length // 2,) * 2, angle, 1), kernel.shape)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def thickened(image, strength, draw):
    side = int(len(image) * 0.06 * strength) + 2
    shape = cv2.getStructuringElement(int(draw.integers(3)), (side, side))
    operation = draw.choice(
        [cv2.MORPH_ERODE, cv2.MORPH_ERODE, cv2.MORPH_DILATE, cv2.MORPH_OPEN, cv2.MORPH_CLOSE]
    )
    return cv2.morphologyEx(image, int(operation), shape)


def combed(image, strength, draw):
    x, y = places(image)
    angle = draw.choice([0, 0, np.pi / 2]) + draw.normal(0, 0.1)
    wave = np.sign(np.sin((y * np.cos(angle) + x * np.sin(angle)) * draw.uniform(50, 180)))
    shift = wave * (0.015 + 0.07 * strength)
    return moved(image, x + shift * np.cos(angle), y - shift * np.sin(angle))


def ghosted(image, strength, draw):
    shift = draw.choice([0, 0, np.pi / 2, draw.uniform(0, np.pi)]) + draw.normal(0, 0.05)
    across, down = (0.015 + 0.08 * strength) * np.array([np.cos(shift), np.sin(shift)])
    x, y = places(image)
    return (moved(image, x + across, y + down) + moved(image, x - across, y - down)) / 2


def cartooned(image, strength, draw):
    flat = cv2.medianBlur(as_bytes(image), int(len(image) * 0.025 * strength) * 2 + 3)
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    paper = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 9, 9 - 7 * strength)
    step = int(draw.integers(1, 2 + 50 * strength))
    return (flat // step * step) * paper[..., None]


def bulged(image, strength, draw):
    x, y = places(image)
    zoom = np.exp(
        draw.choice([-0.8, 0.6]) * strength * np.exp(-(x**2 + (y - 0.15) ** 2) / draw.uniform(0.1, 0.4))
    )
    return moved(image, x * zoom, (y - 0.15) * zoom + 0.15)


def stretched(image, strength, draw):
    x, y = places(image)
    change = draw.normal(0, 0.28 * strength, 2)
    return moved(image, x * np.exp(change[0]) + y * change[1], y * np.exp(-change[0]))


_COMMON = (
    damage.out_of_focus,
    damage.doubled,
    damage.compressed,
    damage.pixelated,
    damage.overexposed,
    damage.hazy,
    damage.masked,
)
EVERYDAY_KINDS = [*[("blurred", smeared)] * 3, *(each for each in KINDS if each[1] in _COMMON)]
FILTER_KINDS = [("altered", kind) for kind in (thickened, thickened, combed, cartooned, bulged, stretched)]
STUDIO_KINDS = [
    *[("blurred", smeared), ("blurred", ghosted), ("altered", thickened)] * 5,
    *[("altered", damage.warped), ("altered", damage.torn)] * 2,
    *FILTER_KINDS,
    *KINDS,
]
"""For sharp frontal faces, which slight damage makes far more alike than it does ordinary photos."""
