"""Fits the default method to an engine, from labelled faces."""

from contextlib import suppress

import numpy as np

from sidelight.engines import Engine
from sidelight.engines.record import Record
from sidelight.errors import NotEnoughDataError, UnusableFaceError
from sidelight.methods.adaptive.fitting.compensation import fit_compensation
from sidelight.methods.adaptive.fitting.faces import Faces, Observed, Photos
from sidelight.methods.adaptive.fitting.impostors import fit_impostors
from sidelight.methods.adaptive.fitting.population import fit_population
from sidelight.methods.adaptive.fitting.spoil import WAYS, spoiled
from sidelight.methods.adaptive.observe import observe, with_augmented_views
from sidelight.methods.adaptive.parameters import Parameters, bare_templates
from sidelight.methods.adaptive.templates import embeddings
from sidelight.types import Floats, Sample

__all__ = ["LEAST_PEOPLE", "Observed", "fit", "observe_for_fitting"]

LEAST_PEOPLE = 200
_REFERENCE_SHARE = 0.3
"""Augmented views take time, so only this share of the faces is observed as references."""
_ONE_SET_MARGIN = 0.25
"""Added to the prior, in deviations, since one set cannot show what a camera adds to everyone's embedding."""
_BARE_SHARE = 0.06
"""The share of faces that stands in for embeddings that come without a picture."""


def observe_for_fitting(engine: Engine, sample: Sample, seed: int, copies: int = 1) -> list[Observed]:
    """The face, and copies of it that are each spoiled in another way, where a face is still found."""
    generator = np.random.default_rng(seed)
    samples = {"": sample}
    for way in generator.permutation(list(WAYS))[:copies].tolist():
        with suppress(UnusableFaceError):
            samples[way] = engine.find_main(spoiled(sample, way, generator), "central")
    rows = []
    for way, each in samples.items():
        observation = observe(engine, each)
        if generator.random() < _REFERENCE_SHARE:
            observation = with_augmented_views(engine, each, observation)
        rows.append(Observed(way, observation))
    return rows


def fit(record: Record, *sets: Photos) -> dict[str, Floats]:
    """The arrays of an engine's calibration file. The first set stands for people at large."""
    if (people := len({person for person, own in sets[0] if own})) < LEAST_PEOPLE:
        raise NotEnoughDataError(
            f"Fitting a false match rate takes the faces of at least {LEAST_PEOPLE} people, not {people}."
        )
    faces, generator = Faces.of(sets), np.random.default_rng(0)
    compensation = fit_compensation(faces, record.centring)
    templates = compensation(faces.seen)
    bare = generator.random(len(templates)) < _BARE_SHARE
    templates[bare] = bare_templates(embeddings(templates[bare]))
    population, templates = fit_population(faces, templates)
    prior = record.margin + (_ONE_SET_MARGIN if len(sets) == 1 else 0)
    return Parameters(compensation, population, fit_impostors(faces, templates, generator), prior).arrays()
