import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from sidelight.errors import SidelightError
from sidelight.estimators import FuzzyMinMaxClassifier

quick = settings(max_examples=100)


@st.composite
def training_sets(draw):
    """Points on a coarse grid, where shared edges, flat boxes and ties are the rule."""
    count, dimensions = draw(st.integers(2, 25)), draw(st.integers(1, 3))
    points = draw(arrays(np.int64, (count, dimensions), elements=st.integers(0, 8), fill=st.nothing())) / 8
    labels = draw(arrays(np.int64, count, elements=st.integers(0, 2), fill=st.nothing()))
    return points, labels, draw(st.sampled_from([0.0, 0.125, 0.3, 0.5, 1.0]))


def boxes(network):
    return np.stack([network.box_min_, network.box_max_], axis=1)


def paper_membership(network, points):
    """Eq. 1 as printed: (points, boxes)."""
    x, gamma = points[:, None], network.gamma
    above = np.maximum(0, 1 - np.maximum(0, gamma * np.minimum(1, x - network.box_max_)))
    below = np.maximum(0, 1 - np.maximum(0, gamma * np.minimum(1, network.box_min_ - x)))
    return (above + below).mean(axis=2) / 2


@pytest.fixture
def example():
    return FuzzyMinMaxClassifier(0.3, 4).fit([[0.2, 0.2], [0.6, 0.6], [0.5, 0.5], [0.4, 0.3]], [1, 2, 1, 2])


def test_simpsons_worked_example(example):
    assert_allclose(boxes(example), [[[0.2, 0.2], [0.45, 0.5]], [[0.45, 0.3], [0.6, 0.6]]])
    assert_array_equal(example.box_class_, [1, 2])
    points = [[0.2, 0.2], [0.6, 0.6], [0.5, 0.5], [0.4, 0.3], [0.45, 0.4], [1, 1]]
    expected = [[1, 0.65], [0.75, 1], [0.95, 1], [1, 0.95], [1, 1], [0.5, 0.5]]
    assert_allclose(example.membership(points), expected)


def test_a_tie_goes_to_the_nearest_centre(example):
    ties = [[0.45, 0.3], [0.45, 0.4], [1, 1]]
    assert_array_equal(example.predict(ties), [1, 2, 2])
    assert_array_equal(example.predict_proba(ties).argmax(axis=1), [0, 1, 1])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.1, 0.3, 0.5], [[0.1, 0.3], [0.5, 0.5]]),
        ([0.3, 0.5, 0.1], [[0.3, 0.5], [0.1, 0.1]]),
        ([0.1, 0.35, 0.6, 0.45], [[0.1, 0.35], [0.45, 0.6]]),
    ],
)
def test_the_best_box_that_can_grow_does(values, expected):
    network = FuzzyMinMaxClassifier(0.3).fit(np.c_[values], [0] * len(values))
    assert_allclose(boxes(network)[:, :, 0], expected)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        pytest.param(
            [[0.5, 0.5], [0.2, 0.3]], [[[0.2, 0.2], [0.4, 0.35]], [[0.2, 0.35], [0.5, 0.5]]], id="shared edge"
        ),
        pytest.param(
            [[0.2, 0.2], [0.4, 0.4]], [[[0.3, 0.2], [0.4, 0.4]], [[0.2, 0.2], [0.3, 0.4]]], id="identical"
        ),
        pytest.param([[0.3, 0.38]], [[[0.2, 0.2], [0.4, 0.38]], [[0.3, 0.38], [0.3, 0.38]]], id="new point"),
    ],
)
def test_overlaps_that_the_paper_misses(second, expected):
    network = FuzzyMinMaxClassifier(0.3).fit([[0.2, 0.2], [0.4, 0.4], *second], [0, 0] + [1] * len(second))
    assert_allclose(boxes(network), expected)


