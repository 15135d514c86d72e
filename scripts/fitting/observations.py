"""Every face of the four sets, and spoiled copies of some, as the adaptive method sees them."""

import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from scripts.fitting.people import SETS, held_out
from scripts.fitting.spoil import WAYS, spoiled
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.evaluation.loaders import load_dataset
from sidelight.methods.adaptive.observe import observe
from sidelight.vision.decode import open_picture

SPOILED_SHARE = {"lfw": 0.25, "london": 0.5, "pointing04": 0.07, "yaleb": 0}


@dataclass
class Observations:
    """One row for each face that was found."""

    path: np.ndarray
    source: np.ndarray
    person: np.ndarray
    held_out: np.ndarray
    way: np.ndarray
    """How the photo was spoiled; empty if it was not."""
    embedding: np.ndarray
    conditions: np.ndarray


def observations(folder, engine_name, cache):
    """`cache` is a file that saves a second run the time; delete it after changing a network."""
    if not Path(cache).exists():
        rows = [row for source in SETS for row in _rows(Path(folder), source, load_engine(engine_name))]
        columns = zip(fields(Observations), zip(*rows, strict=True), strict=True)
        np.savez(cache, **{field.name: np.array(column) for field, column in columns})
    return Observations(**np.load(cache))


def _rows(folder, source, engine):
    data = load_dataset(folder / source)
    unseen = held_out(list(data.people))
    choice = "central" if source == "lfw" else None

    def find(image):
        try:
            return engine.find_main(image, choice)
        except UnusableFaceError:
            return None

    def rows_of(photo):
        picture = open_picture(photo.path)
        samples = {"": find(picture)}
        generator = np.random.default_rng(zlib.crc32(f"{photo.person}/{photo.path.name}".encode()))
        if samples[""] and generator.random() < SPOILED_SHARE[source]:
            box = samples[""].face.box
            samples |= {way: find(spoiled(picture.pixels(), box, way, generator)) for way in WAYS}
        about = str(photo.path), source, f"{source}/{photo.person}", photo.person in unseen
        return [(*about, way, *observe(engine, sample)) for way, sample in samples.items() if sample]

    return [row for rows in in_parallel(rows_of, data.photos) for row in rows]
