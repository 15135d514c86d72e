"""The ring averaging paper on Yale B, with three pairs of lights in place of its three poses."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from sidelight.errors import DataSetError
from sidelight.estimators import Eigenfaces, RingAveragingClassifier, RingFeatures, average_left_right
from sidelight.estimators.inputs import Array, flattened
from sidelight.evaluation.datasets import DataSet
from sidelight.methods.grey_face import evened
from sidelight.papers.eigenfaces import tuned_eigenfaces
from sidelight.papers.reproduce.exhibits import Figures, Study, Value
from sidelight.papers.reproduce.light_pairs import LightPairs
from sidelight.papers.reproduce.ring_tables import PAPER_RECOGNITION, paper_exhibits
from sidelight.papers.rings import ARCS, THETA
from sidelight.types import Floats

TRAINING_LIGHTS = ((20, 10), (35, 15), (50, 0))
UNSEEN_LIGHTS = ((25, 0), (35, -20), (60, 20))
_PAPER_EIGENFACES = 45.7


class _NearestVector:
    """Left-right averaging, and then the nearest training vector."""

    def __init__(self, features: Callable[[Array], Array]) -> None:
        self._features = features
        self._neighbours = KNeighborsClassifier(1)

    def fit(self, faces: Array, people: Array, poses: Array) -> Self:
        self._neighbours.fit(*average_left_right(self._features(faces), people, poses))
        return self

    def predict(self, faces: Array) -> Array:
        return np.asarray(self._neighbours.predict(self._features(faces)))


def ring_study(dataset: DataSet) -> Study:
    training, unseen = (
        LightPairs.read(dataset.photos, lights) for lights in (TRAINING_LIGHTS, UNSEEN_LIGHTS)
    )
    people = len(set(training.people))
    if people < 2 or not unseen.photos:
        raise DataSetError(
            f"{dataset.source} needs two or more people lit from both sides, at (azimuth, elevation) "
            f"{_named(TRAINING_LIGHTS)} and at {_named(UNSEEN_LIGHTS)}."
        )
    description = (
        f"{people} people. Three pairs of lights stand in for the paper's three poses: (azimuth, elevation) "
        f"{_named(TRAINING_LIGHTS)}, {len(training.photos)} photos. The unseen images are "
        f"{_named(UNSEEN_LIGHTS)}, {len(unseen.photos)} photos."
    )
    exhibits = [_against_baselines(training, unseen), *paper_exhibits(training)]
    return Study("rings", "Ring averaging on Yale B", description, exhibits)


def _named(lights: tuple[tuple[int, int], ...]) -> str:
    return ", ".join(f"(±{azimuth}, {elevation})" for azimuth, elevation in lights)


def _against_baselines(training: LightPairs, unseen: LightPairs) -> Figures:
    def row(
        name: str, model: Any, view: Callable[[Floats], Floats], paper: float | None = None
    ) -> list[Value]:
        training.seen_as(view).fitted(model)
        rates = [float(np.mean(pairs.seen_as(view).recognised(model))) for pairs in (training, unseen)]
        return [name, paper, *rates]

    as_taken = np.asarray
    rows = [
        row("Paper: six rings", RingAveragingClassifier(), as_taken, PAPER_RECOGNITION),
        row("Paper: six eigenfaces", Eigenfaces(), as_taken, _PAPER_EIGENFACES),
        row("Baseline: six rings, nearest vector", _NearestVector(RingFeatures().fit_transform), as_taken),
        row("Baseline: all pixels, nearest vector", _NearestVector(flattened), as_taken),
        row("Beyond: six rings, centred, evened light", RingAveragingClassifier(centre="middle"), evened),
        row(
            f"Beyond: the same in {ARCS} arcs (`rings`)",
            RingAveragingClassifier(centre="middle", arcs=ARCS, theta=THETA),
            evened,
        ),
        row("Beyond: whitened eigenfaces, evened light", tuned_eigenfaces(), evened),
    ]
    header = ["Method", "Published", "Paper's protocol", "Unseen images"]
    note = "The paper's protocol tests on the very images that it averaged for training."
    return Figures("recognition", "Percent recognised", header, rows, note)
