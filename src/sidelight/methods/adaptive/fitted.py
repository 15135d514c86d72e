"""The parameters that scripts/fitting/adaptive.py fits for each engine."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sidelight.calibration.site import Site
from sidelight.calibration.strangers import StrangerModel
from sidelight.engines.record import Record
from sidelight.methods.adaptive.observe import unit
from sidelight.methods.adaptive.references import (
    CONDITIONS,
    CONSTANT,
    EMBEDDING,
    TRAIT_COUNT,
    UNKNOWN,
)
from sidelight.types import Floats


@dataclass(frozen=True, slots=True, eq=False)
class TemplateMaker:
    """Turns observations, one or many, into templates."""

    shifts: Floats
    """What each condition adds to an embedding, whoever it is."""
    damping: Floats
    """Shrinks the directions in which one person's embeddings vary."""
    offset: Floats

    def __call__(self, embeddings: Floats, conditions: Floats) -> Floats:
        compensated = unit((embeddings - conditions @ self.shifts) @ self.damping + self.offset)
        return self.of_compensated(compensated, conditions)

    def of_compensated(self, embeddings: Floats, conditions: Floats | None) -> Floats:
        templates = np.zeros((*embeddings.shape[:-1], embeddings.shape[-1] + TRAIT_COUNT), np.float32)
        templates[..., EMBEDDING] = embeddings
        templates[..., CONSTANT] = 1
        if conditions is None:
            templates[..., UNKNOWN] = 1
        else:
            templates[..., CONDITIONS] = conditions
        return templates


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    templates: TemplateMaker
    centre: Floats
    """The mean compensated embedding."""
    strangers: StrangerModel
    prior: Site


def fitted_for(record: Record) -> Fitted:
    with np.load(record.calibration) as stored:
        arrays = {name: array.astype(np.float32) for name, array in stored.items()}
    return Fitted(
        TemplateMaker(arrays["shifts"], arrays["damping"], arrays["offset"]),
        arrays["centre"],
        StrangerModel(arrays["location"], arrays["log_scale"], arrays["tail"]),
        Site(*arrays["prior"].tolist()),
    )
