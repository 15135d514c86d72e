"""An engine finds faces in pictures and turns them into embeddings."""

from collections.abc import Callable

import numpy as np

from sidelight.engines.detections import Detector
from sidelight.engines.finder import Finder
from sidelight.engines.geometry import VIEW_SIZE, Geometry, read_geometry
from sidelight.engines.mmod import Mmod
from sidelight.engines.own_network import OwnEmbedder, own_network
from sidelight.engines.record import Record
from sidelight.engines.relighter import RELIGHT_SIZE, Relighter
from sidelight.engines.resnet import resnet_network
from sidelight.engines.sface import sface_network
from sidelight.engines.yunet import YuNet
from sidelight.types import Floats, Pixels
from sidelight.vision import align
from sidelight.vision.warps import warped

Embedder = Callable[[Pixels], Floats]
"""From a batch of one square RGB face to its embedding."""

_DETECTORS: dict[str, Callable[[], Detector]] = {"yunet": YuNet, "mmod": Mmod}
_EMBEDDERS = {"sface": sface_network, "resnet": resnet_network}


class Engine(Finder):
    """Cheap to build: networks load on first use. Threads can share one."""

    def __init__(self, record: Record, embedder: Embedder | None = None) -> None:
        """`embedder` takes the place of the record's own."""
        super().__init__(_DETECTORS[record.detector]())
        self.record = record
        self.name = record.name
        self.width = record.width
        self._embedder = embedder or _embedder_of(record)
        self._relighter = Relighter(record.relighter)

    def measure_geometry(self, crop: Pixels) -> Geometry:
        return read_geometry(align.resized(crop, VIEW_SIZE / len(crop)))

    def embed(self, crop: Pixels, geometry: Geometry, *, relight: bool = False) -> Floats:
        """The embedding of a crop, warped as its geometry asks; not scaled to unit length."""
        size, alignment = self.record.size, self.record.alignment
        face = warped(crop, alignment, geometry.warps[alignment], RELIGHT_SIZE if relight else size)
        if relight:
            face = align.resized(self._relighter(face), size / RELIGHT_SIZE)
        embedding: Floats = self._embedder(face[None])[0]
        return embedding

    def warm_up(self) -> None:
        """Load the networks now, so that the first face does not wait for them."""
        super().warm_up()
        crop = np.zeros((align.CROP_SIZE, align.CROP_SIZE, 3), np.uint8)
        self.embed(crop, self.measure_geometry(crop), relight=True)


def _embedder_of(record: Record) -> Embedder:
    if record.input is None:
        return _EMBEDDERS[record.embedder](record)
    return OwnEmbedder(own_network(record.folder / record.embedder, record.input.shape), record.input)
