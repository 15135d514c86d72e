"""Minivision's two MiniFASNet networks, from their Silent-Face-Anti-Spoofing project."""

from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.fitted import byte_input
from sidelight.engines.runtime import Network, Shape, openvino
from sidelight.liveness.torch_file import read_tensors
from sidelight.liveness.weights import WEIGHTS, files
from sidelight.types import Floats, Pixels

_LIVE_CLASS = 1
_NORM_EPSILON = 1e-5


def live_log_odds(network: int, view: Pixels) -> float:
    """The log-odds of "live" that the network of this index gives for its RGB view."""
    logits = _networks[network](view[None])[0]
    return float(logits[_LIVE_CLASS] - np.logaddexp.reduce(np.delete(logits, _LIVE_CLASS)))


class _Builder:
    """Builds one network from its tensors, whose shapes give the channels."""

    def __init__(self, file: Path) -> None:
        tensors = read_tensors(file.read_bytes())
        self._tensors = {name.removeprefix("module."): values for name, values in tensors.items()}
        # The networks read BGR. Reversing the first layer's weights does that at no cost.
        self._tensors["conv1.conv.weight"] = self._tensors["conv1.conv.weight"][:, ::-1]
        self._ops = openvino().opset13

    def logits(self, node: Any) -> Any:
        node = self._layer(self._layer(node, "conv1", stride=2), "conv2_dw")
        for stage in (3, 4, 5):
            node = self._bottleneck(node, f"conv_{stage - 1}{stage}", stride=2)
            index = 0
            while f"conv_{stage}.model.{index}.conv.conv.weight" in self._tensors:
                node = self._ops.add(node, self._bottleneck(node, f"conv_{stage}.model.{index}"))
                index += 1
        node = self._layer(self._layer(node, "conv_6_sep"), "conv_6_dw", padded=False)
        # Nothing but a batch norm lies between the two dense layers, so they are one.
        gain, offset = self._norm("bn")
        last = self._tensors["prob.weight"]
        dense = last @ (gain[:, None] * self._tensors["linear.weight"])
        flat = self._ops.reshape(node, np.array([1, -1]), False)
        return self._ops.add(self._ops.matmul(flat, dense, False, True), (last @ offset)[None])

    def _bottleneck(self, node: Any, name: str, stride: int = 1) -> Any:
        node = self._layer(self._layer(node, f"{name}.conv"), f"{name}.conv_dw", stride=stride)
        node = self._layer(node, f"{name}.project")
        gate = f"{name}.se_module"
        if f"{gate}.fc1.weight" not in self._tensors:
            return node
        squeezed = self._ops.reduce_mean(node, np.array([2, 3]), keep_dims=True)
        hidden = self._ops.relu(self._convolve(squeezed, f"{gate}.fc1", f"{gate}.bn1"))
        return self._ops.multiply(
            node, self._ops.sigmoid(self._convolve(hidden, f"{gate}.fc2", f"{gate}.bn2"))
        )

    def _layer(self, node: Any, name: str, *, stride: int = 1, padded: bool = True) -> Any:
        node = self._convolve(node, f"{name}.conv", f"{name}.bn", stride, padded)
        slopes = self._tensors.get(f"{name}.prelu.weight")
        return node if slopes is None else self._ops.prelu(node, slopes.reshape(1, -1, 1, 1).copy())

    def _convolve(self, node: Any, name: str, norm: str, stride: int = 1, padded: bool = True) -> Any:
        gain, offset = self._norm(norm)
        weights = np.ascontiguousarray(self._tensors[f"{name}.weight"] * gain[:, None, None, None])
        padding = [weights.shape[-1] // 2 if padded else 0] * 2
        depthwise = name.endswith("_dw.conv")
        convolve = self._ops.group_convolution if depthwise else self._ops.convolution
        node = convolve(
            node, weights[:, None] if depthwise else weights, [stride] * 2, padding, padding, [1, 1]
        )
        return self._ops.add(node, offset.reshape(1, -1, 1, 1))

    def _norm(self, name: str) -> tuple[Floats, Floats]:
        """A batch norm as a gain and an offset."""
        weight, bias, mean, variance = (
            self._tensors[f"{name}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = weight / np.sqrt(variance + np.float32(_NORM_EPSILON))
        return gain, bias - mean * gain


def _network(index: int) -> Network:
    def model(shape: Shape) -> Any:
        views, planes = byte_input(shape)
        return openvino().Model([_Builder(files()[index]).logits(planes)], [views])

    return Network(f"minifasnet{index}", model, check_weights=files, bf16=False)


_networks = [_network(index) for index in range(len(WEIGHTS))]
