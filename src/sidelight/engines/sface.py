"""The SFace embedder, in 8 bits where the processor is good at that.

Zhong et al., "SFace: Sigmoid-Constrained Hypersphere Loss for Robust Face Recognition".
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.fitted import byte_input
from sidelight.engines.integers import Bytes, as_bytes, rounded
from sidelight.engines.processor import integer_arithmetic
from sidelight.engines.record import Record
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.engines.sface_layers import Convolution, Layers, read_layers
from sidelight.engines.weights import SFACE, checked, file_hash
from sidelight.types import Floats

RANGES_FILE = "ranges.npz"
_PIXEL_MEAN, _PIXEL_SCALE = np.float32(127.5), np.float32(128)
_FLOAT_LAYERS = 2
"""In 8 bits, the first layers would lose the faint detail of a dark face."""


def sface_network(record: Record) -> Network:
    ranges = record.folder / RANGES_FILE
    return Network(
        "sface",
        lambda shape: _model(shape, ranges),
        check_weights=lambda: checked(SFACE),
        bf16=False,
        version=file_hash(ranges),
    )


def _model(shape: Shape, ranges_file: Path) -> Any:
    layers = read_layers(checked(SFACE))
    if not integer_arithmetic():
        return float_model(layers, shape)
    with np.load(ranges_file) as stored:
        return integer_model(layers, shape, list(stored.values()))


def float_model(layers: Layers, shape: Shape, *, every_layer: bool = False) -> Any:
    ops = openvino().opset13
    faces, nodes = _in_floats(layers.convolutions, shape)
    # The runtime keeps channels last, so in this order the features need no copy.
    flat = ops.reshape(ops.transpose(nodes[-1], np.array([0, 2, 3, 1])), np.array([0, -1]), True)
    rows = layers.dense.transpose(0, 2, 3, 1).reshape(len(layers.bias), -1)
    embedding = ops.add(ops.matmul(flat, rows, False, True), layers.bias[None])
    return openvino().Model(nodes if every_layer else [embedding], [faces])


def integer_model(layers: Layers, shape: Shape, ranges: Sequence[Floats]) -> Any:
    """`ranges` holds, for each convolution, the lowest, highest and mean value of each output channel."""
    faces, (*_, node) = _in_floats(layers.convolutions[:_FLOAT_LAYERS], shape)
    for layer, of_input in zip(
        layers.convolutions[_FLOAT_LAYERS:], ranges[_FLOAT_LAYERS - 1 : -1], strict=True
    ):
        source = as_bytes(node, of_input, signed=layer.depthwise)
        weights, bias = rounded(layer.weights, layer.bias, source, depthwise=layer.depthwise)
        node = _convolve(source.levels, layer, weights, bias)
    return openvino().Model([_integer_dense(as_bytes(node, ranges[-1]), layers)], [faces])


def _in_floats(convolutions: Sequence[Convolution], shape: Shape) -> tuple[Any, list[Any]]:
    """The network's input, and each convolution's output."""
    ops = openvino().opset13
    faces, node = byte_input(shape)
    nodes = [ops.divide(ops.subtract(node, _PIXEL_MEAN), _PIXEL_SCALE)]
    for layer in convolutions:
        weights = np.ascontiguousarray(layer.weights[:, None] if layer.depthwise else layer.weights)
        nodes.append(_convolve(nodes[-1], layer, weights, layer.bias))
    return faces, nodes[1:]


def _convolve(node: Any, layer: Convolution, weights: Any, bias: Floats) -> Any:
    ops = openvino().opset13
    padding = [layer.weights.shape[-1] // 2] * 2
    convolve = ops.group_convolution if layer.depthwise else ops.convolution
    node = convolve(node, weights, [layer.stride] * 2, padding, padding, [1, 1])
    return ops.prelu(ops.add(node, bias.reshape(1, -1, 1, 1)), layer.slopes.reshape(1, -1, 1, 1))


def _integer_dense(source: Bytes, layers: Layers) -> Any:
    """As a convolution, because without VNNI a matrix product packs its weights again in every call."""
    ops = openvino().opset13
    weights, bias = rounded(layers.dense, layers.bias, source)
    node = ops.convolution(source.levels, weights, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.reshape(ops.add(node, bias.reshape(1, -1, 1, 1)), np.array([0, -1]), True)