def test_a_constant_feature_hides_no_overlap():
    network = FuzzyMinMaxClassifier(0.5).fit([[0.1, 1], [0.5, 1], [0.7, 1], [0.3, 1]], [0, 0, 1, 1])
    assert_allclose(boxes(network)[:, :, 0], [[0.1, 0.4], [0.4, 0.7]])


@quick
@given(training_sets())
def test_boxes_keep_their_size_and_classes_stay_apart(data):
    points, labels, theta = data
    network = FuzzyMinMaxClassifier(theta).fit(points, labels)
    low, high = network.box_min_, network.box_max_
    assert (low <= high).all()
    assert ((high - low).mean(axis=1) <= theta + 1e-9).all()
    for j, k in itertools.combinations(range(len(low)), 2):
        if network.box_class_[j] != network.box_class_[k]:
            assert not ((low[j] < high[k]) & (low[k] < high[j])).all()


@quick
@given(training_sets(), st.data())
def test_learning_in_parts_equals_learning_at_once(data, draw):
    points, labels, theta = data
    cut = draw.draw(st.integers(1, len(points) - 1))
    names = np.array(["zoe", "al", "maximilian"])[labels].tolist()
    whole = FuzzyMinMaxClassifier(theta).fit(points, names)
    parts = FuzzyMinMaxClassifier(theta).partial_fit(points[:cut], names[:cut])
    parts.partial_fit(points[cut:], names[cut:])
    assert_array_equal(boxes(parts), boxes(whole))
    assert_array_equal(parts.box_class_, whole.box_class_)


def test_declared_classes_get_a_column_and_others_are_refused():
    network = FuzzyMinMaxClassifier().partial_fit([[0.5]], [2], classes=[1, 2])
    assert_allclose(network.membership([[0.5]]), [[0, 1]])
    with pytest.raises(SidelightError, match="not in classes"):
        network.partial_fit([[0.1]], [3], classes=[1, 2])


@pytest.mark.parametrize("gamma", [0.5, 4, 50])
@pytest.mark.parametrize("dimensions", [1, 3, 20])
def test_recall_agrees_with_the_papers_equations(gamma, dimensions):
    random = np.random.default_rng(dimensions)
    labels = random.integers(4, size=200)
    network = FuzzyMinMaxClassifier(0.15, gamma).fit(random.random((200, dimensions)), labels)
    probes = random.uniform(-0.5, 1.5, (500, dimensions))
    by_box = paper_membership(network, probes)
    by_class = np.column_stack([by_box[:, network.box_class_ == label].max(axis=1) for label in range(4)])
    assert_allclose(network.membership(probes), by_class)

    to_centre = np.abs(probes[:, None] - boxes(network).mean(axis=1)).sum(axis=2)
    to_centre[by_box < by_box.max(axis=1, keepdims=True) - 1e-13] = np.inf
    oldest_nearest = (to_centre <= to_centre.min(axis=1, keepdims=True) + 1e-12).argmax(axis=1)
    assert_array_equal(network.predict(probes), network.box_class_[oldest_nearest])


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_fewest_boxes_with_no_error(seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(8), 3)
    points = random.uniform(0.3, 0.7, (8, 3))[labels] + random.normal(0, 0.08, (24, 3))
    found = FuzzyMinMaxClassifier("search").fit(points, labels)
    assert found.score(points, labels) == 1
    assert_array_equal(boxes(FuzzyMinMaxClassifier(found.theta_).fit(points, labels)), boxes(found))
    swept = [FuzzyMinMaxClassifier(theta).fit(points, labels) for theta in np.linspace(0, 0.3, 60)]
    assert len(found.box_min_) <= min(len(one.box_min_) for one in swept if one.score(points, labels) == 1)


def test_the_search_ends_when_two_classes_share_a_point():
    points, labels = [[0.1], [0.1], [0.8], [0.9]], [0, 1, 2, 2]
    assert FuzzyMinMaxClassifier("search").fit(points, labels).score(points, labels) == 0.75
