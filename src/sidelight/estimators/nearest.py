"""What the classifiers that measure a distance to each person share."""

from abc import ABCMeta, abstractmethod

import numpy as np
from sklearn.base import ClassifierMixin

from sidelight.estimators.inputs import Array, Table

METRICS = ("euclidean", "cosine")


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


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return scaled


def chord(cosines: Array) -> Array:
    """The distance between two unit vectors."""
    lengths: Array = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    return lengths
