"""Evens out the light in a view. The networks take deep shadow and dimness as signs of a live face."""

import cv2
import numpy as np

from sidelight.types import Box, Floats, Pixels

_ORDINARY_FALLOFF = 1.5
"""A turned head, or a window, makes one side of a face this much brighter than the other."""
_ORDINARY_LEVEL = 110
_HIGHLIGHT = 0.9


def evenly_lit(view: Pixels, face: Box) -> Pixels:
    """The view with its one-sided light and its dimness undone. Ordinary light is left as it is."""
    top, bottom = _middle(face.top, face.bottom, 0.15, len(view))
    left, right = _middle(face.left, face.right, 0.08, len(view))
    brightness = np.maximum(np.maximum(view[..., 0], view[..., 1]), view[..., 2]).astype(np.float32)
    gains = _gains(brightness[top:bottom].mean(axis=0), left, right)[None]
    gains = gains * _gains((brightness * gains)[:, left:right].mean(axis=1), top, bottom)[:, None]
    lit = view * gains[..., None]
    level, exposure = float(lit[top:bottom, left:right].mean()), 1.0
    if level < _ORDINARY_LEVEL:
        # A dark face before a bright wall is well exposed already.
        headroom = 255 / (float(np.quantile((brightness * gains)[::2, ::2], _HIGHLIGHT)) + 1)
        exposure = max(min(_ORDINARY_LEVEL / (level + 0.5), headroom), 1)
    return np.asarray(cv2.convertScaleAbs(lit, alpha=exposure))


def _gains(profile: Floats, start: int, end: int) -> Floats:
    """The gain for each column or row that lifts the face's dark side toward its bright side."""
    blurred = cv2.GaussianBlur(
        np.log1p(profile)[None], (0, 0), (end - start) / 12, borderType=cv2.BORDER_REPLICATE
    )
    across = np.exp(blurred[0, start:end])
    # Light falls off steadily, so a dip on the way is an eye or a nostril, and stays.
    toward_light = 1 if across[: len(across) // 2].mean() < across[len(across) // 2 :].mean() else -1
    light = np.maximum.accumulate(across[::toward_light])[::toward_light]
    falloff = float(light.max() / light.min())
    strength = min(max(falloff / _ORDINARY_FALLOFF - 1, 0), 1)
    gains = (light.max() / light) ** strength
    return np.asarray(np.interp(np.arange(len(profile)), np.arange(start, end), gains), np.float32)


def _middle(start: float, end: float, margin: float, size: int) -> tuple[int, int]:
    """A span without its margins, inside the view and at least two pixels long."""
    first = min(max(int(start + margin * (end - start)), 0), size - 2)
    return first, min(max(int(end - margin * (end - start)) + 1, first + 2), size)
