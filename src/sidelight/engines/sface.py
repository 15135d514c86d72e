"""The SFace embedder (Zhong et al., "SFace: Sigmoid-Constrained Hypersphere Loss for Robust Face Recognition")."""

from typing import Any

import numpy as np

from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.engines.sface_layers import INPUT_SIZE, Convolution, Layers, read_layers
from sidelight.engines.weights import sface_files
from sidelight.types import Floats, Pixels
from sidelight.vision.align import TEMPLATE


class SFace:
    size = INPUT_SIZE
    template = TEMPLATE

    def __init__(self) -> None:
        self._network = Network("sface", lambda shape: float_model(read_layers(sface_files()[1]), shape))

    def __call__(self, face: Pixels) -> Floats:
        embedding: Floats = self._network(face[None])[0]
        return embedding


def float_model(layers: Layers, shape: Shape) -> Any:
    ops = openvino().opset13
    faces = ops.parameter(list(shape), np.uint8)
    node = ops.transpose(ops.convert(faces, np.float32), np.array([0, 3, 1, 2]))
    node = ops.multiply(ops.subtract(node, np.float32(127.5)), np.float32(1 / 128))
    for layer in layers.convolutions:
        node = _convolve(node, layer)
    flat = ops.reshape(ops.transpose(node, np.array([0, 2, 3, 1])), np.array([shape[0], -1]), False)
    dense = np.ascontiguousarray(layers.dense.transpose(0, 2, 3, 1).reshape(len(layers.bias), -1))
    return openvino().Model([ops.add(ops.matmul(flat, dense, False, True), layers.bias[None])], [faces])


def _convolve(node: Any, layer: Convolution) -> Any:
    ops = openvino().opset13
    padding = [layer.weights.shape[-1] // 2] * 2
    convolve = ops.group_convolution if layer.depthwise else ops.convolution
    weights = layer.weights[:, None] if layer.depthwise else layer.weights
    node = convolve(node, weights, [layer.stride] * 2, padding, padding, [1, 1])
    return ops.prelu(ops.add(node, layer.bias.reshape(1, -1, 1, 1)), layer.slopes.reshape(1, -1, 1, 1))
