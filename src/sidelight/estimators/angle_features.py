"""The angle-aware paper's features: where the eyes, nostrils and mouth lie, as a cue to the head's turn."""

from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.errors import InvalidArgumentError
from sidelight.estimators.inputs import Array, StackEstimator, Table, check_choice, flattened

_PARTS = ("LE", "RE", "N", "M")
_WIDTH = 2
_TO_EYES = ("LE-N", "RE-N", "LE-M", "RE-M")
# For each set: the parts whose widths, the lines whose lengths and the lines whose gradients it holds.
_SETS = {
    "twelve": (("LE", "RE", "M"), ("LE-RE", *_TO_EYES), _TO_EYES),
    "six": ((), ("LE-RE", "LE-M", "RE-M"), ("LE-RE", "LE-M", "RE-M")),
}


class AngleFeatures(TransformerMixin, StackEstimator):
    """Twelve angle features from a face's parts, given as (n, 4, 3) or flattened.

    The parts are the left eye, right eye, nostrils and mouth (LE, RE, N, M), each as its centre's x and
    y and its width, in units of the face's height: what `sidelight.vision.dark_parts` finds. The features
    are three widths, five distances and four gradients (section 3.1). `features="six"` gives the
    authors' earlier set: the distances and gradients between the eyes and the mouth.

    Departures from the paper:

    1. A gradient is an angle from the vertical, in radians, so that it stays finite.
    2. The paper's cameras stand at one distance, so it needs no unit of length. The face's height is
       used here; the distance between the eyes would not do, since it is the cue to yaw.
    """

    def __init__(self, features: str = "twelve") -> None:
        self.features = features

    def fit(self, X: Table, y: Table = None) -> Self:
        check_choice("features", self.features, tuple(_SETS))
        self._parts(validate_data(self, flattened(X), dtype=np.float64))
        return self

    def transform(self, X: Table) -> Array:
        check_is_fitted(self)
        parts = self._parts(validate_data(self, flattened(X), reset=False, dtype=np.float64))

        def line(name: str) -> Array:
            start, end = name.split("-")
            across_and_down: Array = (parts[end] - parts[start])[:2]
            return across_and_down

        widths, distances, gradients = _SETS[self.features]
        return np.column_stack(
            [parts[name][_WIDTH] for name in widths]
            + [np.hypot(*line(name)) for name in distances]
            + [np.arctan2(*line(name)) for name in gradients]
        )

    def get_feature_names_out(self, input_features: Table = None) -> Array:
        kinds = zip(("width", "distance", "gradient"), _SETS[self.features], strict=True)
        return np.array([f"{kind} {name}" for kind, names in kinds for name in names], dtype=object)

    def _parts(self, rows: Array) -> dict[str, Array]:
        if rows.shape[1] != 3 * len(_PARTS):
            raise InvalidArgumentError(
                f"Angle features need x, y and width for each of 4 parts, not n_features = {rows.shape[1]}."
            )
        return dict(zip(_PARTS, rows.T.reshape(len(_PARTS), 3, -1), strict=True))
