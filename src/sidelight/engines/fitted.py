"""Building blocks for the small networks that scripts/fitting trains."""

from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.integers import as_bytes, rounded
from sidelight.engines.runtime import Shape, openvino

PARAMETERS = Path(__file__).with_name("parameters")


class Convolutions:
    """Applies a parameter file's convolutions one after another, in the order in which they were saved.

    With `integers`, those run in 8 bits for which the file holds the ranges of their input.
    """

    def __init__(self, file: Path, *, integers: bool = False) -> None:
        with np.load(file) as stored:
            self._arrays = dict(stored)
        self._integers = integers
        self.inputs: list[Any] = []
        """What each convolution so far has read."""

    def __len__(self) -> int:
        return sum(name.startswith("weights") for name in self._arrays)

    def __call__(self, node: Any, *, relu: bool = True) -> Any:
        ops = openvino().opset13
        number = len(self.inputs)
        self.inputs.append(node)
        weights, bias = (self._arrays[f"{part}{number}"].astype(np.float32) for part in ("weights", "bias"))
        stride, padding = ([int(value)] * 2 for value in self._arrays[f"step{number}"])
        if self._integers and (ranges := self._arrays.get(f"ranges{number}")) is not None:
            source = as_bytes(node, ranges, signed=bool(ranges[0].any()))
            node, (weights, bias) = source.levels, rounded(weights, bias, source)
        node = ops.convolution(node, weights, stride, padding, padding, [1, 1])
        node = ops.add(node, bias.reshape(1, -1, 1, 1))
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
