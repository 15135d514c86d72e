"""Measures how far the nose stands out of the plane of the face, from two views.

Any two views of a flat picture are related by one homography. So after the best homography has laid one view
on the other, nothing is left to move in a print, while a real nose has shifted the way that the head turned.
The shift is read from the pixels: a landmark network sees some depth even in a tilted print.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from sidelight.liveness.turns import Turn
from sidelight.types import Floats, Pixels, Sample
from sidelight.vision import align

_BEYOND_PLANE = 0.03
"""Flat prints stay under 0.01; a head that turns by 30 degrees gives about 0.1."""
_BEYOND_CURVE = 0.004
"""Curled prints give about 0, and that head about 0.05."""
_TRACKED = 0.6
"""The correlation below which the flow has lost the face, and so proves nothing."""

_SIZE = 96
_TEMPLATE = align.template(_SIZE)
_EYE_DISTANCE = float(_TEMPLATE[1, 0] - _TEMPLATE[0, 0])
_EYES_AND_MOUTH = [0, 1, 3, 4]
_ROUNDS = 3
_GRID = np.stack(np.meshgrid(np.arange(_SIZE), np.arange(_SIZE)), axis=-1).astype(np.float32)


class Parallax(NamedTuple):
    """How far the nose moved the way of the turn, in distances between the eyes."""

    beyond_plane: float
    """Beyond what a flat picture would show."""
    beyond_curve: float
    """Beyond what a smoothly bent one would."""


def shows_depth(front: Sample, turned: Sequence[Sample], turns: Sequence[Turn]) -> bool:
    """Judged by the median over the directions, so that one bad view, even if sent twice, decides nothing."""
    views = dict(zip(turns, turned, strict=True))
    medians = np.median([nose_parallax(front, view, turn) for turn, view in views.items()], axis=0)
    return bool((medians >= (_BEYOND_PLANE, _BEYOND_CURVE)).all())


def nose_parallax(front: Sample, turned: Sample, turn: Turn) -> Parallax:
    to_view = align.similarity(front.landmarks, _TEMPLATE)
    landmarks = align.moved(front.landmarks, to_view)
    reference = _texture(front.crop, _square(align.inverse(to_view)))
    face, nose = _oval(landmarks.mean(axis=0), 0.85, 1.0), _oval(landmarks[2], 0.22, 0.22)
    around = face & ~_oval(landmarks[2], 0.4, 0.4)

    plane = _affine(landmarks[_EYES_AND_MOUTH], turned.landmarks[_EYES_AND_MOUTH])
    flow: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0)
    for _ in range(_ROUNDS):
        view = _texture(turned.crop, plane)
        matches = _GRID + flow.calc(reference, view, None)
        correction, _ = cv2.findHomography(_GRID[around][::3], matches[around][::3])
        if correction is None:
            return Parallax(0.0, 0.0)
        plane = plane @ correction
    tracked = cv2.remap(view, matches[..., 0], matches[..., 1], cv2.INTER_LINEAR)
    if cv2.matchTemplate(reference[face, None], tracked[face, None], cv2.TM_CCOEFF_NORMED).item() < _TRACKED:
        return Parallax(0.0, 0.0)

    on_plane = cv2.perspectiveTransform(_GRID[nose][None], correction)[0]
    on_curve = (
        _quadratic_terms(_GRID[nose]) @ np.linalg.lstsq(_quadratic_terms(_GRID[around]), matches[around])[0]
    )
    shifts = np.median(matches[nose] - [on_plane, on_curve], axis=1) @ turn.direction
    return Parallax(*(shifts / _EYE_DISTANCE).tolist())


def _quadratic_terms(points: Floats) -> Any:
    x, y = (points / _SIZE - 0.5).T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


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
