"""dlib's face ResNet and its CNN face detector, rebuilt as OpenVINO graphs from dlib's own weight files."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from sidelight.engines.detections import peaks
from sidelight.engines.dlib_format import Convolution, Weights, read_weights
from sidelight.engines.runtime import openvino
from sidelight.engines.weights import dlib_file
from sidelight.types import Box, Floats

RESNET_FILE = "dlib_face_recognition_resnet_model_v1.dat"
DETECTOR_FILE = "mmod_human_face_detector.dat"

CHIP_SIZE = 150
DETECTOR_WINDOW = 80
"""The side of the faces that one pass of the detector finds."""
DETECTOR_STRIDE = 8
DETECTOR_ORIGIN = 14
"""The pixel on which the score map's first cell is centred. A level needs sides of 29 pixels or more."""

Node = Any


def resnet_model(weights: Weights) -> Any:
    """uint8 RGB chips (n, 150, 150, 3) to descriptors (n, width), which are not of unit length."""
    ops = openvino().opset13
    rest = weights.convolutions[1:]
    chips = ops.parameter([-1, CHIP_SIZE, CHIP_SIZE, 3], np.uint8, name="chips")
    node = ops.relu(_first_convolution(chips, weights))
    node = ops.max_pool(node, [2, 2], [1, 1], [0, 0], [0, 0], [3, 3]).output(0)
    for first, second in zip(rest[::2], rest[1::2], strict=True):
        node = _residual_block(node, first, second)
    pooled = ops.reduce_mean(node, np.array([2, 3]), keep_dims=False)
    return openvino().Model([ops.matmul(pooled, weights.projection, False, False)], [chips], "dlib_resnet")


def detector_model() -> Any:
    """One uint8 RGB pyramid level (1, height, width, 3) to its score map (1, 1, rows, columns)."""
    ops = openvino().opset13
    weights = read_weights(dlib_file(DETECTOR_FILE))
    level = ops.parameter([1, -1, -1, 3], np.uint8, name="level")
    node = ops.relu(_first_convolution(level, weights))
    for convolution in weights.convolutions[1:-1]:
        node = ops.relu(_convolve(node, convolution))
    return openvino().Model([_single_filter(node, weights.convolutions[-1])], [level], "dlib_detector")


def detections(score_map: Floats, threshold: float = 0.0) -> list[tuple[Box, float]]:
    """The faces in one level's score map, best first, with dlib's confidence: about 1 for a clear face."""
    scores = score_map.reshape(score_map.shape[-2:])
    hits = scores > threshold
    corners = DETECTOR_ORIGIN + DETECTOR_STRIDE * np.argwhere(hits)[:, ::-1] - DETECTOR_WINDOW / 2
    windows, margins = np.hstack([corners, np.full_like(corners, DETECTOR_WINDOW)]), scores[hits]
    return [
        (Box(*corners[index].tolist(), *(corners[index] + DETECTOR_WINDOW).tolist()), float(margins[index]))
        for index in peaks(windows, margins - threshold)
    ]


def _first_convolution(images: Node, weights: Weights) -> Node:
    ops = openvino().opset13
    first = weights.convolutions[0]
    planes = ops.transpose(ops.convert(images, np.float32), np.array([0, 3, 1, 2]))
    centred = ops.subtract(planes, weights.mean.reshape(1, 3, 1, 1))
    return _convolve(centred, replace(first, weights=first.weights / np.float32(256)))


def _convolve(node: Node, layer: Convolution) -> Node:
    ops = openvino().opset13
    padding = [layer.padding] * 2
    filtered = ops.convolution(node, layer.weights, [layer.stride] * 2, padding, padding, [1, 1])
    return ops.add(filtered, layer.bias.reshape(1, -1, 1, 1))


def _single_filter(node: Node, layer: Convolution) -> Node:
    """A convolution with one output, as one filter per kernel row and a sum of their shifted results.

    Vector units compute 16 outputs at a time, so the plain form would waste 15 lanes of 16.
    """
    ops = openvino().opset13
    size = layer.weights.shape[2]
    by_row = np.ascontiguousarray(layer.weights.transpose(2, 1, 0, 3))
    rows = ops.convolution(node, by_row, [1, 1], [0, layer.padding], [0, layer.padding], [1, 1])
    shifts = np.eye(size, dtype=np.float32).reshape(1, size, size, 1)
    summed = ops.convolution(rows, shifts, [1, 1], [layer.padding, 0], [layer.padding, 0], [1, 1])
    return ops.add(summed, layer.bias.reshape(1, 1, 1, 1))


def _residual_block(node: Node, first: Convolution, second: Convolution) -> Node:
    ops = openvino().opset13
    residual = _convolve(ops.relu(_convolve(node, first)), second).output(0)
    if first.stride > 1:
        node = ops.avg_pool(node, [2, 2], [0, 0], [0, 0], [2, 2], exclude_pad=True).output(0)
    # dlib adds tensors of unequal shape as if each were filled out with zeros.
    shape = np.maximum(_shape(node), _shape(residual))
    return ops.relu(ops.add(_filled_out(residual, shape), _filled_out(node, shape))).output(0)


def _shape(node: Node) -> list[int]:
    return [side.get_length() for side in list(node.get_partial_shape())[1:]]


def _filled_out(node: Node, shape: Any) -> Node:
    missing = shape - _shape(node)
    if not missing.any():
        return node
    return openvino().opset13.pad(node, np.zeros(4, np.int64), np.array([0, *missing]), "constant")
