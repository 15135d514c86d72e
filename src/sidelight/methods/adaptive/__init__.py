"""The default method: the two papers' aims, carried over to a modern embedding. See docs/accuracy.md."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from sidelight.engines import Engine
from sidelight.methods.adaptive.matcher import AdaptiveMatcher, Calibration
from sidelight.methods.adaptive.observe import Observation, observe, with_augmented_views
from sidelight.methods.adaptive.parameters import Parameters, bare_templates
from sidelight.methods.adaptive.templates import blank_templates, embeddings, unit, utility
from sidelight.quality import damage
from sidelight.types import Floats, Sample

VERSION = 5
"""Raise it with any change to how a crop becomes a template: galleries then rebuild their templates."""

# Enrollment and the head-turn check each ask about the same faces twice, through methods of their own.
_kept: WeakKeyDictionary[Engine, tuple[Parameters, WeakKeyDictionary[Sample, Observation]]] = (
    WeakKeyDictionary()
)


class AdaptiveMethod:
    def __init__(self, engine: Engine) -> None:
        if engine not in _kept:
            _kept[engine] = Parameters.read(engine.record), WeakKeyDictionary()
        self._engine = engine
        self.parameters, self._observed = _kept[engine]
        self.tag = f"adaptive-{VERSION}/{engine.name}/{engine.record.fingerprint}{damage.FINGERPRINT}"
        self.version = VERSION + engine.record.version

    def extract(self, samples: Sequence[Sample], *, references: bool = False) -> Floats:
        templates = blank_templates(len(samples), self._engine.width)
        for row, sample in zip(templates, samples, strict=True):
            if sample not in self._observed:
                self._observed[sample] = observe(self._engine, sample)
            seen = self._observed[sample]
            if references:
                seen = with_augmented_views(self._engine, sample, seen)
            row[:] = self.parameters.templates(Observation(*(part[None] for part in seen)))
        return templates

    def fit(self, people: Sequence[Floats]) -> AdaptiveMatcher:
        return AdaptiveMatcher(people, Calibration(people, self.parameters))

    def search_key(self, templates: Floats) -> Floats:
        return unit(utility(templates) @ (embeddings(templates) - self.parameters.population.centre))

    def embedding(self, template: Floats) -> Floats:
        return embeddings(template[None]).ravel()

    def template_of(self, embedding: Floats) -> Floats:
        return self.parameters.population.placed(bare_templates(unit(embedding[None]))).ravel()
