"""A face's weights on the principal or independent components of a set of faces."""

import warnings
from typing import Self

import numpy as np
import scipy.linalg
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.estimators.inputs import (
    Array,
    StackEstimator,
    Table,
    check_amount,
    check_choice,
    check_count,
    flattened,
)


class ImageFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StackEstimator):
    """Projects grey images, given as (n, height, width) or flattened, on a few learned components.

    `basis` is `"pca"` (Turk and Pentland's eigenfaces), `"whitened"` (the same, each with unit variance)
    or `"ica"`. Independent components are a rotation of the whitened ones, so the two give the same
    Euclidean distances. If the images span fewer than `n_components` directions, fewer are kept.

    `shrinkage` adds that share of the mean variance to each before whitening. Without it, the weakest
    of many components, such as the difference between two like photos, drown the rest in noise.

    Attributes: `mean_`, `components_` (components, pixels) and `explained_variance_ratio_`, the share of
    the variance in each principal component kept.
    """

    def __init__(
        self,
        n_components: int = 8,
        *,
        basis: str = "ica",
        shrinkage: float = 0.0,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.basis = basis
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(self, X: Table, y: Table = None) -> Self:
        check_count("n_components", self.n_components)
        check_amount("shrinkage", self.shrinkage, zero=True)
        check_choice("basis", self.basis, ("ica", "pca", "whitened"))
        X = validate_data(self, flattened(X), dtype=np.float64)
        self.mean_ = X.mean(axis=0)
        centred = X - self.mean_
        components, energy = _principal_axes(centred, self.n_components)
        self.explained_variance_ratio_ = energy / (np.square(centred).sum() or np.inf)
        variances = (energy + self.shrinkage * energy.mean()) / len(X)
        spreads = np.ones(len(energy)) if self.basis == "pca" else np.sqrt(variances)
        self._axes, self._weak_spread = components, spreads[len(spreads) * 3 // 4]
        components = components / spreads[:, None]
        if self.basis == "ica" and len(components) > 1:
            components = self._independent_axes(centred @ components.T) @ components
        self.components_ = components
        self._n_features_out = len(components)
        return self

    def transform(self, X: Table) -> Array:
        weights: Array = self._centred(X) @ self.components_.T
        return weights

    def directions(self, X: Table) -> Array:
        """The weights divided by the length of the whole face, including what the components miss.

        A face unlike those fitted has short directions, so its cosine with any of them is low. This is
        Turk and Pentland's distance from face space, counted in units of a weak component.
        """
        centred = self._centred(X)
        weights = centred @ self.components_.T
        missed = np.square(centred).sum(axis=1) - np.square(centred @ self._axes.T).sum(axis=1)
        lengths = np.sqrt(np.square(weights).sum(axis=1) + np.maximum(missed, 0) / self._weak_spread**2)
        directions: Array = weights / np.maximum(lengths, 1e-30)[:, None]
        return directions

    def _centred(self, X: Table) -> Array:
        check_is_fitted(self)
        centred: Array = validate_data(self, flattened(X), reset=False, dtype=np.float64) - self.mean_
        return centred

    def _independent_axes(self, whitened: Array) -> Array:
        ica = FastICA(whiten=False, max_iter=100, random_state=self.random_state)
        with warnings.catch_warnings():
            # With few faces it may never settle; every iterate is still a rotation, so distances are right.
            warnings.simplefilter("ignore", ConvergenceWarning)
            rotation: Array = ica.fit(whitened).components_
        return rotation


def _principal_axes(centred: Array, most: int) -> tuple[Array, Array]:
    """Unit axes, strongest first, and the sum of squares along each."""
    # Turk and Pentland's shortcut: with fewer images than pixels, solve the smaller problem.
    wide = centred.shape[0] < centred.shape[1]
    products = centred @ centred.T if wide else centred.T @ centred
    size = len(products)
    energy, vectors = scipy.linalg.eigh(products, subset_by_index=(max(0, size - most), size - 1))
    real = np.flatnonzero(energy > 1e-10 * energy[-1])[::-1]
    if energy[-1] < 1e-20:
        return np.zeros((1, centred.shape[1])), np.ones(1)  # The images are all the same.
    energy, axes = energy[real], vectors[:, real].T
    if wide:
        axes = axes @ centred / np.sqrt(energy)[:, None]
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], energy
