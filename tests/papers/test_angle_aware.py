import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from sidelight.errors import InvalidArgumentError, NotEnoughDataError, UnknownPersonError
from sidelight.estimators import AngleAwareVerifier, AngleFeatures, ImageFeatures
from sidelight.estimators.networks import train_networks

quick = settings(max_examples=15)
PARTS = [[[-3, 0, 2], [3, 0, 1.5], [0, 4, 9], [3, 8, 5]]]
ENROLLED, BETWEEN = np.arange(-50, 51, 10), np.arange(-45, 46, 10)


def turning_heads(degrees, darkness=0.0, people=6):
    """Rows for made-up people who differ less from each other than from themselves at another angle."""
    random = np.random.default_rng(0)
    cues, turn, looks = (
        random.normal(size=(2, 12)),
        random.normal(size=(2, 40)),
        random.normal(size=(people, 40)),
    )
    wave = np.c_[np.sin(np.radians(degrees)), np.cos(np.radians(2 * degrees))]
    pixels = 120 + 25 * wave @ turn + 3 * looks[:, None]
    rows = np.hstack([np.tile(wave @ cues, (people, 1)), (1 - darkness) * np.concatenate(pixels)])
    return rows, np.repeat(np.arange(people), len(degrees))


def test_the_twelve_features_of_a_known_face():
    features = AngleFeatures().fit(PARTS)
    named = dict(zip(features.get_feature_names_out(), features.transform(PARTS)[0], strict=True))
    slant = np.arctan(3 / 4)
    assert named == pytest.approx(
        {"width LE": 2, "width RE": 1.5, "width M": 5}
        | {
            "distance LE-RE": 6,
            "distance LE-N": 5,
            "distance RE-N": 5,
            "distance LE-M": 10,
            "distance RE-M": 8,
        }
        | {"gradient LE-N": slant, "gradient RE-N": -slant, "gradient LE-M": slant, "gradient RE-M": 0}
    )


def test_the_earlier_six_features():
    assert_allclose(AngleFeatures("six").fit_transform(PARTS), [[6, 10, 8, np.pi / 2, np.arctan(3 / 4), 0]])


@quick
@given(st.integers(10, 60), st.integers(1, 8))
def test_ica_gives_the_distances_of_whitened_pca(count, components):
    images = np.random.default_rng(count).laplace(size=(count, 30))
    whitened = PCA(components, whiten=True, svd_solver="full").fit_transform(images)
    independent = ImageFeatures(components).fit_transform(images)
    assert_allclose(pdist(independent), pdist(whitened) * np.sqrt(count / (count - 1)), rtol=1e-6)


def test_ica_recovers_independent_sources():
    random = np.random.default_rng(0)
    sources = random.uniform(size=(2000, 3))
    found = ImageFeatures(3).fit_transform(sources @ random.normal(size=(3, 20)))
    assert (np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1) > 0.99).all()


def test_no_more_components_are_kept_than_the_images_span():
    images = np.random.default_rng(0).random((3, 5, 4))
    assert ImageFeatures().fit_transform(images).shape == (3, 2)
    assert not ImageFeatures().fit(images[:1]).transform(images).any()


def test_directions_shrink_with_what_the_components_miss():
    basis = ImageFeatures(1, basis="pca").fit([[1, 0], [-1, 0]])
    assert_allclose(basis.directions([[2, 0], [3, 4], [0, 0]]), [[1], [0.6], [0]])


def test_backpropagation_learns_what_the_first_weights_cannot():
    inputs = np.linspace(-2, 2, 60)[:, None]
    targets = np.sin(3 * inputs)

    def error(epochs):
        return np.mean(
            (train_networks([inputs], [targets], alpha=1e-3, epochs=epochs)(inputs) - targets) ** 2
        )

    assert error(300) < min(1e-3, error(0) / 20)


@quick
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5))
def test_a_network_is_the_same_trained_alone_or_in_a_batch(counts):
    random = np.random.default_rng(0)
    inputs, targets = ([random.normal(size=(count, width)) for count in counts] for width in (12, 8))
    probes = random.normal(size=(4, 12))
    alone = [train_networks([x], [y], epochs=10)(probes)[0] for x, y in zip(inputs, targets, strict=True)]
    assert_allclose(train_networks(inputs, targets, epochs=10)(probes), alone, atol=1e-6)


@pytest.mark.parametrize(("system", "inputs"), [("plain", [12]), ("I", [13]), ("II", [12, 9])])
def test_the_networks_have_the_papers_shapes(system, inputs):
    rows, people = turning_heads(ENROLLED, people=10)
    verifier = AngleAwareVerifier(system=system, epochs=1).fit(rows, people)
    stages = [
        getattr(verifier, name) for name in ("networks_", "second_networks_") if hasattr(verifier, name)
    ]
    assert [stage.hidden_weights.shape for stage in stages] == [(10, width, 16) for width in inputs]
    assert {stage.output_weights.shape for stage in stages} == {(10, 16, 8)}


@pytest.mark.parametrize("options", [{}, {"basis": "pca"}, {"metric": "cosine"}])
def test_angles_between_the_enrolled_ones_are_verified(options):
    verifier = AngleAwareVerifier(**options).fit(*turning_heads(ENROLLED))
    probes, people = turning_heads(BETWEEN)
    assert verifier.score(probes, people) == 1
    assert verifier.verify(probes, people).all()
    assert np.mean([verifier.verify(probes, (people + shift) % 6) for shift in range(1, 6)]) < 0.2


def test_the_wrong_angle_is_far_from_the_right_person():
    verifier = AngleAwareVerifier().fit(*turning_heads(ENROLLED))
    probes, _ = turning_heads(np.array([-45, 45]))
    swapped = np.hstack([probes[1::-1, :12], probes[:2, 12:]])
    assert (verifier.distances(swapped)[:, 0] > 10 * verifier.distances(probes[:2])[:, 0]).all()


@pytest.mark.parametrize("system", ["I", "II"])
def test_the_brightness_systems_hold_in_the_dark(system):
    dark, people = turning_heads(BETWEEN, darkness=0.5)

    def own_distance(name):
        distances = AngleAwareVerifier(system=name).fit(*turning_heads(ENROLLED)).distances(dark)
        return distances[np.arange(len(people)), people].mean()

    assert own_distance(system) < own_distance("plain") / 5


def test_a_lower_threshold_accepts_fewer():
    rows, people = turning_heads(ENROLLED)
    accepted = [AngleAwareVerifier(threshold=t).fit(rows, people).verify(rows, 0).sum() for t in (0, 1, 100)]
    assert accepted == [0, len(ENROLLED), len(rows)]


def test_claims_that_cannot_be_judged_are_errors():
    rows, people = turning_heads(ENROLLED, people=1)
    verifier = AngleAwareVerifier().fit(rows, people)
    with pytest.raises(UnknownPersonError, match="nobody"):
        verifier.verify(rows, "nobody")
    with pytest.raises(InvalidArgumentError, match="2 claims"):
        verifier.verify(rows, [0, 0])
    with pytest.raises(NotEnoughDataError, match="threshold"):
        verifier.verify(rows, 0)
