"""Potey and Upasani's whole method: ring features, left-right averaging, scaling and hyperboxes."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_non_negative,
    validate_data,
)

from sidelight.estimators.fuzzy_min_max import SEARCH, FuzzyMinMaxClassifier
from sidelight.estimators.inputs import Array, StackEstimator, Table, check_labels, flattened
from sidelight.estimators.rings import RingFeatures


def average_left_right(X: Table, y: Table, poses: Table) -> tuple[Array, Array]:
    """Replace the samples of one person in one pose by their mean (eq. 6), in order of first appearance.

    X holds vectors or images. A sample with a pose to itself stays as it is.
    """
    check_consistent_length(X, y, poses)
    X, y = np.asarray(X, dtype=np.float64), np.asarray(y)
    groups: dict[tuple[object, object], list[int]] = {}
    for row, key in enumerate(zip(y.tolist(), np.asarray(poses).tolist(), strict=True)):
        groups.setdefault(key, []).append(row)
    means = np.stack([X[rows].mean(axis=0) for rows in groups.values()])
    return means, y[[rows[0] for rows in groups.values()]]


class Spread(NamedTuple):
    mean: Array
    deviation: Array
    percent: Array


def left_right_spread(left: Table, right: Table) -> Spread:
    """Tables 3 to 5: each feature's mean, its sample standard deviation, and that as a percentage."""
    both = np.array([left, right], dtype=np.float64)
    mean, deviation = both.mean(axis=0), both.std(axis=0, ddof=1)
    return Spread(mean, deviation, 100 * deviation / mean)


class LargestEntryScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Divides by the largest entry of the training matrix, `largest_`, and clips to [0, 1].

    The paper scales each test set by its own largest entry, which a single probe cannot do.
    """

    def fit(self, X: Table, y: Table = None) -> Self:
        largest = float(validate_data(self, X, dtype=np.float64).max())
        self.largest_ = largest if largest > 0 else 1.0
        return self

    def transform(self, X: Table) -> Array:
        check_is_fitted(self)
        scaled: Array = np.clip(validate_data(self, X, reset=False, dtype=np.float64) / self.largest_, 0, 1)
        return scaled


class RingAveragingClassifier(ClassifierMixin, StackEstimator):
    """Recognises square grey faces by generalized ring averaging (Potey and Upasani, sections 3 to 5).

    `width`, `centre` and `arcs` are those of `RingFeatures`; `theta` and `gamma` are those of
    `FuzzyMinMaxClassifier`. The defaults are the paper's best setting for 24x24 faces. The fitted steps
    are `rings_`, `scaler_` and `network_`.
    """

    def __init__(
        self,
        width: float = 2,
        *,
        centre: str = "pixel",
        arcs: int = 1,
        theta: float | str = SEARCH,
        gamma: float = 4.0,
    ) -> None:
        self.width = width
        self.centre = centre
        self.arcs = arcs
        self.theta = theta
        self.gamma = gamma

    def fit(self, X: Table, y: Table, poses: Table = None) -> Self:
        """Images of one person that share a value of `poses` are averaged; without it, none are."""
        X, y = validate_data(self, flattened(X), y, dtype=np.float64)
        check_non_negative(X, type(self).__name__)
        check_labels(y)
        self.rings_ = self._ring_features().fit(X)
        vectors = self.rings_.transform(X)
        if poses is not None:
            vectors, y = average_left_right(vectors, y, poses)
        self.scaler_ = LargestEntryScaler().fit(vectors)
        self.network_ = FuzzyMinMaxClassifier(self.theta, self.gamma).fit(self.scaler_.transform(vectors), y)
        self.classes_ = self.network_.classes_
        return self

    def predict(self, X: Table) -> Array:
        vectors = self._vectors(X)
        return self.network_.predict(vectors)

    def predict_proba(self, X: Table) -> Array:
        vectors = self._vectors(X)
        return self.network_.predict_proba(vectors)

    def _ring_features(self) -> RingFeatures:
        return RingFeatures(self.width, centre=self.centre, arcs=self.arcs)

    def _vectors(self, X: Table) -> Array:
        check_is_fitted(self)
        rows = validate_data(self, flattened(X), reset=False, dtype=np.float64)
        return self.scaler_.transform(self.rings_.transform(rows))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
