"""Generalized ring features: the mean grey level of each ring around a face's centre."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.errors import InvalidArgumentError
from sidelight.estimators.inputs import (
    Array,
    StackEstimator,
    Table,
    check_amount,
    check_choice,
    check_count,
    flattened,
)

_PIXELS_IN_CACHE = 2**16


class RingFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StackEstimator):
    """The mean of each ring of a square grey image, given as (n, N, N) or flattened.

    A pixel at radius r is in ring floor((r - 1) / width + 1) (eq. 4), and rings 1 to
    floor(((N - 1) / 2 - 1) / width + 1) are kept (eq. 5). From Potey and Upasani, "Generalized Ring
    Averaging: A New Method for Left and Right Directional Illumination Invariant Face Recognition".

    Departures from the paper:

    1. Eq. 5 is printed without its inner brackets; they are restored here.
    2. Eq. 2 centres the rings between pixels, but the decimals of Tables 1 and 2 fit rings centred on
       pixel (N // 2, N // 2). `centre="pixel"` follows the tables; `"middle"` follows eq. 2, and gives
       a face and its mirror image the same features.
    3. `arcs` above 1 is beyond the paper. It cuts each ring from top to bottom into that many arcs,
       each joined with its mirror image, so that left and right light still average out.

    Attributes: `regions_`, an (N, N) map of the feature that each pixel feeds (-1 for none), and
    `pixel_counts_`, the number of pixels behind each feature.
    """

    def __init__(self, width: float = 2, *, centre: str = "pixel", arcs: int = 1) -> None:
        self.width = width
        self.centre = centre
        self.arcs = arcs

    def fit(self, X: Table, y: Table = None) -> Self:
        check_amount("width", self.width, zero=False)
        check_choice("centre", self.centre, ("pixel", "middle"))
        check_count("arcs", self.arcs)
        self._rows(X, reset=True)
        self.regions_ = self._regions()
        members = self.regions_.reshape(-1, 1) == np.arange(self.regions_.max() + 1)
        self.pixel_counts_ = members.sum(axis=0)
        self._members = members.astype(np.float32)
        self._n_features_out = len(self.pixel_counts_)
        return self

    def transform(self, X: Table) -> Array:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        if rows.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                sums = rows @ self._members
            # A NaN in any pixel reaches the sums, which are far quicker to scan than the images.
            assert_all_finite(sums, input_name="X")
        else:
            sums = self._sum_integers(rows)
        means: Array = np.divide(sums, self.pixel_counts_, out=sums, casting="same_kind")
        return means

    def _rows(self, X: Table, *, reset: bool) -> Array:
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) == 3 and shape[1] != shape[2]:
            raise InvalidArgumentError(f"Ring features need square images, not {shape[2]}x{shape[1]}.")
        rows: Array = validate_data(
            self, flattened(X), reset=reset, dtype=[np.float64, np.float32, np.uint8], ensure_all_finite=reset
        )
        return rows

    def _sum_integers(self, rows: Array) -> Array:
        """Convert a cache-sized block at a time, so that no float copy of all the images is made."""
        exact_in_float32 = 255 * self.pixel_counts_.max() < 2**24
        members = self._members.astype(np.float32 if exact_in_float32 else np.float64)
        sums = np.empty((len(rows), members.shape[1]))
        step = max(1, _PIXELS_IN_CACHE // rows.shape[1])
        for start in range(0, len(rows), step):
            sums[start : start + step] = rows[start : start + step].astype(members.dtype) @ members
        return sums

    def _regions(self) -> Array:
        size = math.isqrt(self.n_features_in_)
        if size < 3 or size**2 != self.n_features_in_:
            raise InvalidArgumentError(
                f"Ring features need square images of 3x3 or more; n_features = {self.n_features_in_} is not."
            )
        centre = size // 2 if self.centre == "pixel" else (size - 1) / 2
        down, across = np.indices((size, size)) - centre
        ring = np.floor((np.hypot(down, across) - 1) / self.width + 1)
        last_ring = math.floor(((size - 1) / 2 - 1) / self.width + 1)
        arc = np.minimum(np.arctan2(np.abs(across), -down) * self.arcs // np.pi, self.arcs - 1)
        kept = (ring >= 1) & (ring <= last_ring)
        regions = np.full((size, size), -1)
        # Numbering what is there drops the arcs and thin rings that no pixel falls in.
        regions[kept] = np.unique((ring * self.arcs + arc)[kept], return_inverse=True)[1]
        return regions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
