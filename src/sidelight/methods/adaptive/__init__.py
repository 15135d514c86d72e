"""The default method: the two papers' aims, carried over to a modern embedding. See docs/accuracy.md."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sidelight.engines import ENGINE_NAMES, Engine
from sidelight.methods.adaptive.fitted import fitted_for
from sidelight.methods.adaptive.matcher import AdaptiveMatcher
from sidelight.methods.adaptive.observe import observe, unit
from sidelight.methods.adaptive.references import (
    CONSTANT,
    EMBEDDING,
    TEMPLATE_WIDTH,
    UNKNOWN,
    clarity,
)
from sidelight.types import Floats, Sample

VERSION = 1
"""Raise it with any change to the looks, the conditions or a fitted network: galleries then rebuild."""

# Enrollment and the head-turn check each ask about the same faces twice.
_described: dict[str, WeakKeyDictionary[Sample, Floats]] = {
    name: WeakKeyDictionary() for name in ENGINE_NAMES
}


class AdaptiveMethod:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._fitted = fitted_for(engine.name)
        self.tag = f"adaptive-{VERSION}/{engine.name}"

    def describe(self, samples: Sequence[Sample]) -> Floats:
        templates = np.empty((len(samples), TEMPLATE_WIDTH), np.float32)
        described = _described[self._engine.name]
        for row, sample in zip(templates, samples, strict=True):
            if sample not in described:
                embedding, conditions = observe(self._engine, sample)
                described[sample] = template(self._fitted.compensation(embedding, conditions), conditions)
            row[:] = described[sample]
        return templates

    def fit(self, people: Sequence[Floats]) -> AdaptiveMatcher:
        return AdaptiveMatcher.calibrated(people, self._fitted.strangers, self._fitted.prior)

    def search_key(self, templates: Floats) -> Floats:
        return unit(clarity(templates) @ (templates[:, EMBEDDING] - self._fitted.centre))

    def embedding(self, template: Floats) -> Floats:
        return template[EMBEDDING]

    def template_of(self, embedding: Floats) -> Floats:
        return template(unit(embedding), None)


def template(embedding: Floats, conditions: Floats | None) -> Floats:
    result = np.zeros(TEMPLATE_WIDTH, np.float32)
    result[EMBEDDING], result[CONSTANT] = embedding, 1
    if conditions is None:
        result[UNKNOWN] = 1
    else:
        result[EMBEDDING.stop : UNKNOWN] = conditions
    return result
