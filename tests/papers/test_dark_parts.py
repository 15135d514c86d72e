from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from sidelight.estimators import AngleFeatures
from sidelight.vision.align import CROP_SIZE, CROP_TEMPLATE
from sidelight.vision.dark_parts import find_dark_parts

# Centre and width of each drawn part: a little off the landmarks, as a detector would be.
DRAWN = np.rint([CROP_TEMPLATE[0], CROP_TEMPLATE[1], CROP_TEMPLATE[2] + (0, 4), CROP_TEMPLATE[3:].mean(0)])
DRAWN = np.column_stack([DRAWN + np.array([(2, 1), (-2, -1), (1, 0), (-1, 2)]), (13, 17, 11, 31)]).astype(int)


@pytest.fixture(scope="module")
def portrait(engine, eileen):
    return engine.find_main(eileen)


def drawing(portrait, light=1.0):
    face = np.full((CROP_SIZE, CROP_SIZE, 3), 190, np.uint8)
    dark = (40, 40, 40)
    for x, y, width in DRAWN.tolist():
        cv2.rectangle(face, (x - width // 2, y - 1), (x + width // 2, y + 1), dark, -1)
    for x, y, _ in DRAWN[:2].tolist():
        cv2.rectangle(face, (x - 14, y - 12), (x + 14, y - 8), dark, -1)  # A brow.
    face[:, : DRAWN[0, 0] - 12] = dark  # Hair.
    return replace(portrait, crop=(face * light).astype(np.uint8), landmarks=CROP_TEMPLATE)


@pytest.mark.parametrize("light", [1.0, 0.15, np.linspace(0.1, 1.3, CROP_SIZE)[:, None]])
def test_parts_are_found_without_brows_or_hair_in_any_light(portrait, light):
    parts = find_dark_parts(drawing(portrait, light))
    assert all(parts.seen)
    # The minimum filter widens each part by a pixel on both sides.
    assert_allclose(parts.places[:, 2], DRAWN[:, 2] + 2)
    assert_allclose(parts.places[:, :2], DRAWN[:, :2], atol=1)


@pytest.mark.parametrize("level", [0, 255])
def test_landmarks_stand_in_where_nothing_is_dark(portrait, level):
    parts = find_dark_parts(replace(portrait, crop=np.full_like(portrait.crop, level)))
    assert not any(parts.seen)
    assert_allclose(parts.places[:2, :2], portrait.landmarks[:2])


def test_landmarks_outside_the_crop_still_give_finite_features(portrait):
    parts = find_dark_parts(replace(portrait, landmarks=portrait.landmarks - 150))
    assert np.isfinite(AngleFeatures().fit_transform(parts.in_face_heights[None])).all()


def test_lengths_do_not_depend_on_the_size_of_the_photo(engine, eileen, portrait):
    larger = engine.find_main(Image.open(eileen).resize((900, 900)))
    parts = [find_dark_parts(sample) for sample in (portrait, larger)]
    assert all(parts[0].seen)
    distances = AngleFeatures().fit_transform([each.in_face_heights for each in parts])[:, 3:8]
    assert_allclose(*distances, rtol=0.15)
