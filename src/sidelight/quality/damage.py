"""Two small networks that say how damaged a face's picture is and by what, and how much it is retouched.

Damage pulls everyone's embedding the same way, so that two damaged strangers look alike. The first learned
from broad random damage to predict that pull (scripts/fitting/quality.py), so it also knows flaws that it
never met by name. The second learned the same for edits to the parts of a face (scripts/fitting/retouch.py).
"""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from sidelight.engines.fitted import Convolutions, byte_input
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.engines.weights import file_hash
from sidelight.types import Floats, Pixels

PARAMETERS = Path(__file__).with_name("damage.npz")
RETOUCH_PARAMETERS = Path(__file__).with_name("retouch.npz")
FINGERPRINT = file_hash(PARAMETERS)[:4] + file_hash(RETOUCH_PARAMETERS)[:4]
VIEW_SIZE = 96
FLOOR = 0.02
"""Each network gives the square root of the damage plus this, which makes it most exact for slight damage."""
CAUSES = ("blurred", "coarse", "washed out", "dark", "noisy", "altered", "covered", "no face")
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32).reshape(1, 3, 1, 1)


class Damage(NamedTuple):
    amount: float
    """The share of the variance between strangers' embeddings that is lost: near 0 for an ordinary photo."""
    cause: str
    """The likeliest of CAUSES."""
    retouch: float
    """Like `amount`, for edits that leave a plausible face. Some real faces and glasses read as such."""


def measure_damage(crop: Pixels) -> Damage:
    output = _network(view_of(crop)[None]).ravel()
    return Damage(_amount(output[:2]), CAUSES[int(output[2:-2].argmax())], _amount(output[-2:]))


def _amount(roots: Floats) -> float:
    """From an estimate for each built-in engine."""
    return max(float(roots @ roots) / len(roots) - FLOOR, 0.0)


def view_of(crop: Pixels) -> Pixels:
    """The part of a crop that embedders read."""
    return np.asarray(cv2.resize(crop[28:172, 24:168], (VIEW_SIZE, VIEW_SIZE)))


def _model(shape: Shape) -> Any:
    ops = openvino().opset13

    def mean(node: Any) -> Any:
        return ops.reduce_mean(node, np.array([2, 3]), keep_dims=True)

    views, colours = byte_input(shape)
    luminance = ops.convolution(colours, _LUMINANCE, [1, 1], [0, 0], [0, 0], [1, 1])
    centred = ops.subtract(luminance, mean(luminance))
    contrast = ops.add(mean(ops.absolute(centred)), np.float32(2))
    levels = ops.subtract(ops.multiply(colours, np.float32(1 / 64)), np.float32(2))
    planes, outputs = ops.concat([levels, ops.divide(centred, contrast)], 1), []
    for convolve in map(Convolutions, (PARAMETERS, RETOUCH_PARAMETERS)):
        node = planes
        for _ in range(len(convolve) - 2):
            node = convolve(node)
        outputs.append(convolve(convolve(mean(node)), relu=False))
    return openvino().Model([ops.concat(outputs, 1)], [views])


_network = Network("damage", _model, bf16=False, version=FINGERPRINT)
