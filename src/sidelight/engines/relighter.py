"""The network that redraws a dark or side-lit face in even light, borrowing from its mirror image."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sidelight.engines.fitted import Convolutions, byte_input, exposure_free
from sidelight.engines.processor import integer_arithmetic
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.engines.weights import file_hash
from sidelight.types import Pixels

RELIGHT_SIZE = 112
_LEVELS = 4
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32).reshape(1, 3, 1, 1)


class Relighter:
    """Its parameters are fitted through an embedder, and serve others of that alignment too."""

    def __init__(self, file: Path) -> None:
        self._network = Network(
            f"relighter-{file_hash(file)[:8]}",
            lambda shape: relighter_model(Convolutions(file, integers=integer_arithmetic()), shape),
            bf16=False,
        )

    def __call__(self, face: Pixels) -> Pixels:
        return np.asarray(cv2.convertScaleAbs(self._network(face[None])[0]))


def relighter_model(convolve: Convolutions, shape: Shape) -> Any:
    ops = openvino().opset13
    faces, colours = byte_input(shape)
    luminance = ops.reduce_sum(ops.multiply(colours, _LUMINANCE), np.array([1]), keep_dims=True)
    roots, logarithm = exposure_free(colours, luminance)
    planes = ops.concat([roots, logarithm], 1)
    node = ops.concat([planes, ops.gather(planes, np.arange(shape[2])[::-1].copy(), 3)], 1)
    skips = []
    for _ in range(_LEVELS):
        node = convolve(convolve(node))
        skips.append(node)
    for skip in skips[-2::-1]:
        narrowed = convolve(node, relu=False)
        doubled = ops.interpolate(
            narrowed, np.full(2, 2, np.float32), "nearest", "scales", axes=np.array([2, 3])
        )
        node = convolve(ops.add(doubled, skip))
    change = ops.depth_to_space(convolve(node, relu=False), "depth_first", 2)
    level = ops.tanh(ops.add(change, ops.multiply(roots, np.float32(0.7))))
    relit = ops.add(ops.multiply(level, np.float32(127.5)), np.float32(127.5))
    return openvino().Model([ops.transpose(relit, np.array([0, 2, 3, 1]))], [faces])
