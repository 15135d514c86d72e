"""The YuNet face detector (Wu, Peng and Yu, "YuNet: A Tiny Millisecond-level Face Detector")."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sidelight.engines.detections import Detection, distinct, peaks, tiled
from sidelight.engines.runtime import Network, Shape, openvino, read_onnx
from sidelight.engines.weights import YUNET, checked
from sidelight.types import Box, Floats, Pixels

MIN_CONFIDENCE = 0.4
_STRIDES = (8, 16, 32)
# A fixed shape runs a third faster but has its own memory, so only the first view's shapes are fixed.
_CANVASES = ((192, 192), (192, 320), (320, 192), (256, 320), (320, 256), (320, 320))
_TILE = 768
_TILE_OVERLAP = 96


class YuNet:
    """Finds faces of about 12 to 300 pixels."""

    smallest_face = 12

    def __init__(self) -> None:
        self._small = Network("yunet", _model, check_weights=_weights)
        self._large = Network("yunet", _model, check_weights=_weights, any_shape=True)

    def worth_searching_to(self, longer_side: int) -> float:
        return max(24, longer_side / 64)

    def __call__(self, pixels: Pixels, widest: float = math.inf) -> list[Detection]:
        return distinct(list(tiled(pixels, self._in_tile, _TILE, _TILE_OVERLAP)))

    def _in_tile(self, tile: Pixels) -> Iterator[Detection]:
        height, width = tile.shape[:2]
        fitting = [shape for shape in _CANVASES if shape[0] >= height and shape[1] >= width]
        rows, columns = fitting[0] if fitting else (height + -height % 64, width + -width % 64)
        above, before = (rows - height) // 2, (columns - width) // 2
        canvas = cv2.copyMakeBorder(
            tile, above, rows - height - above, before, columns - width - before, cv2.BORDER_CONSTANT
        )
        output = (self._small if fitting else self._large)(canvas[None])[0]
        hits = np.flatnonzero(output[:, 0] * output[:, 1] >= MIN_CONFIDENCE**2)
        if not len(hits):
            return
        output, anchors = output[hits], _anchors(rows, columns)[hits]
        stride, origin = anchors[:, 2:], anchors[:, :2] - np.array([before, above], np.float32)
        confidences = np.sqrt(output[:, 0] * output[:, 1])
        sizes = np.exp(output[:, 4:6]) * stride
        corners = origin + output[:, 2:4] * stride - sizes / 2
        for index in peaks(np.hstack([corners, sizes]), confidences):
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
    """RGB bytes in; one row out for each anchor: class, objectness, box (4), landmarks (10)."""
    ov = openvino()
    model = read_onnx(_weights())
    model.reshape([1, 3, *(shape[1:3] or (-1, -1))])
    # The network wants BGR. Reversing the first layer's weights does that at no cost.
    first = next(node for node in model.get_ordered_ops() if node.get_type_name() == "Convolution")
    reversed_weights = first.input_value(1).get_node().data[:, ::-1].copy()
    first.input(1).replace_source_output(ov.opset13.constant(reversed_weights).output(0))
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    model = steps.build()
    heads = {output.get_any_name(): output.get_node().input_value(0) for output in model.outputs}
    columns = [
        ov.opset13.concat([heads[f"{kind}_{stride}"] for stride in _STRIDES], 1)
        for kind in ("cls", "obj", "bbox", "kps")
    ]
    return ov.Model([ov.opset13.concat(columns, 2)], model.get_parameters())
