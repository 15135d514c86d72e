"""The faces in one uploaded image, chosen and described as CompreFace would."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sidelight.errors import InvalidArgumentError, NoFaceError
from sidelight.gallery import Gallery
from sidelight.service.compreface.inputs import Options
from sidelight.service.compreface.scales import probability
from sidelight.service.uploads import Upload
from sidelight.types import Box, Sample
from sidelight.vision.decode import open_picture

Json = dict[str, Any]

# CompreFace's boxes have these margins, and double-take refuses a box that is too small.
_SIDE_MARGIN = 0.215
_END_MARGIN = 0.10


class Scene:
    def __init__(self, gallery: Gallery, image: Upload, options: Options, *, only_one: bool = False) -> None:
        self._gallery = gallery
        self._options = options
        self._milliseconds: dict[str, float] = {}
        self._picture = open_picture(image)
        with self.timing("detector"):
            if only_one:
                found = [gallery.engine.find_main(self._picture, "largest" if options.limit == 1 else None)]
            else:
                found = gallery.detect(self._picture, face=None if options.detect_faces else "largest")
        bar = options.det_prob_threshold if options.detect_faces else 0
        sure = [each for each in found if probability(each.face.confidence) > bar >= 0]
        self.samples = sure[: options.limit or None]
        if not self.samples:
            raise NoFaceError(image.name)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._milliseconds[step] = round((time.perf_counter() - start) * 1000, 1)

    def describe(self, sample: Sample) -> Json:
        face, options, plugins = sample.face, self._options, self._options.plugins
        described: Json = {"box": self._box(sample)}
        if "landmarks" in plugins:
            described["landmarks"] = [[round(x), round(y)] for x, y in face.landmarks]
        if "pose" in plugins and options.detect_faces:
            described["pose"] = {"pitch": face.pitch, "roll": face.roll, "yaw": face.yaw}
        if "calculator" in plugins:
            with suppress(InvalidArgumentError):  # a method without embeddings is a build without the plug-in
                described["embedding"] = self._gallery.embedding(sample).values
        if options.status:
            described["execution_time"] = self._milliseconds
        return described

    def versions(self) -> Json:
        if not self._options.status:
            return {}
        name = f"sidelight.{self._gallery.engine_name}"
        return {"plugins_versions": dict.fromkeys(self._milliseconds, name)}

    def _box(self, sample: Sample) -> Json:
        width, height = self._picture.width, self._picture.height
        box, chance = sample.face.box, probability(sample.face.confidence)
        if not self._options.detect_faces:
            box, chance = Box(0, 0, width, height), 1.0
        across, down = box.width * _SIDE_MARGIN, box.height * _END_MARGIN
        return {
            "probability": chance,
            "x_min": max(round(box.left - across), 0),
            "y_min": max(round(box.top - down), 0),
            "x_max": min(round(box.right + across), width),
            "y_max": min(round(box.bottom + down), height),
        }
