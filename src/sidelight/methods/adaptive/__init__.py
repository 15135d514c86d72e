"""The default method: the two papers' aims, carried over to a modern embedding. See docs/accuracy.md."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sidelight.engines import ENGINE_NAMES, Engine
from sidelight.engines import fitted as networks
from sidelight.engines.weights import fingerprint
from sidelight.methods.adaptive.fitted import PARAMETERS, fitted_for
from sidelight.methods.adaptive.matcher import AdaptiveMatcher
from sidelight.methods.adaptive.observe import observe, unit
from sidelight.methods.adaptive.references import EMBEDDING, TEMPLATE_WIDTH, utility
from sidelight.types import Floats, Sample

VERSION = 1
"""Raise it with any change to how a crop becomes a template: galleries then rebuild their templates."""

# Enrollment and the head-turn check each ask about the same faces twice.
_described: dict[str, WeakKeyDictionary[Sample, Floats]] = {
    name: WeakKeyDictionary() for name in ENGINE_NAMES
}


class AdaptiveMethod:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._fitted = fitted_for(engine.name)
        parameters = fingerprint(networks.PARAMETERS) ^ fingerprint(PARAMETERS)
        self.tag = f"adaptive-{VERSION}/{engine.name}/{parameters:08x}"

    def extract(self, samples: Sequence[Sample]) -> Floats:
        templates = np.empty((len(samples), TEMPLATE_WIDTH), np.float32)
        described = _described[self._engine.name]
        for row, sample in zip(templates, samples, strict=True):
            if sample not in described:
                embedding, conditions = observe(self._engine, sample)
                described[sample] = self._fitted.templates(embedding, conditions)
            row[:] = described[sample]
        return templates

    def fit(self, people: Sequence[Floats]) -> AdaptiveMatcher:
        return AdaptiveMatcher.calibrated(people, self._fitted.strangers, self._fitted.prior)

    def search_key(self, templates: Floats) -> Floats:
        return unit(utility(templates) @ (templates[:, EMBEDDING] - self._fitted.centre))

    def embedding(self, template: Floats) -> Floats:
        return template[EMBEDDING]

    def template_of(self, embedding: Floats) -> Floats:
        return self._fitted.templates.of_compensated(unit(embedding), None)
