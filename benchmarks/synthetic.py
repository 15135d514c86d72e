"""Made-up people for galleries larger than any face set."""

import io
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

import numpy as np
from PIL import Image, ImageOps

from benchmarks.tables import faces_folder
from sidelight.calibration.scale import identify_threshold
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.gallery.decisions import decide
from sidelight.gallery.recogniser import Recogniser
from sidelight.methods.adaptive.templates import embeddings, unit, views
from sidelight.store.records import Crop, Photo
from sidelight.store.store import Store
from sidelight.store.writer import batches
from sidelight.vision.decode import encode_crop
from tests.support import dependency_file

_AT_ONCE = 5000


class Spread:
    """Made-up people who lie as LFW's do, and whose two photos differ as those of a real person do."""

    def __init__(self, gallery):
        recogniser = Recogniser(gallery.engine_name, gallery.method_name)

        def two_templates(folder):
            photos = sorted(folder.glob("*.jpg"))[:2]
            faces = [face for each in photos for face in recogniser.faces(each, "central")]
            return [*map(recogniser.reference_template, faces[:1]), *recogniser.templates(faces[1:])]

        folders = sorted(each for each in (faces_folder() / "lfw").iterdir() if each.is_dir())
        self._pairs = np.array([each for each in in_parallel(two_templates, folders) if len(each) == 2])
        self._middles = (embeddings(self._pairs[:, 0]) + embeddings(self._pairs[:, 1])) / 2

    def people(self, count, random):
        """For each, a template to enroll and one to probe with: (count, 2, width).

        Each is a real pair moved to a random place, so it keeps its distance and its photos' conditions.
        """
        mean, covariance = self._middles.mean(axis=0), np.cov(self._middles.T)
        borrowed = random.integers(len(self._pairs), size=count)
        people = self._pairs[borrowed]
        for start in range(0, count, _AT_ONCE):
            some, old = people[start : start + _AT_ONCE], self._middles[borrowed[start : start + _AT_ONCE]]
            new = unit(random.multivariate_normal(mean, covariance, len(some)))
            new *= np.linalg.norm(old, axis=1, keepdims=True)
            for photo in (views(some[:, 0]), views(some[:, 1])):
                photo[:] = unit(photo + (new - old)[:, None]) * photo.any(axis=2, keepdims=True)
        return people


def portrait():
    """A 640x480 JPEG of one real face."""
    with Image.open(dependency_file("matplotlib", "grace_hopper.jpg")) as image:
        file = io.BytesIO()
        ImageOps.pad(image, (640, 480)).save(file, "JPEG", quality=90)
    return file.getvalue()


def newcomers(gallery, count):
    """Photos of real people who can be enrolled, and whom no made-up person is modelled on."""

    def is_usable(path):
        try:
            return bool(gallery.reference(path))
        except UnusableFaceError:
            return False

    return list(islice(filter(is_usable, sorted((faces_folder() / "lfw-singles").glob("*.jpg"))[::3]), count))


def name_of(number):
    return f"person {number:07}"


def placeholder(sample):
    """A blank crop, which keeps the file small. No decision reads a crop."""
    photo = Photo("", "", datetime.now(UTC), "synthetic", "not stated", sample.face)
    return Crop(photo, encode_crop(np.zeros_like(sample.crop)), sample.landmarks, b"")


def fill(gallery, templates, sample, first=0):
    """Store a person for each template, through the same writer as an enrollment."""
    recogniser, store = Recogniser(gallery.engine_name, gallery.method_name), Store(gallery.database)
    blank = placeholder(sample)
    for some in batches(enumerate(templates, first), _AT_ONCE):
        with store.writing(gallery.actor, key_of=recogniser.key_of) as writer:
            for number, template in some:
                crop = replace(blank, photo=replace(blank.photo, id=str(uuid.uuid4())))
                writer.add_photo(writer.add_person(name_of(number)).id, crop, template)


def identify(gallery, template):
    """Whom `Gallery.identify` names, or None, from the point where it has a face's template."""
    roster = gallery._core.roster()
    (nearest,) = roster.nearest(template[None], top=2)
    return decide(None, nearest, identify_threshold(gallery.fmr, gallery.fpir, roster.size)).person


def agreement(gallery, enrolled, probes):
    """Rows that compare the gallery's decisions with those from scoring everyone."""
    matcher = gallery._core.roster()._matcher()
    best, nearest = np.full(len(probes), -np.inf), np.zeros(len(probes), int)
    for start in range(0, len(enrolled), _AT_ONCE):
        scores = matcher.for_people(enrolled[start : start + _AT_ONCE, None]).scores(probes)
        nearest = np.where(scores.max(axis=1) > best, start + scores.argmax(axis=1), nearest)
        best = np.maximum(best, scores.max(axis=1))
    accepted = best >= identify_threshold(gallery.fmr, gallery.fpir, gallery.count_people())
    exact = [name_of(number) if passes else None for number, passes in zip(nearest, accepted, strict=True)]
    same = np.array([identify(gallery, probe) == name for probe, name in zip(probes, exact, strict=True)])
    # A probe that exact search refuses agrees however poor the index, hence the last row.
    return [
        (f"Genuine probes decided as by exact search, of {len(probes):,}", f"{same.mean():.1%}"),
        ("Genuine probes that exact search accepts", f"{accepted.mean():.1%}"),
        (f"Of those {accepted.sum():,}, decided the same", f"{same[accepted].mean():.1%}"),
    ]
