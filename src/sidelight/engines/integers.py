"""Builds convolutions that run in 8-bit arithmetic, with the same results on every x86 processor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sidelight.engines.runtime import openvino
from sidelight.types import Floats

_SEVEN_BITS = 64
"""Without VNNI, two products of a byte and a weight are added in 16 bits. Larger weights would saturate."""


@dataclass(frozen=True)
class Bytes:
    """Channels rounded to 256 levels, so that value = level * step + offset."""

    levels: Any
    step: Floats
    offset: Floats
    mean: Floats
    """Each channel's usual value."""


def as_bytes(node: Any, ranges: Floats, *, signed: bool = False) -> Bytes:
    """`ranges` holds each channel's lowest, highest and mean value.

    Padding must stay zero, so what a padded layer reads is either `signed` or has zero as its lowest value.
    """
    low, high, mean = ranges.astype(np.float32)
    step = np.maximum(-low / 128, high / 127) if signed else (high - low) / np.float32(255)
    offset = np.zeros_like(low) if signed else low
    levels = np.array([-128, 127] if signed else [0, 255], np.float32)
    limits = [(level * step + offset).reshape(1, -1, 1, 1) for level in levels]
    return Bytes(openvino().opset13.fake_quantize(node, *limits, *levels, 256), step, offset, mean)


def rounded(weights: Floats, bias: Floats, source: Bytes, *, depthwise: bool = False) -> tuple[Any, Floats]:
    """The weights as a constant that reads the levels of `source`, and the bias that goes with them."""
    ops = openvino().opset13
    by_channel = (-1, 1, 1, 1) if depthwise else (1, -1, 1, 1)
    step, offset, mean = (part.reshape(by_channel) for part in (source.step, source.offset, source.mean))
    scaled = weights * step
    unit = np.abs(scaled).max(axis=(1, 2, 3), keepdims=True).clip(1e-20) / (127 if depthwise else _SEVEN_BITS)
    levels = np.round(scaled / unit)
    # Most of what rounding changes is the same for every face, so the bias can take it back.
    change = weights * mean - levels * unit * ((mean - offset) / step)
    shape = (len(weights), 1, *weights.shape[1:]) if depthwise else weights.shape
    constant = ops.convert(ops.constant(np.ascontiguousarray(levels.reshape(shape), np.int8)), np.float32)
    dequantised = ops.multiply(constant, unit.reshape(-1, *[1] * (len(shape) - 1)))
    return dequantised, bias + change.sum(axis=(1, 2, 3))
