"""Building blocks for the small networks that scripts/fitting trains."""

from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.runtime import Shape, openvino

PARAMETERS = Path(__file__).with_name("parameters")


class Convolutions:
    """Applies a parameter file's convolutions one after another, in the order in which they were saved."""

    def __init__(self, file: Path | str) -> None:
        """`file` is a path, or the name of parameters that all engines share."""
        with np.load(PARAMETERS / f"{file}.npz" if isinstance(file, str) else file) as stored:
            self._arrays = dict(stored)
        self._next = 0

    def __len__(self) -> int:
        return len(self._arrays) // 3

    def __call__(self, node: Any, *, relu: bool = True) -> Any:
        ops = openvino().opset13
        weights, bias, step = (self._arrays[f"{part}{self._next}"] for part in ("weights", "bias", "step"))
        self._next += 1
        stride, padding = ([int(value)] * 2 for value in step)
        node = ops.convolution(node, weights.astype(np.float32), stride, padding, padding, [1, 1])
        node = ops.add(node, bias.astype(np.float32).reshape(1, -1, 1, 1))
        return ops.relu(node) if relu else node


def byte_input(shape: Shape) -> tuple[Any, Any]:
    """A parameter of bytes with channels last, and the same as floats with channels first."""
    ops = openvino().opset13
    parameter = ops.parameter(list(shape), np.uint8)
    return parameter, ops.transpose(ops.convert(parameter, np.float32), np.array([0, 3, 1, 2]))


def exposure_free(planes: Any, luminance: Any) -> tuple[Any, Any]:
    """Relative to the picture's own mean: the planes' square roots, and the luminance's logarithm."""
    ops = openvino().opset13
    mean = ops.add(ops.reduce_mean(luminance, np.array([2, 3]), keep_dims=True), np.float32(1))
    planes, luminance = (ops.divide(ops.add(node, np.float32(0.5)), mean) for node in (planes, luminance))
    logarithm = ops.multiply(ops.log(ops.add(luminance, np.float32(0.02))), np.float32(0.5))
    return ops.subtract(ops.sqrt(planes), np.float32(1)), logarithm
