"""The default method: the two papers' aims, carried over to a modern embedding. See docs/accuracy.md."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from sidelight.engines import Engine
from sidelight.methods.adaptive.fitted import Fitted, fitted_for
from sidelight.methods.adaptive.matcher import AdaptiveMatcher
from sidelight.methods.adaptive.observe import observe, unit
from sidelight.methods.adaptive.references import EMBEDDING, TRAIT_COUNT, utility
from sidelight.types import Floats, Sample

VERSION = 2
"""Raise it with any change to how a crop becomes a template: galleries then rebuild their templates."""

# Enrollment and the head-turn check each ask about the same faces twice.
_kept: WeakKeyDictionary[Engine, tuple[Fitted, WeakKeyDictionary[Sample, Floats]]] = WeakKeyDictionary()


class AdaptiveMethod:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        if engine not in _kept:
            _kept[engine] = fitted_for(engine.record), WeakKeyDictionary()
        self._fitted, self._extracted = _kept[engine]
        self.tag = f"adaptive-{VERSION}/{engine.name}/{engine.record.fingerprint}"
        self.version = VERSION + engine.record.version

    def extract(self, samples: Sequence[Sample], *, references: bool = False) -> Floats:
        templates = np.empty((len(samples), self._engine.width + TRAIT_COUNT), np.float32)
        for row, sample in zip(templates, samples, strict=True):
            if sample not in self._extracted:
                self._extracted[sample] = self._fitted.templates(*observe(self._engine, sample))
            row[:] = self._extracted[sample]
        return templates

    def fit(self, people: Sequence[Floats]) -> AdaptiveMatcher:
        return AdaptiveMatcher.calibrated(people, self._fitted)

    def search_key(self, templates: Floats) -> Floats:
        return unit(utility(templates) @ (templates[:, EMBEDDING] - self._fitted.centre))

    def embedding(self, template: Floats) -> Floats:
        return template[EMBEDDING]

    def template_of(self, embedding: Floats) -> Floats:
        return self._fitted.templates.of_compensated(unit(embedding), None)
