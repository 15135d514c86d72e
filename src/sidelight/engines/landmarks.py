"""Settles a detector's rough guess into landmarks and a pose, or rejects it."""

import math
from dataclasses import dataclass

import numpy as np

from sidelight.engines.detections import Detection
from sidelight.engines.geometry import VIEW_SIZE, VIEW_TEMPLATE, Geometry, read_geometry
from sidelight.engines.views import Views
from sidelight.types import Box, Floats
from sidelight.vision import align

_MOST_LOOKS = 4
_SETTLED = 2.5
"""View pixels: when no landmark moves further, another look would see the same."""
_HOPELESS = 0.002
_BEYOND_DOUBT = 0.8
_WEAK = 0.6
_FEATURELESS = 0.75
"""With this much doubt about the landmarks, a weak detection is a round thing or a texture."""


@dataclass(frozen=True, slots=True, eq=False)
class Located:
    box: Box
    landmarks: Floats
    confidence: float
    yaw: float
    pitch: float
    uncertainty: float
    """The landmark network's: below -0.5 for most faces, and above 0 for one that is upside down."""

    @property
    def roll(self) -> float:
        matrix = align.similarity(self.landmarks, align.TEMPLATE)
        return math.degrees(math.atan2(matrix[0, 1], matrix[0, 0]))


def settle(views: Views, detection: Detection) -> Located | None:
    geometries: list[Geometry] = []
    landmarks = detection.landmarks
    for _ in range(_MOST_LOOKS):
        matrix = align.similarity(landmarks, VIEW_TEMPLATE)
        geometry = read_geometry(views.cut(matrix, VIEW_SIZE))
        geometries.append(geometry)
        before = align.moved(landmarks, matrix)
        landmarks = align.moved(geometry.landmarks, align.inverse(matrix))
        if np.abs(geometry.landmarks - before).max() < _SETTLED or geometry.is_face < _HOPELESS:
            break
    if detection.confidence < _WEAK and geometry.uncertainty > _FEATURELESS:
        return None
    # The weaker the detector's word, the surer this network must be.
    if geometry.is_face < 1 - detection.confidence**2 or _wandered(detection, landmarks):
        if detection.confidence < _BEYOND_DOUBT:
            return None
        # The detector has met more kinds of faces, such as masked ones, so its clear answer stands.
        landmarks, geometry = detection.landmarks, geometries[0]
    box = _outline(landmarks, geometry.yaw) if detection.rough_box else detection.box
    return Located(box, landmarks, detection.confidence, geometry.yaw, geometry.pitch, geometry.uncertainty)


def _wandered(detection: Detection, landmarks: Floats) -> bool:
    """Given a few looks, the network can find something like a face near almost anything."""
    box, side = detection.box, math.sqrt(detection.box.area)
    size = align.TEMPLATE_SIZE / align.scale_of(align.similarity(landmarks, align.TEMPLATE))
    return not 0.6 < size / side < 2.2 or math.dist(landmarks.mean(axis=0), box.centre) > 0.55 * side


def _outline(landmarks: Floats, yaw: float) -> Box:
    """The box that YuNet usually draws around such landmarks: a turned head lies behind its features."""
    back = align.inverse(align.similarity(landmarks, align.TEMPLATE))
    x, y = align.moved(np.array([56 + 0.28 * yaw, 65], np.float32), back).tolist()
    across, down = 40 * align.scale_of(back), 52 * align.scale_of(back)
    return Box(x - across, y - down, x + across, y + down)
