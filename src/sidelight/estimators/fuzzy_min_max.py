"""Simpson's fuzzy min-max classifier."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.errors import InvalidArgumentError
from sidelight.estimators.box_recall import box_distances, winning_boxes
from sidelight.estimators.hyperboxes import ROUNDING, Hyperboxes
from sidelight.estimators.inputs import Array, Table, check_amount, check_labels

SEARCH = "search"


class FuzzyMinMaxClassifier(ClassifierMixin, BaseEstimator):
    """Covers each class with hyperboxes in one pass, and gives a sample to the box it belongs to most.

    From P. K. Simpson, "Fuzzy Min-Max Neural Networks Part 1: Classification", IEEE Trans. Neural
    Networks 3(5), 1992. Features should lie in [0, 1]; others work, with `theta` in their units.

    `theta` bounds a box's mean side. `"search"` takes the theta that gives the fewest boxes with every
    training sample right, as Potey and Upasani do. `gamma` is how fast membership falls outside a box.

    Departures from the paper:

    1. It has no tie rule. Here, of the boxes with the highest membership, the one whose centre is
       nearest in Manhattan distance wins, and of those the oldest.
    2. Its four overlap cases miss shared edges, identical intervals and boxes of zero width, and it
       never tests a new point box. All are tested here, so boxes of two classes never overlap, though
       they may touch. At a shared edge the longer interval gives up the common part, and identical
       intervals are split in the middle, as in Mohammed and Lim's enhanced network.
    3. When a box is centred in another, the paper names no side; here the grown box keeps the lower.
    4. Read literally, p. 782 stops testing at a dimension that does not lower the smallest overlap,
       which contradicts its own example. The test here stops only at a dimension with no overlap.

    Attributes: `box_min_`, `box_max_` and `box_class_`, in order of creation, and `theta_`.
    """

    def __init__(self, theta: float | str = 0.1, gamma: float = 4.0) -> None:
        self.theta = theta
        self.gamma = gamma

    def fit(self, X: Table, y: Table) -> Self:
        X, y = self._training_data(X, y, first=True)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.theta_ = self._theta_for(X, labels)
        return self._keep(self._grow(X, labels, self.theta_))

    def partial_fit(self, X: Table, y: Table, classes: Table = None) -> Self:
        """Learn more samples, just as if they had come at the end of the earlier ones.

        New classes may appear at any time, unless `classes` lists them all. A search for theta uses
        the first call's samples.
        """
        first = not hasattr(self, "classes_")
        X, y = self._training_data(X, y, first=first)
        if classes is not None and not np.isin(y, classes).all():
            raise InvalidArgumentError(f"y holds labels that are not in classes: {np.setdiff1d(y, classes)}.")
        self.classes_ = unique_labels(getattr(self, "classes_", y), y if classes is None else classes)
        labels = np.asarray(np.searchsorted(self.classes_, y))
        if first or self.theta != SEARCH:
            self.theta_ = self._theta_for(X, labels)
        if first:
            return self._keep(self._grow(X, labels, self.theta_))
        boxes = Hyperboxes(self.box_min_, self.box_max_, self._box_labels(), room=len(X))
        boxes.learn(X, labels, self.theta_, self._reach)
        return self._keep(boxes)

    def predict(self, X: Table) -> Array:
        winners = winning_boxes(self._probes(X), self.box_min_, self.box_max_, self._reach)
        predicted: Array = self.box_class_[winners]
        return predicted

    def membership(self, X: Table) -> Array:
        """Each class's highest box membership (eqs. 1 and 2): (samples, classes); 0 if it has no box."""
        X = self._probes(X)
        labels = self._box_labels()
        order = labels.argsort()
        present, starts = np.unique(labels[order], return_index=True)
        distances = box_distances(X, self.box_min_[order], self.box_max_[order], self._reach)
        nearest = np.minimum.reduceat(distances, starts, axis=1)
        membership = np.zeros((len(X), len(self.classes_)))
        membership[:, present] = 1 - self.gamma * nearest / (2 * self.n_features_in_)
        return membership

    def predict_proba(self, X: Table) -> Array:
        """Memberships scaled to sum to 1. They rank the classes, but are not calibrated chances."""
        shares = self.membership(X)
        shares /= shares.sum(axis=1, keepdims=True)
        # The least possible step up makes the largest share agree with the tie rule.
        winners = np.searchsorted(self.classes_, self.predict(X))
        shares[np.arange(len(shares)), winners] = np.nextafter(shares.max(axis=1), 1)
        return shares

    @property
    def _reach(self) -> float:
        """The distance past which one dimension lowers membership no further (eq. 1)."""
        return min(1.0, 1 / self.gamma)

    def _training_data(self, X: Table, y: Table, *, first: bool) -> tuple[Array, Array]:
        if self.theta != SEARCH:
            check_amount(f"theta, unless {SEARCH!r},", self.theta, zero=True)
        check_amount("gamma", self.gamma, zero=False)
        X, y = validate_data(self, X, y, reset=first, dtype=np.float64)
        check_labels(y)
        return X, y

    def _probes(self, X: Table) -> Array:
        check_is_fitted(self)
        probes: Array = validate_data(self, X, reset=False, dtype=np.float64)
        return probes

    def _box_labels(self) -> Array:
        labels: Array = np.searchsorted(self.classes_, self.box_class_)
        return labels

    def _grow(self, X: Array, labels: Array, theta: float) -> Hyperboxes:
        boxes = Hyperboxes.none(X.shape[1], room=len(X))
        boxes.learn(X, labels, theta, self._reach)
        return boxes

    def _keep(self, boxes: Hyperboxes) -> Self:
        self.box_min_, self.box_max_, self.box_class_ = boxes.low, boxes.high, self.classes_[boxes.labels]
        return self

    def _theta_for(self, X: Array, labels: Array) -> float:
        return self._search_theta(X, labels) if self.theta == SEARCH else float(self.theta)

    def _search_theta(self, X: Array, labels: Array) -> float:
        """The theta with the fewest training errors (none, unless classes share a sample), then boxes.

        Neither count is monotonic, so bisection would miss it. The boxes change only when theta falls
        below the largest size that was used, so stepping just under that visits every outcome. Past 100
        samples there are too many outcomes, and each step is made larger, by up to a fifth.
        """
        shrink = 1.0 if len(X) <= 100 else 1 - min(0.2, len(X) / 5000)
        theta = float(np.ptp(X, axis=0).mean())
        tried = []
        while True:
            boxes = self._grow(X, labels, theta)
            winners = winning_boxes(X, boxes.low, boxes.high, self._reach)
            errors, used = np.count_nonzero(boxes.labels[winners] != labels), boxes.largest_theta_used
            tried.append((errors, len(boxes.labels), used))
            if used <= 4 * ROUNDING or (errors == 0 and len(boxes.labels) == labels.max() + 1):
                return min(tried)[2]
            theta = min(used * (1 - 1e-9) - 2 * ROUNDING, theta * shrink)
