"""The checks that every estimator makes on its arguments."""

import math
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import unique_labels

from sidelight.errors import InvalidArgumentError

Array: TypeAlias = NDArray[Any]
Table: TypeAlias = Any
"""Whatever scikit-learn takes as X or y: an array, a list or a data frame."""


class StackEstimator(BaseEstimator):
    """Tells scikit-learn that X may be a stack, which the estimator passes through `flattened`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def flattened(images: Table) -> Table:
    """A stack of images as one row each. A table passes untouched, so that it keeps its column names."""
    stack = np.asarray(images) if isinstance(images, list | tuple) else images
    if getattr(stack, "ndim", None) != 3:
        return images
    count, height, width = stack.shape
    return stack.reshape(count, height * width)


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InvalidArgumentError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def check_amount(name: str, value: object, *, zero: bool) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf or (value == 0 and not zero):
        kind = "zero or a positive number" if zero else "a positive number"
        raise InvalidArgumentError(f"{name} must be {kind}, not {value!r}.")


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InvalidArgumentError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_labels(y: Array) -> None:
    """Refuse continuous targets. The usual check would also warn when people have one photo each."""
    unique_labels(y)
