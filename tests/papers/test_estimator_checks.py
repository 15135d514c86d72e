"""Every estimator that `sidelight.estimators` exports goes through scikit-learn's own checks."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sidelight import estimators
from sidelight.errors import SidelightError
from sidelight.estimators import (
    AngleAwareVerifier,
    AngleFeatures,
    Eigenfaces,
    FuzzyMinMaxClassifier,
    ImageFeatures,
    LargestEntryScaler,
    RingAveragingClassifier,
    RingFeatures,
)

# The checks make tables of 1 to 10 columns, which are neither square images nor a face's four parts.
# These stand-ins replace only the step that reads the columns' layout, so that every check can run.


class RingsOfAnyTable(RingFeatures):
    def _regions(self):
        return np.arange(self.n_features_in_) % 3


class RingAveragingOfAnyTable(RingAveragingClassifier):
    def _ring_features(self):
        return RingsOfAnyTable()


class AnglesOfAnyTable(AngleFeatures):
    def _parts(self, rows):
        return super()._parts(rows[:, np.arange(12) % rows.shape[1]])


class VerifierOfAnyTable(AngleAwareVerifier):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # One angle and one pixel cannot part the checks' blobs.
        return tags


SET_UP_FOR_TABLES = {
    RingFeatures: [RingsOfAnyTable()],
    RingAveragingClassifier: [RingAveragingOfAnyTable(theta=0.05)],
    AngleFeatures: [AnglesOfAnyTable()],
    AngleAwareVerifier: [VerifierOfAnyTable(1, system=system, epochs=2) for system in ("plain", "I", "II")],
}
EXPORTED = [getattr(estimators, name) for name in estimators.__all__]
CLASSES = [each for each in EXPORTED if isinstance(each, type) and issubclass(each, BaseEstimator)]


@parametrize_with_checks([one for kind in CLASSES for one in SET_UP_FOR_TABLES.get(kind, [kind()])])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def pictures():
    """Six noisy 12x12 pictures of each of four patterns."""
    random = np.random.default_rng(0)
    patterns = np.kron(random.uniform(40, 200, (4, 4, 4)), np.ones((3, 3)))
    return np.repeat(patterns, 6, axis=0) + random.normal(0, 2, (24, 12, 12)), np.repeat(list("abcd"), 6)


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (
            make_pipeline(RingFeatures(), LargestEntryScaler(), FuzzyMinMaxClassifier()),
            {"ringfeatures__width": [1, 2], "fuzzyminmaxclassifier__theta": [0.01, "search"]},
        ),
        (RingAveragingClassifier(), {"arcs": [1, 3]}),
        (Eigenfaces(), {"n_components": [1, 3], "metric": ["euclidean", "cosine"]}),
        (make_pipeline(ImageFeatures(3), Eigenfaces()), {"imagefeatures__basis": ["ica", "pca"]}),
    ],
)
def test_grid_search_over_stacks_of_images(model, grid, pictures):
    assert GridSearchCV(model, grid, cv=2, error_score="raise").fit(*pictures).best_score_ == 1


def test_grid_search_over_a_verifier_behind_its_angle_features(pictures):
    images, people = pictures
    rows = np.hstack([np.random.default_rng(0).random((24, 12)), images.reshape(24, -1)])
    angles = make_column_transformer((AngleFeatures(), slice(0, 12)), remainder="passthrough")
    model = make_pipeline(angles, AngleAwareVerifier(n_components=3))
    search = GridSearchCV(model, {"angleawareverifier__system": ["plain", "II"]}, cv=2, error_score="raise")
    assert search.fit(rows, people).best_score_ == 1


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (RingFeatures(width=0), "width"),
        (RingFeatures(centre="center"), "centre"),
        (RingFeatures(arcs=1.5), "arcs"),
        (FuzzyMinMaxClassifier(theta=-1), "theta"),
        (FuzzyMinMaxClassifier(theta="auto"), "'search'"),
        (FuzzyMinMaxClassifier(gamma=float("nan")), "gamma"),
        (Eigenfaces(0), "n_components"),
        (Eigenfaces(metric="city"), "metric"),
        (ImageFeatures(basis="lda"), "basis"),
        (AngleFeatures(), "4 parts"),
        (AngleAwareVerifier(system="III"), "system"),
        (AngleAwareVerifier(144), "pixels"),
    ],
)
def test_a_bad_parameter_is_named(estimator, cause, pictures):
    images, people = pictures
    with pytest.raises(SidelightError, match=cause):
        estimator.fit(images.reshape(24, -1), people)
