"""dlib's face ResNet as an embedder, with a small fitted change for turned and poor faces."""

from dataclasses import replace
from typing import Any

import numpy as np

from sidelight.engines.dlib_format import Weights, read_weights
from sidelight.engines.dlib_networks import CHIP_SIZE, RESNET_FILE, resnet_model
from sidelight.engines.fitted import PARAMETERS
from sidelight.engines.runtime import Network, Shape
from sidelight.engines.weights import dlib_file
from sidelight.types import Floats, Pixels


class ResNet:
    size = CHIP_SIZE

    def __init__(self, *, tuned: bool = True) -> None:
        self._network = Network("resnet" if tuned else "published-resnet", lambda shape: _model(shape, tuned))

    def __call__(self, face: Pixels) -> Floats:
        embedding: Floats = self._network(face[None])[0]
        return embedding


def _model(shape: Shape, tuned: bool) -> Any:
    weights = read_weights(dlib_file(RESNET_FILE))
    model = resnet_model(_with_tuning(weights) if tuned else weights)
    model.reshape(list(shape))
    return model


def _with_tuning(published: Weights) -> Weights:
    """Each convolution gets a gain, an offset and a term of low rank, so it runs as fast as before."""
    layers = []
    with np.load(PARAMETERS / "resnet-tuning.npz") as stored:
        for index, layer in enumerate(published.convolutions):
            gain, offset, up, down = (
                stored[f"{part}{index}"].astype(np.float32) for part in ("gain", "offset", "up", "down")
            )
            scaled = layer.followed_by(gain, offset)
            layers.append(replace(scaled, weights=scaled.weights + (up @ down).reshape(layer.weights.shape)))
    return replace(published, convolutions=tuple(layers))
