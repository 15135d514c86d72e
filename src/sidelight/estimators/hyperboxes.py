"""Simpson's one-pass learning of hyperboxes: expand, test for overlap, contract."""

import numpy as np

from sidelight.estimators.inputs import Array

ROUNDING = 1e-12
"""Sizes and distances closer than this are equal: the paper's own example grows a box by equality."""


class Hyperboxes:
    """A growing set of labelled boxes.

    A box is kept as one column (-min corner, max corner), and a sample as (-x, x). Stretching is then
    a maximum, a box's size is a sum, and each step is a few array operations over all the boxes.
    """

    def __init__(self, low: Array, high: Array, labels: Array, room: int) -> None:
        self._count, self._dimensions = len(low), int(low.shape[1])
        self._edges = np.empty((2 * self._dimensions, self._count + room))
        self._edges[:, : self._count] = np.hstack([-low, high]).T
        self._labels = np.concatenate([labels, np.zeros(room)]).astype(np.intp)
        self._of_class = {int(label): np.flatnonzero(labels == label) for label in np.unique(labels)}
        self._opposite = np.roll(np.arange(2 * self._dimensions), self._dimensions)
        self.largest_theta_used = 0.0
        """Any theta from this one up to the one given would have made the same boxes."""

    @classmethod
    def none(cls, dimensions: int, room: int) -> "Hyperboxes":
        return cls(np.empty((0, dimensions)), np.empty((0, dimensions)), np.empty(0), room)

    @property
    def low(self) -> Array:
        return np.ascontiguousarray(0.0 - self._edges[: self._dimensions, : self._count].T)

    @property
    def high(self) -> Array:
        return np.ascontiguousarray(self._edges[self._dimensions :, : self._count].T)

    @property
    def labels(self) -> Array:
        return self._labels[: self._count].copy()

    def learn(self, samples: Array, labels: Array, theta: float, reach: float) -> None:
        """Take the samples in order. A dimension stops lowering membership at the distance `reach`."""
        size_limit = self._dimensions * (theta + ROUNDING)
        points = np.hstack([-samples, samples])[:, :, None]
        for point, label in zip(points, labels.tolist(), strict=True):
            box = self._expand(point, label, size_limit, reach)
            self._clear_overlaps(self._add(point, label) if box is None else box, label)

    def _expand(self, point: Array, label: int, size_limit: float, reach: float) -> int | None:
        """Stretch the box of highest membership among those that stay small enough (eqs. 3 to 5)."""
        own = self._of_class.get(label)
        if own is None:
            return None
        edges = self._edges.take(own, axis=1)
        grown = np.maximum(edges, point)
        sizes = np.add.reduce(grown)
        fitting = (sizes <= size_limit).nonzero()[0]
        if len(fitting) == 0:
            return None
        best = fitting[0]
        if len(fitting) > 1:
            distances = np.add.reduce(np.minimum((grown - edges).take(fitting, axis=1), reach))
            best = fitting[distances.argmin()]
        box = int(own[best])
        self._edges[:, box] = grown[:, best]
        self.largest_theta_used = max(self.largest_theta_used, float(sizes[best]) / self._dimensions)
        return box

    def _add(self, point: Array, label: int) -> int:
        box = self._count
        self._count += 1
        self._edges[:, box] = point[:, 0]
        self._labels[box] = label
        self._of_class[label] = np.concatenate([self._of_class.get(label, np.empty(0, np.intp)), [box]])
        return box

    def _clear_overlaps(self, box: int, label: int) -> None:
        facing = -self._edges[self._opposite, box, None]
        touching = np.logical_and.reduce(self._edges[:, : self._count] >= facing).nonzero()[0]
        if len(touching) > 1:
            for other in touching[self._labels[touching] != label].tolist():
                self._contract(box, other)

    def _contract(self, j: int, k: int) -> None:
        """Part two boxes along the dimension in which they overlap least, if they overlap in all."""
        n = self._dimensions
        edges_j, edges_k = self._edges[:, j].tolist(), self._edges[:, k].tolist()
        least, cut = np.inf, None
        for i in range(n):
            v_j, w_j, v_k, w_k = -edges_j[i], edges_j[n + i], -edges_k[i], edges_k[n + i]
            if v_j == w_j == v_k == w_k:
                continue  # Flat in one place: no cut here parts them, and it must not hide the rest.
            overlap = min(w_k - v_j, w_j - v_k)
            if overlap <= 0:
                return
            if overlap < least - ROUNDING:
                least, cut = overlap, (i, (v_j, w_j, v_k, w_k))
        if cut is not None:
            i, intervals = cut
            v_j, w_j, v_k, w_k = _parted(*intervals)
            edges = self._edges
            edges[i, j], edges[n + i, j], edges[i, k], edges[n + i, k] = -v_j, w_j, -v_k, w_k


def _parted(v_j: float, w_j: float, v_k: float, w_k: float) -> tuple[float, float, float, float]:
    """Simpson's four cases, widened to shared edges, identical intervals and zero widths."""
    if (v_j < v_k and w_j < w_k) or (v_j == v_k and w_j == w_k):
        middle = (v_k + w_j) / 2
        return v_j, middle, middle, w_k
    if v_k < v_j and w_k < w_j:
        middle = (v_j + w_k) / 2
        return middle, w_j, v_k, middle
    # One holds the other, and the outer one gives up the end that costs it less.
    j_goes_above = w_k - v_j < w_j - v_k
    if v_j <= v_k and w_k <= w_j:
        return (w_k, w_j, v_k, w_k) if j_goes_above else (v_j, v_k, v_k, w_k)
    return (v_j, w_j, v_k, v_j) if j_goes_above else (v_j, w_j, w_j, w_k)
