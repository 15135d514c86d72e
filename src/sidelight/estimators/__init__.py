"""The two papers' mathematics, as scikit-learn estimators that know only arrays."""

from sidelight.estimators.angle_aware import AngleAwareVerifier
from sidelight.estimators.angle_features import AngleFeatures
from sidelight.estimators.eigenfaces import Eigenfaces
from sidelight.estimators.fuzzy_min_max import FuzzyMinMaxClassifier
from sidelight.estimators.image_features import ImageFeatures
from sidelight.estimators.ring_averaging import (
    LargestEntryScaler,
    RingAveragingClassifier,
    average_left_right,
    left_right_spread,
)
from sidelight.estimators.rings import RingFeatures

__all__ = [
    "AngleAwareVerifier",
    "AngleFeatures",
    "Eigenfaces",
    "FuzzyMinMaxClassifier",
    "ImageFeatures",
    "LargestEntryScaler",
    "RingAveragingClassifier",
    "RingFeatures",
    "average_left_right",
    "left_right_spread",
]
