"""Measures how far the nose stands out of the plane of the face, from two views.

Any two views of a flat picture are related by one homography. So after the best homography has laid one view
on the other, nothing is left to move in a print, while a real nose has shifted the way that the head turned.
The shift is read from the pixels: a landmark network sees some depth even in a tilted print.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from sidelight.liveness.turns import Turn
from sidelight.types import Floats, Pixels, Sample
from sidelight.vision import align

_PARALLAX_NEEDED = 0.04
"""Flat prints stay under 0.01; a head that turns by 30 degrees gives about 0.1."""
_SIZE = 96
_TEMPLATE = align.template(_SIZE)
_EYE_DISTANCE = float(_TEMPLATE[1, 0] - _TEMPLATE[0, 0])
_EYES_AND_MOUTH = [0, 1, 3, 4]
_REFINEMENTS = 2
_GRID = np.stack(np.meshgrid(np.arange(_SIZE), np.arange(_SIZE)), axis=-1).astype(np.float32)


def shows_depth(front: Sample, turned: Sequence[Sample], turns: Sequence[Turn]) -> bool:
    """Whether the nose shifted the way of the turn, in the median of the turns."""
    shifts = [nose_parallax(front, each) @ turn.direction for each, turn in zip(turned, turns, strict=True)]
    return bool(np.median(shifts) >= _PARALLAX_NEEDED)


def nose_parallax(front: Sample, turned: Sample) -> Floats:
    """The nose's shift (x, y) that no plane explains, in distances between the eyes."""
    to_view = align.similarity(front.landmarks, _TEMPLATE)
    landmarks = align.moved(front.landmarks, to_view)
    reference = _texture(front.crop, _square(align.inverse(to_view)))
    nose = _oval(landmarks[2], 0.22, 0.22)
    around = _oval(landmarks.mean(axis=0), 0.85, 1.0) & ~_oval(landmarks[2], 0.4, 0.4)

    plane = _affine(landmarks[_EYES_AND_MOUTH], turned.landmarks[_EYES_AND_MOUTH])
    flow: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0)
    for _ in range(_REFINEMENTS + 1):
        matches = _GRID + flow.calc(reference, _texture(turned.crop, plane), None)
        correction, _ = cv2.findHomography(_GRID[around][::3], matches[around][::3])
        if correction is None:
            return np.zeros(2, np.float32)
        plane = plane @ correction
    on_plane = cv2.perspectiveTransform(_GRID[nose][None], correction)[0]
    return np.asarray(np.median(matches[nose] - on_plane, axis=0) / _EYE_DISTANCE, np.float32)


def _texture(crop: Pixels, view_to_crop: Any) -> Pixels:
    """A view of the crop with local contrast evened out, so that shading does not count as motion."""
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1.0)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view = cv2.warpPerspective(
        grey, view_to_crop, (_SIZE, _SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    detail = view - cv2.GaussianBlur(view, (0, 0), 6)
    contrast = np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 8)) + 2
    return np.asarray(np.clip(128 + 45 * detail / contrast, 0, 255), np.uint8)


def _oval(centre: Floats, half_width: float, half_height: float) -> Any:
    offsets = (_GRID - centre) / (_EYE_DISTANCE * np.array([half_width, half_height]))
    return (offsets**2).sum(axis=-1) <= 1


def _affine(source: Floats, target: Floats) -> Any:
    solution, *_ = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target)
    return _square(solution.T)


def _square(affine: Any) -> Any:
    return np.vstack([affine, (0, 0, 1)])
