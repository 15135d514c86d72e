"""SFace's weights as plain layers, with every batch normalisation folded into its neighbour."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.runtime import read_network
from sidelight.types import Floats


@dataclass(frozen=True)
class Convolution:
    """A convolution followed by a PReLU."""

    weights: Floats
    """(outputs, inputs, k, k), or (channels, 1, k, k) when depthwise."""
    bias: Floats
    slopes: Floats
    stride: int

    @property
    def depthwise(self) -> bool:
        return bool(self.weights.shape[1] == 1)


@dataclass(frozen=True)
class Layers:
    """The network takes RGB as (pixel - 127.5) / 128."""

    convolutions: list[Convolution]
    dense: Floats
    """(width, channels, 7, 7)"""
    bias: Floats


def read_layers(path: Path) -> Layers:
    model = read_network(path)

    def nodes(*kinds: str) -> list[Any]:
        return [node for node in model.get_ordered_ops() if node.get_type_name() in kinds]

    *norms, before_dense, after_dense = (_scale_and_shift(node) for node in nodes("BatchNormInference"))
    convolutions = []
    for node, (scale, shift), prelu in zip(
        nodes("Convolution", "GroupConvolution"), norms, nodes("PRelu"), strict=True
    ):
        weights = _constant(node, 1)
        weights = weights.reshape(len(scale), -1, *weights.shape[-2:]) * scale[:, None, None, None]
        stride = node.get_attributes()["strides"][0]
        convolutions.append(Convolution(weights, shift, _constant(prelu, 1).ravel(), stride))

    dense = _constant(nodes("MatMul")[0], 1).reshape(len(after_dense[0]), -1, 7, 7)
    bias = _constant(nodes("Add")[0], 1) + dense.sum(axis=(2, 3)) @ before_dense[1]
    dense = dense * before_dense[0][:, None, None] * after_dense[0][:, None, None, None]
    return Layers(convolutions, dense, bias * after_dense[0] + after_dense[1])


def _constant(node: Any, port: int) -> Floats:
    return np.array(node.input_value(port).get_node().data, np.float32)


def _scale_and_shift(norm: Any) -> tuple[Floats, Floats]:
    gamma, beta, mean, variance = (_constant(norm, port) for port in range(1, 5))
    scale = gamma / np.sqrt(variance + np.float32(norm.get_attributes()["epsilon"]))
    return scale, beta - mean * scale
