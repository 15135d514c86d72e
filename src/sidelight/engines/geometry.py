"""The network that reads a roughly aligned face: its landmarks, its pose, and how best to warp it."""

import math
from dataclasses import dataclass
from typing import Any

from sidelight.engines.fitted import PARAMETERS, Convolutions, byte_input, exposure_free
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.types import Floats, Pixels
from sidelight.vision.align import CROP_SIZE, CROP_ZOOM, template
from sidelight.vision.light import grey
from sidelight.vision.warps import FRAMES

VIEW_SIZE = CROP_SIZE // 2
VIEW_TEMPLATE = template(VIEW_SIZE, CROP_ZOOM)
_LANDMARK_UNIT = VIEW_SIZE / 8
_ANGLE_UNIT = 90.0
"""Also the largest angle that the network has met."""


@dataclass(frozen=True, slots=True, eq=False)
class Geometry:
    landmarks: Floats
    """In the view's pixels."""
    yaw: float
    pitch: float
    uncertainty: float
    """The logarithm of the landmarks' expected error: it rises with blur, darkness and odd poses."""
    is_face: float
    """From 0 to 1."""
    warps: dict[str, Floats]
    """For each engine, the coefficients for `vision.warps.warped`."""


def read_geometry(view: Pixels) -> Geometry:
    """`view` is an RGB square of VIEW_SIZE, with the face near VIEW_TEMPLATE."""
    output = _network(grey(view)[None, :, :, None]).ravel()
    yaw, pitch = (_ANGLE_UNIT * min(max(angle, -1), 1) for angle in output[10:12].tolist())
    uncertainty, logit = output[12:14].tolist()
    return Geometry(
        landmarks=VIEW_TEMPLATE + output[:10].reshape(5, 2) * _LANDMARK_UNIT,
        yaw=yaw,
        pitch=pitch,
        uncertainty=uncertainty,
        is_face=(1 + math.tanh(logit / 2)) / 2,
        warps=dict(zip(FRAMES, output[14:].reshape(len(FRAMES), -1, 2), strict=True)),
    )


def _model(shape: Shape) -> Any:
    views, planes = byte_input(shape)
    node = openvino().opset13.concat(list(exposure_free(planes, planes)), 1)
    convolve = Convolutions(PARAMETERS / "geometry.npz")
    for _ in range(len(convolve) - 1):
        node = convolve(node)
    return openvino().Model([convolve(node, relu=False)], [views])


_network = Network("geometry", _model, bf16=False)
