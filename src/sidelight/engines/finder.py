"""Finds the faces in a picture and cuts them out."""

import math

import numpy as np

from sidelight.engines.detections import Detector, from_box
from sidelight.engines.landmarks import Located, settle
from sidelight.engines.orientation import find_faces
from sidelight.engines.search import PROMINENT
from sidelight.engines.views import Views
from sidelight.errors import InvalidArgumentError, NoFaceError, SeveralFacesError
from sidelight.types import Box, Face, FaceChoice, ImageInput, Point, Sample
from sidelight.vision import align
from sidelight.vision.decode import Picture, open_picture
from sidelight.vision.light import measure_light
from sidelight.vision.surroundings import surroundings_of

_USUAL_VIEWS = ((240, 320), (180, 320), (360, 640), (192, 192), (120, 160), (160, 120), (90, 160), (160, 90))


class Finder:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector

    def find(self, image: "ImageInput | Picture", *, upright: bool = False) -> list[Sample]:
        """Every face, the largest first. `upright` says that the picture cannot be lying on its side."""
        with open_picture(image).in_hand() as picture:
            faces = find_faces(picture, self._detector, crowd=True, upright=upright)
            return [_sample(picture, face) for face in faces]

    def find_main(self, image: "ImageInput | Picture", face: FaceChoice | None = None) -> Sample:
        """The one prominent face, or the chosen one of several."""
        if face not in (None, "largest", "central"):
            raise InvalidArgumentError("face must be 'largest' or 'central'.")
        with open_picture(image).in_hand() as picture:
            faces = find_faces(picture, self._detector, crowd=face == "central")
            return _sample(picture, _main(picture, faces, face))

    def locate(self, image: "ImageInput | Picture") -> list[Box]:
        """Likely faces, from one quick look."""
        with open_picture(image).in_hand() as picture:
            views = Views(picture, self._detector)
            detections = self._detector(views.whole(views.first_scale))
        return [found.mapped(align.scaling(1 / views.first_scale)).box for found in detections]

    def sample_at(self, image: "ImageInput | Picture", box: Box) -> Sample | None:
        """The face in a box, if there is one."""
        with open_picture(image).in_hand() as picture:
            face = settle(Views(picture, self._detector), from_box(box, 0.5))
            return _sample(picture, face) if face else None

    def warm_up(self) -> None:
        """Load the detector now, for the views that a camera's frames need most often."""
        for shape in _USUAL_VIEWS:
            self._detector(np.zeros((*shape, 3), np.uint8))


def _main(picture: Picture, faces: list[Located], choice: FaceChoice | None) -> Located:
    if not faces:
        raise NoFaceError(f"no face was found in {picture.label}")
    if choice == "central":
        middle = (picture.width / 2, picture.height / 2)
        return min(faces, key=lambda each: math.dist(each.box.centre, middle))
    prominent = sum(each.box.area >= PROMINENT**2 * faces[0].box.area for each in faces)
    if choice is None and prominent > 1:
        raise SeveralFacesError(f"{picture.label} shows {prominent} faces of similar size")
    return faces[0]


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
        roll=found.roll,
        light=measure_light(crop, landmarks),
    )
    return Sample(face, crop, landmarks, surroundings_of(picture, found.box, found.roll))
