"""Eigenfaces, the ring paper's baseline."""

from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.estimators.image_features import ImageFeatures
from sidelight.estimators.inputs import Array, StackEstimator, Table, check_choice, check_labels, flattened
from sidelight.estimators.nearest import METRICS, NearestPersonMixin, chord, unit
from sidelight.estimators.ring_averaging import average_left_right


class Eigenfaces(ClassNamePrefixFeaturesOutMixin, NearestPersonMixin, TransformerMixin, StackEstimator):
    """A person is the mean of their faces' weights on a few principal components; the nearest wins.

    From Turk and Pentland, "Eigenfaces for Recognition", as Potey and Upasani use it (eqs. 10 to 14).
    It takes grey images as (n, height, width) or flattened. `transform` gives the weights.

    Beyond the papers, `whiten` gives every component the same variance, tempered by `shrinkage`, and
    `metric="cosine"` compares directions, so that a distance is a chord of the unit sphere. See
    `ImageFeatures` for both.

    Attributes: `mean_` (the average face), `components_` (the eigenfaces, one a row) and `prototypes_`
    (each person's mean weights).
    """

    def __init__(
        self,
        n_components: int = 6,
        *,
        whiten: bool = False,
        shrinkage: float = 0.0,
        metric: str = "euclidean",
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.shrinkage = shrinkage
        self.metric = metric

    def fit(self, X: Table, y: Table, poses: Table = None) -> Self:
        """Images of one person that share a value of `poses` are averaged; without it, none are."""
        check_choice("metric", self.metric, METRICS)
        X, y = validate_data(self, flattened(X), y, dtype=np.float64)
        check_labels(y)
        if poses is not None:
            X, y = average_left_right(X, y, poses)
        basis = "whitened" if self.whiten else "pca"
        self._basis = ImageFeatures(self.n_components, basis=basis, shrinkage=self.shrinkage).fit(X)
        self.mean_, self.components_ = self._basis.mean_, self._basis.components_
        self._n_features_out = len(self.components_)
        self.classes_, labels = np.unique(y, return_inverse=True)
        sums = np.zeros((len(self.classes_), len(self.components_)))
        np.add.at(sums, labels, self._basis.transform(X))
        self.prototypes_ = sums / np.bincount(labels)[:, None]
        return self

    def transform(self, X: Table) -> Array:
        rows = self._rows(X)
        return self._basis.transform(rows)

    def distances(self, X: Table) -> Array:
        rows = self._rows(X)
        if self.metric == "cosine":
            return chord(self._basis.directions(rows) @ unit(self.prototypes_).T)
        distances: Array = cdist(self._basis.transform(rows), self.prototypes_)
        return distances

    def _rows(self, X: Table) -> Array:
        check_is_fitted(self)
        rows: Array = validate_data(self, flattened(X), reset=False, dtype=np.float64)
        return rows
