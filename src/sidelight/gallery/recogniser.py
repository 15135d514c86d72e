"""An engine and a method together: turns inputs into samples, and samples into templates."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from sidelight.engines import load_engine, read_record
from sidelight.errors import InvalidArgumentError, ModelError, NoFaceError, PoorPhotoError, SeveralFacesError
from sidelight.gallery.embeddings import unit_vector
from sidelight.gallery.results import Embedding
from sidelight.methods import load_method
from sidelight.methods.base import SearchableMethod
from sidelight.methods.consistency import outsiders
from sidelight.quality import reference
from sidelight.store.records import Crop, Judgement, Photo, Recipe, crop_digest
from sidelight.types import FaceChoice, Floats, ImageInput, Sample
from sidelight.vision.decode import Picture, encode_crop, open_picture
from sidelight.vision.labels import label_of

FaceInput: TypeAlias = "ImageInput | Picture | Sample"
Probe: TypeAlias = Sample | Embedding


@runtime_checkable
class EmbeddingMethod(Protocol):
    def embedding(self, template: Floats) -> Floats: ...

    def template_of(self, embedding: Floats) -> Floats: ...


class Described(NamedTuple):
    """A photo that is ready to be stored."""

    crop: Crop
    template: Floats

    @property
    def judgement(self) -> Judgement:
        return self.template, self.crop.photo.flaw


class Release(NamedTuple):
    """The part of a recipe's tag that can be put in order."""

    versions: tuple[int, ...]
    """Of the method with its engine, and of the judgement of photos."""
    identity: str | None
    """Of a user's own engine."""

    @classmethod
    def of(cls, recipe: Recipe) -> "Release":
        found = re.match(r"(\d+)\.(\d+)/(\w*)/", recipe.tag)  # format 1's tags have none
        return cls((int(found[1]), int(found[2])), found[3]) if found else cls((0, 0), None)


class Recogniser:
    def __init__(self, engine: str, method: str) -> None:
        self.engine = load_engine(engine)
        self.method = load_method(method, self.engine)
        release = f"{self.method.version}.{reference.VERSION}/{self.engine.record.identity}"
        self.recipe = Recipe(engine, method, f"{release}/{self.method.tag}")
        self.key_of = self.method.search_key if isinstance(self.method, SearchableMethod) else None

    def has_its_engine(self) -> bool:
        """False once a user's own engine has been removed or changed."""
        record = self.engine.record
        try:
            return record.built_in or read_record(record.name).identity == record.identity
        except ModelError:
            return False

    def main_face(self, image: FaceInput, face: FaceChoice | None) -> Sample:
        return image if isinstance(image, Sample) else self.engine.find_main(image, face)

    def portrait(self, image: FaceInput, face: FaceChoice | None) -> Sample:
        """The main face. An identity card shows its holder twice, so smaller copies of it do not count."""
        given = image if isinstance(image, Sample) else open_picture(image)
        try:
            return self.main_face(given, face)
        except SeveralFacesError:
            largest, *others = self.faces(given, None)
            if any(outsiders(self.engine, [largest], others)):
                raise
            return largest

    def faces(self, image: FaceInput, face: FaceChoice | None) -> list[Sample]:
        """Every face, or with a choice the chosen one."""
        if face is None and not isinstance(image, Sample):
            return self.engine.find(image)
        try:
            return [self.main_face(image, face)]
        except NoFaceError:
            return []

    def check_reference(self, sample: Sample, label: str) -> Sample:
        if flaw := reference.flaw_of(self.engine, sample):
            raise poor_photo(label, flaw)
        return sample

    def templates(self, probes: Sequence[Probe]) -> Floats:
        samples = [probe for probe in probes if isinstance(probe, Sample)]
        if len(samples) == len(probes):
            return self.method.extract(samples)
        extracted = iter(self.method.extract(samples) if samples else ())
        return np.stack(
            [next(extracted) if isinstance(each, Sample) else self._template_of(each) for each in probes]
        )

    def reference_template(self, face: Probe) -> Floats:
        if isinstance(face, Embedding):
            return self._template_of(face)
        return np.asarray(self.method.extract([face], references=True)[0])

    def embedding(self, sample: Sample) -> Embedding:
        vector = self._embedder().embedding(self.method.extract([sample])[0])
        return Embedding(vector.tolist(), self.engine.name, reference.flaw_of(self.engine, sample))

    def describe_new(self, sample: Sample, person: str, source: str, consent: str) -> Described:
        photo = Photo(str(uuid.uuid4()), person, datetime.now(UTC), source, consent, sample.face)
        crop = Crop(photo, encode_crop(sample.crop), sample.landmarks, crop_digest(sample.crop))
        return Described(crop, self.reference_template(sample))

    def describe_stored(self, crop: Crop) -> Described:
        """A stored photo is never dropped for its quality, only marked."""
        sample = crop.sample()
        judged = replace(crop.photo, flaw=reference.flaw_of(self.engine, sample))
        return Described(replace(crop, photo=judged), self.reference_template(sample))

    def _template_of(self, embedding: Embedding) -> Floats:
        return self._embedder().template_of(unit_vector(embedding, self.engine))

    def _embedder(self) -> EmbeddingMethod:
        if not isinstance(self.method, EmbeddingMethod):
            raise InvalidArgumentError(f"the {self.recipe.method} method has no embeddings; adaptive has")
        return self.method


def label_of_face(image: object) -> str:
    return "the face given" if isinstance(image, Sample) else label_of(image)


def poor_photo(label: str, flaw: str) -> PoorPhotoError:
    return PoorPhotoError(f"{label} is too poor to recognise anyone by: {flaw}")
