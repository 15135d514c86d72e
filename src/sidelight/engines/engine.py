"""An engine finds faces in pictures and turns them into embeddings."""

from typing import Protocol

import numpy as np

from sidelight.engines.detections import Detector
from sidelight.engines.finder import Finder
from sidelight.engines.geometry import VIEW_SIZE, Geometry, read_geometry
from sidelight.engines.relighter import RELIGHT_SIZE, Relighter
from sidelight.engines.search import FIRST_SIDE
from sidelight.types import Floats, Pixels
from sidelight.vision import align
from sidelight.vision.warps import warped


class Embedder(Protocol):
    size: int
    """The side of the square that it reads."""

    def __call__(self, face: Pixels) -> Floats:
        """The 128 numbers that the network gives, not scaled."""


class Engine(Finder):
    """Cheap to build: networks load on first use. Threads can share one."""

    def __init__(self, name: str, detector: Detector, embedder: Embedder) -> None:
        super().__init__(detector)
        self.name = name
        self._embedder = embedder
        self._relighter = Relighter(name)

    def measure_geometry(self, crop: Pixels) -> Geometry:
        return read_geometry(align.resized(crop, VIEW_SIZE / len(crop)))

    def embed(self, crop: Pixels, geometry: Geometry, *, relight: bool = False) -> Floats:
        """The embedding of a crop, warped as its geometry asks; not scaled to unit length."""
        size = self._embedder.size
        face = warped(crop, self.name, geometry.warps[self.name], RELIGHT_SIZE if relight else size)
        if relight:
            face = align.resized(self._relighter(face), size / RELIGHT_SIZE)
        return self._embedder(face)

    def warm_up(self) -> None:
        """Load the networks now, so that the first face does not wait for them."""
        blank = np.zeros((FIRST_SIDE * 3 // 4, FIRST_SIDE, 3), np.uint8)
        self.locate(blank)
        crop = np.zeros((align.CROP_SIZE, align.CROP_SIZE, 3), np.uint8)
        self.embed(crop, self.measure_geometry(crop), relight=True)
