"""dlib's face ResNet as an embedder."""

from typing import Any

import numpy as np

from sidelight.engines.dlib_networks import CHIP_SIZE, resnet_model
from sidelight.engines.runtime import Network, Shape
from sidelight.types import Floats, Pixels


class ResNet:
    size = CHIP_SIZE
    template = np.array([(47.7, 47.1), (101.3, 47.1), (74.5, 77.0), (51.8, 106.0), (97.2, 106.0)], np.float32)

    def __init__(self) -> None:
        self._network = Network("resnet", _model)

    def __call__(self, face: Pixels) -> Floats:
        embedding: Floats = self._network(face[None])[0]
        return embedding


def _model(shape: Shape) -> Any:
    model = resnet_model()
    model.reshape(list(shape))
    return model
