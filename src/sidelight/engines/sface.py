"""The SFace embedder, in 8 bits where the processor is good at that.

Zhong et al., "SFace: Sigmoid-Constrained Hypersphere Loss for Robust Face Recognition".
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.fitted import byte_input
from sidelight.engines.record import Record
from sidelight.engines.runtime import Network, Shape, integer_arithmetic, openvino
from sidelight.engines.sface_layers import Convolution, Layers, read_layers
from sidelight.engines.weights import SFACE, checked, file_hash
from sidelight.types import Floats

RANGES_FILE = "ranges.npz"


def sface_network(record: Record) -> Network:
    ranges = record.folder / RANGES_FILE
    return Network(
        "sface",
        lambda shape: _model(shape, ranges),
        check_weights=lambda: checked(SFACE),
        version=file_hash(ranges),
    )


def _model(shape: Shape, ranges_file: Path) -> Any:
    layers = read_layers(checked(SFACE))
    if not integer_arithmetic():
        return float_model(layers, shape)
    with np.load(ranges_file) as stored:
        return integer_model(layers, shape, [ranges.astype(np.float32) for ranges in stored.values()])


def float_model(layers: Layers, shape: Shape, *, every_layer: bool = False) -> Any:
    ops = openvino().opset13
    faces, node = byte_input(shape)
    nodes = [ops.multiply(ops.subtract(node, np.float32(127.5)), np.float32(1 / 128))]
    for layer in layers.convolutions:
        nodes.append(_convolve(nodes[-1], layer, _as_floats))
    embedding = _dense(nodes[-1], layers.dense, layers.bias, _as_floats)
    return openvino().Model(nodes[1:] if every_layer else [embedding], [faces])


def integer_model(layers: Layers, shape: Shape, ranges: Sequence[Floats]) -> Any:
    """`ranges` holds the lowest and the highest value to expect from each channel of each convolution."""
    faces, node = byte_input(shape)
    node = openvino().opset13.subtract(node, np.float32(128))
    low, high = np.full(3, -128, np.float32), np.full(3, 127, np.float32)
    first, *rest = layers.convolutions
    for layer, following in zip(
        [replace(first, weights=first.weights / np.float32(128)), *rest], ranges, strict=True
    ):
        # Padding must stay zero, so only an unpadded layer can take a lopsided range.
        node, step, offset = _to_bytes(node, low, high, symmetric=layer.weights.shape[-1] > 1)
        node = _convolve(node, _reading_bytes(layer, step, offset), _as_bytes)
        low, high = following
    node, step, offset = _to_bytes(node, low, high, symmetric=False)
    bias = layers.bias + layers.dense.sum(axis=(2, 3)) @ offset
    return openvino().Model([_dense(node, layers.dense * step[:, None, None], bias, _as_bytes)], [faces])


def _to_bytes(node: Any, low: Floats, high: Floats, *, symmetric: bool) -> tuple[Any, Floats, Floats]:
    """Round each channel to 256 levels, so that value = level * step + offset."""
    step = np.maximum(-low / 128, high / 127) if symmetric else (high - low) / np.float32(255)
    offset = np.zeros_like(low) if symmetric else low
    levels = np.array([-128, 127] if symmetric else [0, 255], np.float32)
    limits = [(level * step + offset).reshape(1, -1, 1, 1) for level in levels]
    return openvino().opset13.fake_quantize(node, *limits, *levels, 256), step, offset


def _reading_bytes(layer: Convolution, step: Floats, offset: Floats) -> Convolution:
    if layer.depthwise:
        return replace(layer, weights=layer.weights * step[:, None, None, None])
    bias = layer.bias + layer.weights.sum(axis=(2, 3)) @ offset
    return replace(layer, weights=layer.weights * step[:, None, None], bias=bias)


def _as_floats(weights: Floats) -> Any:
    return openvino().opset13.constant(np.ascontiguousarray(weights))


def _as_bytes(weights: Floats) -> Any:
    ops = openvino().opset13
    step = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True).clip(1e-20) / 127
    levels = np.ascontiguousarray(np.round(weights / step), np.int8)
    return ops.multiply(ops.convert(ops.constant(levels), np.float32), step)


def _convolve(node: Any, layer: Convolution, constant: Any) -> Any:
    ops = openvino().opset13
    padding = [layer.weights.shape[-1] // 2] * 2
    convolve = ops.group_convolution if layer.depthwise else ops.convolution
    weights = constant(layer.weights[:, None] if layer.depthwise else layer.weights)
    node = convolve(node, weights, [layer.stride] * 2, padding, padding, [1, 1])
    return ops.prelu(ops.add(node, layer.bias.reshape(1, -1, 1, 1)), layer.slopes.reshape(1, -1, 1, 1))


def _dense(node: Any, weights: Floats, bias: Floats, constant: Any) -> Any:
    ops = openvino().opset13
    # The runtime keeps channels last, so in this order the features need no copy.
    flat = ops.reshape(ops.transpose(node, np.array([0, 2, 3, 1])), np.array([0, -1]), True)
    rows = constant(weights.transpose(0, 2, 3, 1).reshape(len(bias), -1))
    return ops.add(ops.matmul(flat, rows, False, True), bias[None])
