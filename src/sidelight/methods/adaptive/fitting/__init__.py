"""Fits the default method to an engine, from labelled faces."""

from collections.abc import Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from sidelight.engines import Engine
from sidelight.engines.record import Record
from sidelight.errors import NotEnoughDataError, UnusableFaceError
from sidelight.methods.adaptive.fitting.spoil import WAYS, spoiled
from sidelight.methods.adaptive.fitting.statistics import fit_all
from sidelight.methods.adaptive.observe import observe
from sidelight.types import Floats, Sample

LEAST_PEOPLE = 200


class Observed(NamedTuple):
    way: str
    """How the face was spoiled; empty if it was not."""
    embedding: Floats
    measures: Floats


def observe_for_fitting(engine: Engine, sample: Sample, seed: int, copies: int = 1) -> list[Observed]:
    """The face, and copies of it that are each spoiled in another way, where a face is still found."""
    generator = np.random.default_rng(seed)
    samples = {"": sample}
    for way in generator.permutation(list(WAYS))[:copies].tolist():
        with suppress(UnusableFaceError):
            samples[way] = engine.find_main(spoiled(sample, way, generator), "central")
    return [Observed(way, *observe(engine, each)) for way, each in samples.items()]


def fit(record: Record, *sets: Sequence[tuple[str, Sequence[Observed]]]) -> dict[str, Floats]:
    """The arrays of an engine's calibration file. Each set lists its photos, each with its person."""
    rows = [
        (i, f"{i}/{person}", *row) for i, photos in enumerate(sets) for person, own in photos for row in own
    ]
    if (people := len({row[1] for row in rows})) < LEAST_PEOPLE:
        raise NotEnoughDataError(
            f"Fitting a false match rate takes the faces of at least {LEAST_PEOPLE} people, not {people}."
        )
    names = ("source", "person", "way", "embedding", "conditions")
    columns = {name: np.array(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}
    return fit_all(SimpleNamespace(**columns), record)  # type: ignore[no-any-return,no-untyped-call]
