"""The YuNet face detector (Wu, Peng and Yu, "YuNet: A Tiny Millisecond-level Face Detector")."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.detections import Detection, distinct, peaks, tiled, width_worth_finding
from sidelight.engines.runtime import Network, Shape, openvino, read_network
from sidelight.engines.weights import YUNET, checked
from sidelight.types import Box, Floats, Pixels

_HINT_CONFIDENCE = 0.03
_MOST_HINTS = 8
_STRIDES = (8, 16, 32)
_OUTPUTS = ("cls", "obj", "bbox", "kps")
# A fixed shape runs a third faster but has its own memory, so only the commonest shapes are fixed.
_SMALL_CANVASES = ((96, 160), (160, 96), (128, 160), (160, 128), (192, 192))
_CANVASES = (*_SMALL_CANVASES, (192, 320), (320, 192), (256, 320), (320, 256), (320, 320))
_WIDESCREEN = (384, 640)
_TILE = 896
_TILE_OVERLAP = 96


class YuNet:
    """Finds faces of about 12 to 300 pixels."""

    smallest_face = 12
    least_confidence = 0.4
    gives_hints = True

    def __init__(self) -> None:
        self._fixed = Network("yunet", _model, check_weights=_weights)
        self._flexible = Network("yunet", _model, check_weights=_weights, any_shape=True)

    def worth_searching_to(self, longer_side: int) -> float:
        return max(width_worth_finding(longer_side), longer_side / 72)

    def __call__(self, pixels: Pixels, widest: float = math.inf, *, hints: bool = False) -> list[Detection]:
        in_tile = functools.partial(self._in_tile, least=_HINT_CONFIDENCE if hints else self.least_confidence)
        return distinct(list(tiled(pixels, in_tile, _TILE, _TILE_OVERLAP)))

    def _in_tile(self, tile: Pixels, least: float) -> Iterator[Detection]:
        height, width = tile.shape[:2]
        fitting = [shape for shape in _CANVASES if shape[0] >= height and shape[1] >= width]
        rows, columns = shape = fitting[0] if fitting else (height + -height % 64, width + -width % 64)
        above, before = (rows - height) // 2, (columns - width) // 2
        # Given floats with channels last, the runtime reads them in place. It converts bytes slowly.
        canvas = np.zeros((1, rows, columns, 3), np.float32)
        canvas[0, above : above + height, before : before + width] = tile
        output = (self._fixed if fitting or shape == _WIDESCREEN else self._flexible)(canvas)[0]
        # Nearly all anchors can be ruled out by the logit of their objectness alone.
        hits = np.flatnonzero(output[:, 1] >= 2 * math.log(least))
        confidences = np.sqrt((0.5 + 0.5 * np.tanh(output[hits, :2] / 2)).prod(axis=1))
        hits, confidences = hits[confidences >= least], confidences[confidences >= least]
        if not len(hits):
            return
        output, anchors = output[hits], _anchors(rows, columns)[hits]
        stride, origin = anchors[:, 2:], anchors[:, :2] - np.array([before, above], np.float32)
        sizes = np.exp(output[:, 4:6]) * stride
        corners = origin + output[:, 2:4] * stride - sizes / 2
        best = peaks(np.hstack([corners, sizes]), confidences)
        for index in best[: np.count_nonzero(confidences[best] >= self.least_confidence) + _MOST_HINTS]:
            box = Box(*corners[index].tolist(), *(corners[index] + sizes[index]).tolist())
            landmarks = origin[index] + output[index, 6:].reshape(5, 2) * stride[index]
            yield Detection(box, float(confidences[index]), landmarks)


def _weights() -> Path:
    return checked(YUNET)


@functools.lru_cache(32)
def _anchors(rows: int, columns: int) -> Floats:
    """Each output row's x, y and stride."""
    grids = [np.meshgrid(range(0, columns, s), range(0, rows, s), s) for s in _STRIDES]
    return np.concatenate([np.stack(grid, axis=-1).reshape(-1, 3) for grid in grids], dtype=np.float32)


def _model(shape: Shape) -> Any:
    """RGB in; one row out for each anchor: the logits of class and objectness, box (4), landmarks (10)."""
    ops = openvino().opset13
    model = read_network(_weights())
    size = shape[1:3] or (-1, -1)
    model.reshape([1, 3, *size])
    pixels = ops.parameter([1, *size, 3], np.float32)
    first = next(node for node in model.get_ordered_ops() if node.get_type_name() == "Convolution")
    first.input(0).replace_source_output(ops.transpose(pixels, np.array([0, 3, 1, 2])).output(0))
    # The network wants BGR. Reversing the first layer's weights does that at no cost.
    first.input(1).replace_source_output(ops.constant(_constant_of(first)[:, ::-1].copy()).output(0))
    outputs = {output.get_any_name(): output.get_node() for output in model.outputs}
    levels = [_one_head([outputs[f"{kind}_{stride}"] for kind in _OUTPUTS]) for stride in _STRIDES]
    return openvino().Model([ops.concat(levels, 1)], [pixels])


def _one_head(heads: list[Any]) -> Any:
    """Each of a level's four heads is a 1x1 and a depthwise convolution. Together they are two layers."""
    ops = openvino().opset13
    while any(head.get_type_name() != "Add" for head in heads):
        heads = [head if head.get_type_name() == "Add" else _input_of(head) for head in heads]
    depthwise = [_input_of(head) for head in heads]
    first_biases = [_input_of(node) for node in depthwise]
    pointwise = [_input_of(node) for node in first_biases]

    weights = np.concatenate([_constant_of(node) for node in pointwise])
    node = ops.convolution(pointwise[0].input_value(0), weights, [1, 1], [0, 0], [0, 0], [1, 1])
    node = ops.add(node, np.concatenate([_constant_of(each) for each in first_biases], axis=1))
    weights = np.concatenate([_constant_of(each).reshape(-1, 1, 1, 3, 3) for each in depthwise])
    node = ops.group_convolution(node, weights, [1, 1], [1, 1], [1, 1], [1, 1])
    node = ops.add(node, np.concatenate([_constant_of(head) for head in heads], axis=1))
    return ops.reshape(ops.transpose(node, np.array([0, 2, 3, 1])), np.array([1, -1, len(weights)]), False)


def _input_of(node: Any) -> Any:
    return node.input_value(0).get_node()


def _constant_of(node: Any) -> Any:
    return node.input_value(1).get_node().data
