"""An engine finds faces in pictures and turns them into embeddings."""

import math
from typing import Protocol

import numpy as np

from sidelight.engines.detections import Detector, from_box
from sidelight.engines.landmarks import Landmarker, Located
from sidelight.engines.search import FIRST_SIDE, PROMINENT, Search, first_scale, view_of
from sidelight.errors import InvalidArgumentError, NoFaceError, SeveralFacesError
from sidelight.types import Box, Face, FaceChoice, Floats, ImageInput, Pixels, Point, Sample
from sidelight.vision import align
from sidelight.vision.decode import Picture, open_picture
from sidelight.vision.light import measure_light


class Embedder(Protocol):
    size: int
    """The side of the square that it reads."""
    template: Floats
    """Where it expects the five landmarks in that square."""

    def __call__(self, face: Pixels) -> Floats:
        """The 128 numbers that the network gives, not scaled."""


class Engine:
    """Cheap to build: networks load on first use. Threads can share one."""

    def __init__(self, name: str, detector: Detector, embedder: Embedder) -> None:
        self.name = name
        self.embedder = embedder
        self._detector = detector
        self._landmarker = Landmarker()

    def find(self, image: "ImageInput | Picture") -> list[Sample]:
        """Every face, the largest first."""
        picture = open_picture(image)
        faces = Search(picture, self._detector, self._landmarker).every_face()
        return [_sample(picture, face) for face in faces]

    def find_main(self, image: "ImageInput | Picture", face: FaceChoice | None = None) -> Sample:
        """The one prominent face, or the chosen one of several."""
        if face not in (None, "largest", "central"):
            raise InvalidArgumentError(f"face must be 'largest' or 'central', not {face!r}.")
        picture = open_picture(image)
        search = Search(picture, self._detector, self._landmarker)
        faces = search.every_face() if face == "central" else search.prominent_faces()
        if not faces:
            raise NoFaceError(f"no face was found in {picture.label}")
        if face == "central":
            middle = (picture.width / 2, picture.height / 2)
            return _sample(picture, min(faces, key=lambda each: math.dist(each.box.centre, middle)))
        prominent = sum(each.box.area >= PROMINENT**2 * faces[0].box.area for each in faces)
        if face is None and prominent > 1:
            raise SeveralFacesError(f"{picture.label} shows {prominent} faces of similar size")
        return _sample(picture, faces[0])

    def locate(self, image: "ImageInput | Picture") -> list[Box]:
        """Likely faces, from one quick look."""
        picture = open_picture(image)
        scale = first_scale(picture)
        return [
            found.mapped(align.scaling(1 / scale)).box for found in self._detector(view_of(picture, scale))
        ]

    def sample_at(self, image: "ImageInput | Picture", box: Box) -> Sample | None:
        """The face in a box, if there is one."""
        picture = open_picture(image)
        face = self._landmarker.locate(picture, from_box(box, 0.5))
        return _sample(picture, face) if face else None

    def restore(self, sample: Sample) -> Sample:
        """Both engines share one landmark network, so a stored crop needs no second look."""
        return sample

    def warm_up(self) -> None:
        """Load the networks now, so that the first face does not wait for them."""
        blank = np.zeros((FIRST_SIDE * 3 // 4, FIRST_SIDE, 3), np.uint8)
        self.locate(blank)
        self.sample_at(blank, Box(0, 0, 100, 100))
        self.embedder(np.zeros((self.embedder.size, self.embedder.size, 3), np.uint8))


def _sample(picture: Picture, found: Located) -> Sample:
    matrix = align.similarity(found.landmarks, align.CROP_TEMPLATE)
    crop = align.cut(picture, matrix, align.CROP_SIZE)
    landmarks = align.moved(found.landmarks, matrix)
    left, top, right, bottom = found.box
    face = Face(
        box=Box(max(left, 0.0), max(top, 0.0), min(right, picture.width), min(bottom, picture.height)),
        landmarks=tuple(Point(x, y) for x, y in found.landmarks.tolist()),
        confidence=found.confidence,
        yaw=found.yaw,
        pitch=found.pitch,
        roll=math.degrees(math.atan2(matrix[0, 1], matrix[0, 0])),
        light=measure_light(crop, landmarks),
    )
    return Sample(face, crop, landmarks)
