"""The parameters that scripts/fitting/adaptive.py fits for each engine."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sidelight.calibration.site import Site
from sidelight.calibration.strangers import StrangerModel
from sidelight.methods.adaptive.observe import unit
from sidelight.types import Floats

PARAMETERS = Path(__file__).with_name("parameters")


@dataclass(frozen=True, slots=True, eq=False)
class Compensation:
    """Takes out of an embedding what its conditions put in, and damps the directions in which they act."""

    shifts: Floats
    damping: Floats
    offset: Floats

    def __call__(self, embeddings: Floats, conditions: Floats) -> Floats:
        return unit((embeddings - conditions @ self.shifts) @ self.damping + self.offset)


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    compensation: Compensation
    centre: Floats
    """The mean compensated embedding."""
    strangers: StrangerModel
    prior: Site


@functools.cache
def fitted_for(engine: str) -> Fitted:
    with np.load(PARAMETERS / f"{engine}.npz") as stored:
        arrays = {name: array.astype(np.float32) for name, array in stored.items()}
    return Fitted(
        Compensation(arrays["shifts"], arrays["damping"], arrays["offset"]),
        arrays["centre"],
        StrangerModel(arrays["location"], arrays["log_scale"], arrays["tail"]),
        Site(*arrays["prior"].tolist()),
    )
