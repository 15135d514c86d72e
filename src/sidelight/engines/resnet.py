"""dlib's face ResNet as an embedder, with a small fitted change for turned and poor faces."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.dlib_format import Weights, read_weights
from sidelight.engines.dlib_networks import RESNET_FILE, resnet_model
from sidelight.engines.record import Record
from sidelight.engines.runtime import Network, Shape
from sidelight.engines.weights import dlib_file, file_hash


def resnet_network(record: Record) -> Network:
    tuning = record.folder / "tuning.npz"
    return Network("resnet", lambda shape: _model(shape, tuning), version=file_hash(tuning))


def published_resnet_network() -> Network:
    """Without the fitted change, to measure what that gains."""
    return Network("published-resnet", lambda shape: _model(shape, None))


def _model(shape: Shape, tuning: Path | None) -> Any:
    weights = read_weights(dlib_file(RESNET_FILE))
    model = resnet_model(_with_tuning(weights, tuning) if tuning else weights)
    model.reshape(list(shape))
    return model


def _with_tuning(published: Weights, tuning: Path) -> Weights:
    """Each convolution gets a gain, an offset and a term of low rank, so it runs as fast as before."""
    layers = []
    with np.load(tuning) as stored:
        for index, layer in enumerate(published.convolutions):
            gain, offset, up, down = (
                stored[f"{part}{index}"].astype(np.float32) for part in ("gain", "offset", "up", "down")
            )
            scaled = layer.followed_by(gain, offset)
            layers.append(replace(scaled, weights=scaled.weights + (up @ down).reshape(layer.weights.shape)))
    return replace(published, convolutions=tuple(layers))
