"""An engine and a method together: turns inputs into samples, and samples into templates."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from sidelight.engines import load_engine
from sidelight.errors import InvalidArgumentError, NoFaceError
from sidelight.gallery.results import Embedding
from sidelight.methods import load_method
from sidelight.methods.base import SearchableMethod
from sidelight.store.records import Crop, Photo, Recipe, crop_digest
from sidelight.types import FaceChoice, Floats, ImageInput, Sample
from sidelight.vision.decode import Picture, encode_crop

FaceInput: TypeAlias = "ImageInput | Picture | Sample"
Probe: TypeAlias = Sample | Embedding

EMBEDDING_SIZE = 128


@runtime_checkable
class EmbeddingMethod(Protocol):
    def embedding(self, template: Floats) -> Floats: ...

    def template_of(self, embedding: Floats) -> Floats: ...


class Described(NamedTuple):
    """A photo that is ready to be stored."""

    crop: Crop
    template: Floats


class Recogniser:
    def __init__(self, engine: str, method: str) -> None:
        self.engine = load_engine(engine)
        self.method = load_method(method, self.engine)
        self.recipe = Recipe(engine, method, self.method.tag)
        self.key_of = self.method.search_key if isinstance(self.method, SearchableMethod) else None

    def main_face(self, image: FaceInput, face: FaceChoice | None) -> Sample:
        return image if isinstance(image, Sample) else self.engine.find_main(image, face)

    def faces(self, image: FaceInput, face: FaceChoice | None) -> list[Sample]:
        """Every face, or with a choice the chosen one."""
        if face is None and not isinstance(image, Sample):
            return self.engine.find(image)
        try:
            return [self.main_face(image, face)]
        except NoFaceError:
            return []

    def templates(self, probes: Sequence[Probe]) -> Floats:
        samples = [probe for probe in probes if isinstance(probe, Sample)]
        if len(samples) == len(probes):
            return self.method.extract(samples)
        described = iter(self.method.extract(samples) if samples else ())
        return np.stack(
            [next(described) if isinstance(each, Sample) else self._bare(each) for each in probes]
        )

    def embedding(self, sample: Sample) -> Embedding:
        return Embedding(self._embedder().embedding(self.method.extract([sample])[0]).tolist())

    def describe_new(self, sample: Sample, person: str, source: str, consent: str) -> Described:
        photo = Photo(str(uuid.uuid4()), person, datetime.now(UTC), source, consent, sample.face)
        crop = Crop(photo, encode_crop(sample.crop), sample.landmarks, crop_digest(sample.crop))
        return Described(crop, self.method.extract([sample])[0])

    def describe_stored(self, crop: Crop) -> Described:
        return Described(crop, self.method.extract([crop.sample()])[0])

    def _bare(self, embedding: Embedding) -> Floats:
        try:
            vector = np.array(embedding.values, np.float64)
        except (TypeError, ValueError, OverflowError):
            vector = np.zeros(0)
        if vector.shape != (EMBEDDING_SIZE,) or not np.isfinite(vector).all() or not vector.any():
            raise InvalidArgumentError(f"an embedding must be {EMBEDDING_SIZE} finite numbers, not all zero")
        vector /= np.abs(vector).max()  # so that squaring cannot overflow
        return self._embedder().template_of((vector / np.linalg.norm(vector)).astype(np.float32))

    def _embedder(self) -> EmbeddingMethod:
        if not isinstance(self.method, EmbeddingMethod):
            raise InvalidArgumentError(f"the {self.recipe.method} method has no embeddings; adaptive has")
        return self.method
