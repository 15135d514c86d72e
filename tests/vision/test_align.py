import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.vision import align

quick = settings(max_examples=30)


@quick
@given(degrees=st.floats(-180, 180), scale=st.floats(0.1, 10), shift=st.floats(-500, 500))
def test_a_similarity_is_recovered_from_five_points(degrees, scale, shift):
    matrix = cv2.getRotationMatrix2D((shift, 0), degrees, scale).astype(np.float32)
    found = align.similarity(align.TEMPLATE, align.moved(align.TEMPLATE, matrix))
    np.testing.assert_allclose(found, matrix, atol=0.01)


@quick
@given(degrees=st.floats(-60, 60), scale=st.floats(0.1, 1.5))
def test_a_warp_puts_a_spot_where_its_matrix_says_however_much_it_shrinks(degrees, scale):
    spot = np.array([301, 257], np.float32)
    picture = np.zeros((600, 600, 3), np.uint8)
    cv2.circle(picture, (301, 257), round(8 / scale), (255, 255, 255), -1)
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, scale).astype(np.float32)
    matrix[:, 2] = (30, 35) - align.moved(spot, matrix)
    moments = cv2.moments(align.warp(picture, matrix, 64)[..., 0])
    np.testing.assert_allclose(
        np.array([moments["m10"], moments["m01"]]) / moments["m00"], (30, 35), atol=0.2
    )


def test_shrinking_averages_fine_stripes_rather_than_sampling_them():
    stripes = np.tile(np.array([0, 255], np.uint8)[:, None], (400, 200, 3))
    for shrunk in (
        align.warp(stripes, np.eye(2, 3, dtype=np.float32) / 4, 64)[2:, 2:],
        align.resized(stripes, 0.25),
    ):
        np.testing.assert_allclose(shrunk, 127, atol=30)
