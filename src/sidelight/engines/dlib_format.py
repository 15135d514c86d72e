"""Reads the networks that dlib serialises. A file lists its layers in order, without their wiring."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sidelight.errors import ModelError
from sidelight.types import Floats

_HIGHEST_LAYER_VERSION = 3


@dataclass(frozen=True, slots=True, eq=False)
class Convolution:
    """A convolution with the normalisation that follows it folded in."""

    weights: Floats
    """Shape (outputs, inputs, rows, columns)."""
    bias: Floats
    stride: int
    padding: int

    def followed_by(self, gain: Floats, offset: Floats) -> Convolution:
        return replace(self, weights=self.weights * gain[:, None, None, None], bias=self.bias * gain + offset)


@dataclass(frozen=True, slots=True, eq=False)
class Weights:
    mean: Floats
    """Subtracted from red, green and blue, before they are divided by 256."""
    convolutions: tuple[Convolution, ...]
    projection: Floats | None
    """The closing fully connected layer, shape (inputs, outputs), if there is one."""


class _Stream:
    """dlib's primitive values."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.position = 0

    @property
    def exhausted(self) -> bool:
        return self.position >= len(self._data)

    def take(self, count: int) -> bytes:
        self.position += count
        if self.position > len(self._data):
            raise ValueError("it ends early")
        return self._data[self.position - count : self.position]

    def integer(self) -> int:
        (control,) = self.take(1)
        magnitude = int.from_bytes(self.take(control & 0x0F), "little")
        return -magnitude if control & 0x80 else magnitude

    def integers(self, count: int) -> list[int]:
        return [self.integer() for _ in range(count)]

    def real(self) -> float:
        return math.ldexp(self.integer(), self.integer())

    def reals(self, count: int) -> list[float]:
        return [self.real() for _ in range(count)]

    def text(self) -> str:
        return self.take(self.integer()).decode("ascii")

    def shape(self) -> list[int]:
        _version, *shape = self.integers(5)
        return shape

    def tensor(self) -> Floats:
        return np.frombuffer(self.take(4 * math.prod(self.shape())), "<f4")

    def views(self, parameters: Floats) -> tuple[Floats, Floats]:
        """A layer's parameters, cut into the two parts whose shapes come next."""
        first, _second = self.shape(), self.shape()
        size = math.prod(first)
        return parameters[:size].reshape(first), parameters[size:]


def read_weights(path: Path) -> Weights:
    try:
        return _network(_Stream(path.read_bytes()))
    except (OSError, ValueError, IndexError, OverflowError) as error:
        raise ModelError(f"{path} cannot be read as a dlib network: {error}") from error


def _network(stream: _Stream) -> Weights:
    _skip_loss(stream)
    mean = _input_mean(stream)
    convolutions: list[Convolution] = []
    projection = None
    first = True
    while not stream.exhausted:
        match stream.text():
            case "con_4":
                convolutions.append(_convolution(stream))
            case "affine_":
                convolutions[-1] = convolutions[-1].followed_by(*_affine(stream))
            case "bn_con2":
                convolutions[-1] = convolutions[-1].followed_by(*_batch_norm(stream))
            case "fc_2":
                projection = _projection(stream)
            case "max_pool_2" | "avg_pool_2":
                stream.integers(6)
            case "relu_" | "add_prev_":
                pass
            case other:
                raise ValueError(f"it has a layer of the unknown kind {other[:40]!r}")
        _skip_training_state(stream, first)
        first = False
    return Weights(mean, tuple(convolutions), projection)


def _skip_loss(stream: _Stream) -> None:
    stream.integer()
    match stream.text():
        case "loss_metric_2":
            stream.reals(2)
        case "loss_mmod_":
            stream.integers(3)
            stream.reals(7)
        case other:
            raise ValueError(f"it has a loss of the unknown kind {other[:40]!r}")


def _input_mean(stream: _Stream) -> Floats:
    # Layers nest, so every layer's version number comes before the length of the input layer's name.
    while (length := stream.integer()) <= _HIGHEST_LAYER_VERSION:
        pass
    name = stream.take(length)
    mean = np.array(stream.reals(3), np.float32)
    if name == b"input_rgb_image_sized":
        stream.integers(2)
    return mean


def _skip_training_state(stream: _Stream, first_layer: bool) -> None:
    stream.take(3)
    for _ in range(3):
        stream.tensor()
    if first_layer:
        stream.integer()


def _convolution(stream: _Stream) -> Convolution:
    parameters = stream.tensor()
    _filters, _rows, _columns, stride, _, padding, _ = stream.integers(7)
    weights, bias = stream.views(parameters)
    stream.reals(4)
    return Convolution(weights, bias, stride, padding)


def _affine(stream: _Stream) -> tuple[Floats, Floats]:
    gain, offset = stream.views(stream.tensor())
    stream.integer()
    return gain.ravel(), offset


def _batch_norm(stream: _Stream) -> tuple[Floats, Floats]:
    gamma, beta = stream.views(stream.tensor())
    _batch_mean, _batch_scale, mean, variance = (stream.tensor() for _ in range(4))
    stream.integers(2)
    *_, epsilon = stream.reals(5)
    gain = gamma.ravel() / np.sqrt(variance + np.float32(epsilon))
    return gain, beta - gain * mean


def _projection(stream: _Stream) -> Floats:
    outputs, inputs = stream.integers(2)
    weights, _no_bias = stream.views(stream.tensor())
    stream.integer()
    stream.reals(4)
    return weights.reshape(inputs, outputs)
