"""Faces lit from the left and from the right, as the ring averaging paper has them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from sidelight.estimators.inputs import Array
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.methods.grey_face import shrunk
from sidelight.types import Floats, Pixels
from sidelight.vision.decode import open_picture
from sidelight.vision.light import grey

Model = TypeVar("Model", bound=Any)


def grey_picture(photo: LabelledPhoto) -> Pixels:
    return grey(open_picture(photo.path).pixels())


@dataclass(frozen=True, eq=False)
class LightPairs:
    """Even rows are lit from the left; each is followed by the same person in the mirrored light."""

    photos: Sequence[LabelledPhoto]
    faces: Array

    @classmethod
    def read(cls, photos: Iterable[LabelledPhoto], lights: Sequence[tuple[int, int]]) -> Self:
        """The pairs at these (azimuth, elevation). The photos are tight crops, like the paper's."""
        by_light = {(photo.person, photo.azimuth, photo.elevation): photo for photo in photos}
        paired = []
        for (person, azimuth, elevation), left in by_light.items():
            if azimuth and (azimuth, elevation) in lights and (person, -azimuth, elevation) in by_light:
                paired += [left, by_light[person, -azimuth, elevation]]
        return cls(paired, np.array([shrunk(grey_picture(photo)) for photo in paired]))

    @property
    def people(self) -> Array:
        return np.array([photo.person for photo in self.photos])

    @property
    def poses(self) -> Array:
        return np.arange(len(self.photos)) // 2

    def seen_as(self, view: Callable[[Floats], Floats]) -> Self:
        return replace(self, faces=np.array([view(face) for face in self.faces]))

    def fitted(self, model: Model) -> Model:
        model.fit(self.faces, self.people, self.poses)
        return model

    def recognised(self, model: Any) -> tuple[float, float]:
        """The percentage that the model names rightly, of those lit from the left and from the right."""
        right = model.predict(self.faces) == self.people
        return 100 * float(right[::2].mean()), 100 * float(right[1::2].mean())
