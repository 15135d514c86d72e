"""The papers' methods on made-up templates, where there are strangers enough to count rare events."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sidelight.methods import load_method
from sidelight.papers.distances import DistanceScale
from sidelight.papers.rings import training_vectors

WIDTHS = {"rings": 51, "eigenfaces": 576, "angle-mlp": 300}


def made_up_people(method, count, photos, seed):
    random = np.random.default_rng(seed)
    shape = (count, photos, WIDTHS[method])
    templates = 0.5 + 0.06 * random.normal(size=(count, 1, shape[2])) + 0.03 * random.normal(size=shape)
    return list(templates.astype(np.float32))


@pytest.mark.parametrize("method", WIDTHS)
@pytest.mark.parametrize(("people", "photos"), [(4, 1), (10, 3), (30, 1), (120, 2)])
def test_strangers_outside_the_basis_pass_no_more_often_than_promised(method, people, photos, engine):
    gallery = made_up_people(method, people, photos, seed=0)
    matcher = load_method(method, engine).fit(gallery)
    scores = matcher.scores(np.concatenate(made_up_people(method, 40_000 // people, 1, seed=1)))
    for level in (1, 2, 3):
        assert np.mean(scores >= level) <= 10**-level
    own = matcher.scores(np.array([templates[0] for templates in gallery]))
    assert (own.argmax(axis=1) == np.arange(people)).all()


@pytest.mark.parametrize("method", WIDTHS)
def test_one_photo_under_every_name_gives_finite_scores_and_admits_nobody_else(method, engine):
    one, stranger = made_up_people(method, 2, 1, seed=0)
    scores = load_method(method, engine).fit([one] * 5).scores(np.concatenate([one, stranger]))
    assert np.isfinite(scores).all()
    assert scores[1].max() < 1


def power_law(count):
    return np.random.default_rng(0).random(count) ** (1 / 8)


def test_with_many_people_the_scale_is_close_to_the_truth():
    scale = DistanceScale.from_strangers(power_law(20_000), people=10_000, steepest=100)
    truth = np.array([1.0, 2, 4])
    scores = scale.scores(10 ** (-truth / 8))
    assert (scores <= truth + 0.05).all()
    assert (scores >= truth - 0.7).all()


def test_fewer_people_give_lower_scores():
    few, many = (DistanceScale.from_strangers(power_law(500), people, 100) for people in (4, 100))
    near = np.array([0.2, 0.5])
    assert (few.scores(near) < many.scores(near)).all()


def test_one_photo_under_two_names_does_not_lock_everyone_out():
    clean, doubled = (
        DistanceScale.from_strangers(np.r_[power_law(500), extra], 10, 100) for extra in ([], [0])
    )
    assert doubled == clean


def test_scores_fall_strictly_with_distance():
    scores = DistanceScale(middle=1.4, steepness=100).scores(np.linspace(0, 2, 200))
    assert np.isfinite(scores).all()
    assert (np.diff(scores) < 0).all()


def test_rings_pairs_opposite_light_at_one_angle_and_keeps_the_rest():
    left, even, right = -1, 0, 1
    templates = np.array(
        [(left, 0, 0, 10), (right, 12, 0, 20), (right, 3, 0, 30), (even, 0, 0, 40), (left, 45, 0, 50)],
        np.float32,
    )
    assert_allclose(training_vectors(templates), [[20], [20], [40], [50]])
    assert_allclose(training_vectors(templates[[0, 1, 3]]), [[15], [40]])


@pytest.mark.parametrize("method", WIDTHS)
def test_two_nearly_equal_photos_spoil_nobodys_score(method, engine):
    people = made_up_people(method, 10, 4, seed=0)
    gallery, probes = [own[:3] for own in people], np.array([own[3] for own in people])
    before = load_method(method, engine).fit(gallery).scores(probes).diagonal()
    gallery[0] = np.vstack([gallery[0], gallery[0][:1] + np.float32(1e-3)])
    after = load_method(method, engine).fit(gallery).scores(probes).diagonal()
    assert_allclose(after[1:], before[1:], rtol=0.2)
