"""What the classifiers that measure a distance to each person share."""

from abc import ABCMeta, abstractmethod

import numpy as np
from sklearn.base import ClassifierMixin

from sidelight.estimators.inputs import Array, Table, check_choice


class NearestPersonMixin(ClassifierMixin, metaclass=ABCMeta):
    @abstractmethod
    def distances(self, X: Table) -> Array:
        """The distance from each sample to each person: (samples, people), in the order of `classes_`."""

    def predict(self, X: Table) -> Array:
        nearest = self.distances(X).argmin(axis=1)
        people: Array = self.classes_[nearest]
        return people

    def decision_function(self, X: Table) -> Array:
        """Negated distances; for two people, as scikit-learn expects, how much nearer the second is."""
        distances = self.distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances


def in_metric(vectors: Array, metric: str) -> Array:
    """Vectors whose Euclidean distances are the metric's: for "cosine", chords on the unit sphere."""
    check_choice("metric", metric, ("euclidean", "cosine"))
    if metric == "euclidean":
        return vectors
    unit: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return unit
