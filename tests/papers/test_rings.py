import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

from sidelight.errors import SidelightError
from sidelight.estimators import (
    Eigenfaces,
    LargestEntryScaler,
    RingAveragingClassifier,
    RingFeatures,
    average_left_right,
    left_right_spread,
)

quick = settings(max_examples=40)
TABLE_1 = [241.875, 236.863, 234.828, 243.0, 228.4, 170.375]
TABLE_2 = [240.958, 251.954, 239.881, 239.333, 230.766, 182.425]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


@pytest.mark.parametrize(("size", "width", "rings"), [(24, 2, 6), (24, 3, 4), (24, 4, 3), (100, 10, 5)])
def test_the_papers_ring_counts(size, width, rings):
    assert RingFeatures(width).fit_transform(noise(2, size, size)).shape == (2, rings)


def test_the_pixels_in_each_ring():
    assert RingFeatures().fit(noise(1, 24, 24)).pixel_counts_.tolist() == [24, 44, 76, 104, 124, 126]


def test_tables_3_to_5_follow_from_tables_1_and_2():
    mean, deviation, percent = left_right_spread(TABLE_1, TABLE_2)
    assert_allclose(mean, [241.416, 244.409, 237.355, 241.166, 229.58, 176.4], atol=4e-3)
    assert_allclose(deviation, [0.6482, 10.6709, 3.5728, 2.5927, 1.6735, 8.5206], atol=6e-4)
    assert_allclose(percent, [0.2685, 4.3660, 1.5053, 1.0751, 0.7289, 4.8303], atol=3e-4)


@quick
@given(st.integers(3, 30), st.integers(1, 6))
def test_features_follow_equations_3_to_5(size, width):
    image = noise(size, size)
    rings = {}
    for (y, x), value in np.ndenumerate(image):
        radius = ((x - size // 2) ** 2 + (y - size // 2) ** 2) ** 0.5
        rings.setdefault((radius - 1) // width + 1, []).append(value)
    expected = [np.mean(rings[ring]) for ring in range(1, int(((size - 1) / 2 - 1) / width + 1) + 1)]
    assert_allclose(RingFeatures(width).fit_transform(image[None])[0], expected)


@quick
@given(st.integers(4, 30), st.integers(1, 4), st.integers(1, 8))
def test_centred_in_the_middle_a_mirror_image_has_the_same_features(size, width, arcs):
    images = noise(2, size, size)
    rings = RingFeatures(width, centre="middle", arcs=arcs).fit(images)
    assert_array_equal(rings.transform(images), rings.transform(images[:, :, ::-1]))


def test_arcs_tell_top_from_bottom():
    image = np.zeros((1, 24, 24))
    image[:, :12] = 1
    assert RingFeatures(centre="middle", arcs=2).fit_transform(image).tolist() == [[1, 0] * 6]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.uint16])
def test_every_form_of_input_gives_one_result(dtype):
    images = noise(300, 24, 24)
    expected = RingFeatures().fit_transform(images)
    for form in (images.astype(dtype), images.astype(dtype).reshape(300, -1), images.tolist()):
        assert_allclose(RingFeatures().fit_transform(form), expected, rtol=1e-6)


@pytest.mark.parametrize("shape", [(2, 16, 36), (2, 500), (2, 4)])
def test_images_that_are_not_square_are_refused(shape):
    with pytest.raises(SidelightError, match="square"):
        RingFeatures().fit(noise(*shape))


def test_a_nan_outside_every_ring_is_still_refused():
    images = noise(2, 24, 24).astype(float)
    rings = RingFeatures().fit(images)
    images[1, 0, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        rings.transform(images)


def test_averaging_joins_one_persons_pose_and_leaves_the_rest():
    vectors, people = average_left_right([[250], [10], [240], [7]], ["b", "a", "b", "b"], [0, 0, 0, 1])
    assert (vectors.tolist(), people.tolist()) == ([[245], [10], [7]], ["b", "a", "b"])


def test_scaling_uses_the_one_largest_entry_and_clips():
    scaler = LargestEntryScaler().fit([[10, 200], [50, 100]])
    assert scaler.transform([[50, 300], [-1, 100]]).tolist() == [[0.25, 1], [0, 0.5]]


def test_rings_see_through_light_from_the_other_side():
    halves = noise(6, 24, 12) * np.linspace(0.5, 1, 6)[:, None, None]
    faces = np.concatenate([halves, halves[:, :, ::-1]], axis=2)
    light = np.linspace(1, 0.2, 24)
    classifier = RingAveragingClassifier(centre="middle").fit(faces * light, range(6))
    assert classifier.score(faces * light[::-1], range(6)) == 1


def test_a_pair_becomes_one_training_vector():
    images = np.ones((4, 24, 24)) * np.array([100, 300, 40, 60])[:, None, None]
    classifier = RingAveragingClassifier().fit(images, list("aabb"), poses=[0] * 4)
    assert_allclose(classifier.network_.box_min_, [[1] * 6, [0.25] * 6])


@pytest.mark.parametrize("count", [20, 90])
def test_eigenfaces_is_the_nearest_mean_on_principal_components(count):
    images, probes = np.split(noise(count + 50, 64).astype(float), [count])
    people = np.arange(count) % 5
    expected = make_pipeline(PCA(4, svd_solver="full"), NearestCentroid()).fit(images, people)
    eigenfaces = Eigenfaces(4).fit(images.reshape(-1, 8, 8), people)
    assert_array_equal(eigenfaces.predict(probes), expected.predict(probes))
    assert_allclose(np.abs(eigenfaces.transform(probes)), np.abs(expected[0].transform(probes)))
