"""Made-up people for galleries larger than any face set."""

import io
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from sidelight.engines.batch import in_parallel
from sidelight.gallery import Embedding
from sidelight.gallery.recogniser import Recogniser
from sidelight.methods.base import BACKGROUND_PEOPLE
from sidelight.store.records import Crop, Photo
from sidelight.store.store import Store
from sidelight.store.writer import batches
from sidelight.vision.decode import encode_crop
from tests.support import dependency_file


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


@dataclass
class Spread:
    """How real embeddings lie: Gaussian between people, and real differences between one person's photos."""

    mean: np.ndarray
    between: np.ndarray
    within: np.ndarray

    @classmethod
    def of_lfw(cls, gallery, faces):
        def pair(folder):
            found = [gallery.detect(photo, face="central") for photo in sorted(folder.glob("*.jpg"))[:2]]
            return [gallery.embedding(each[0]).values for each in found if each]

        folders = sorted(each for each in Path(faces, "lfw").iterdir() if each.is_dir())
        first, second = np.array([each for each in in_parallel(pair, folders) if len(each) == 2]).swapaxes(
            0, 1
        )
        within = (first - second) / np.sqrt(2)
        variances, axes = np.linalg.eigh(np.cov(np.vstack([first, second]).T) - np.cov(within.T))
        return cls((first + second).mean(axis=0) / 2, (axes * np.sqrt(variances.clip(0))).T, within)

    def people(self, count, random):
        return (self.mean + random.standard_normal((count, len(self.mean))) @ self.between).astype(np.float32)

    def photos(self, people, random):
        """An embedding of each person."""
        signs = random.choice([-1, 1], (len(people), 1))
        return unit(people + signs * self.within[random.integers(len(self.within), size=len(people))])


def portrait():
    """A 640x480 JPEG of one real face."""
    with Image.open(dependency_file("matplotlib", "grace_hopper.jpg")) as image:
        file = io.BytesIO()
        ImageOps.pad(image, (640, 480)).save(file, "JPEG", quality=90)
    return file.getvalue()


def name_of(number):
    return f"person {number:07}"


def placeholder(sample):
    """A blank crop, which keeps the file small. No decision reads a crop."""
    photo = Photo("", "", datetime.now(UTC), "synthetic", "not stated", sample.face)
    return Crop(photo, encode_crop(np.zeros_like(sample.crop)), sample.landmarks, b"")


def fill(gallery, embeddings, sample, first=0):
    """Store a person for each embedding, through the same writer as an enrollment."""
    recogniser, store = Recogniser(gallery.engine_name, gallery.method_name), Store(gallery.database)
    blank = placeholder(sample)
    for some in batches(enumerate(embeddings, first), 5000):
        with store.writing(key_of=recogniser.key_of) as writer:
            for number, embedding in some:
                crop = replace(blank, photo=replace(blank.photo, id=str(uuid.uuid4())))
                writer.add_photo(
                    writer.add_person(name_of(number)).id, crop, recogniser.method.template_of(embedding)
                )


class Agreement(NamedTuple):
    decisions: float
    """The share of probes for which the gallery names whom exact search names, or like it nobody."""
    accepted: float
    """The share that exact search accepts. A refused probe agrees however poor the index."""
    nearest: float
    """Of the probes that score 6 or more in exact search, the share whose nearest person is found."""


def agreement(gallery, enrolled, probes):
    """Compare the gallery's decisions with those from scoring everyone."""
    method = Recogniser(gallery.engine_name, gallery.method_name).method
    matcher = method.fit([method.template_of(each)[None] for each in enrolled[:BACKGROUND_PEOPLE]])
    templates = np.stack([method.template_of(each) for each in probes])
    best, nearest = np.full(len(probes), -np.inf), np.zeros(len(probes), int)
    for start in range(0, len(enrolled), 5000):
        people = [method.template_of(each)[None] for each in enrolled[start : start + 5000]]
        scores = matcher.for_people(people).scores(templates)
        nearest = np.where(scores.max(axis=1) > best, start + scores.argmax(axis=1), nearest)
        best = np.maximum(best, scores.max(axis=1))
    rankings = [gallery.rank([Embedding(probe)], top=1)[0] for probe in probes]
    decisions = [ranking.decision for ranking in rankings]
    found = np.array([ranking.candidates[0].person for ranking in rankings]) == list(map(name_of, nearest))
    accepted = best >= decisions[0].threshold
    exact = [name_of(number) if passes else None for number, passes in zip(nearest, accepted, strict=True)]
    return Agreement(
        np.mean([each.person == name for each, name in zip(decisions, exact, strict=True)]),
        accepted.mean(),
        found[best >= 6].mean(),
    )
