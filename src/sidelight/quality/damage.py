"""A small network that says how damaged a face's picture is, and by what.

Damage pulls everyone's embedding the same way, so that two damaged strangers look alike. The network learned
from broad random damage to predict that pull (scripts/fitting/quality.py), so it also knows flaws that it
never met by name.
"""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from sidelight.engines.fitted import Convolutions, byte_input
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.engines.weights import file_hash
from sidelight.types import Pixels

PARAMETERS = Path(__file__).with_name("damage.npz")
VIEW_SIZE = 96
FLOOR = 0.02
"""The network gives the square root of the damage plus this, which makes it most exact for slight damage."""
CAUSES = ("blurred", "coarse", "washed out", "dark", "noisy", "altered", "covered", "no face")
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32).reshape(1, 3, 1, 1)


class Damage(NamedTuple):
    amount: float
    """The share of the variance between strangers' embeddings that is lost: near 0 for an ordinary photo."""
    cause: str
    """The likeliest of CAUSES."""


def measure_damage(crop: Pixels) -> Damage:
    output = _network(view_of(crop)[None]).ravel()
    return Damage(max(float(np.square(output[:2]).mean()) - FLOOR, 0.0), CAUSES[int(output[2:].argmax())])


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
    node = ops.concat([levels, ops.divide(centred, contrast)], 1)
    convolve = Convolutions(PARAMETERS)
    for _ in range(len(convolve) - 2):
        node = convolve(node)
    return openvino().Model([convolve(convolve(mean(node)), relu=False)], [views])


_network = Network("damage", _model, bf16=False, version=file_hash(PARAMETERS))
