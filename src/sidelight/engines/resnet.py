"""dlib's face ResNet as an embedder."""

from typing import Any

from sidelight.engines.dlib_networks import CHIP_SIZE, resnet_model
from sidelight.engines.runtime import Network, Shape
from sidelight.types import Floats, Pixels


class ResNet:
    size = CHIP_SIZE

    def __init__(self) -> None:
        self._network = Network("resnet", _model)

    def __call__(self, face: Pixels) -> Floats:
        embedding: Floats = self._network(face[None])[0]
        return embedding


def _model(shape: Shape) -> Any:
    model = resnet_model()
    model.reshape(list(shape))
    return model
