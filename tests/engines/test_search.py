import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sidelight.engines import load_engine
from tests.pictures import rgb
from tests.support import dependency_file


@pytest.fixture(scope="module")
def engine(engine_name):
    return load_engine(engine_name)


@settings(max_examples=12)
@given(width=st.integers(1, 900), height=st.integers(1, 900), level=st.integers(0, 255))
def test_a_plain_picture_of_any_shape_has_no_face(engine, width, height, level):
    assert engine.find(np.full((height, width), level, np.uint8)) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2)])
def test_a_sliver_has_no_face(engine, shape):
    assert engine.find(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


@pytest.mark.parametrize(
    "name",
    [
        *("brick.png", "coffee.png", "grass.png", "moon.png", "page.png", "rocket.jpg"),
        *("hubble_deep_field.jpg", "motorcycle_right.png", "retina.jpg"),
    ],
)
def test_things_are_not_faces(engine, name):
    assert engine.find(dependency_file("scikit-image", name)) == []


def test_each_face_of_a_crowd_is_found_once_even_on_the_seam_of_two_tiles(engine, grace):
    head = rgb(grace).crop((106, 30, 426, 400)).resize((130, 150))
    crowd = Image.new("RGB", (2000, 1500), "grey")
    places = [(40 + 163 * column, 60 + 350 * row + 20 * column) for row in range(3) for column in range(12)]
    for place in places:
        crowd.paste(head, place)
    centres = np.array([sample.face.box.centre for sample in engine.find(crowd)])
    assert len(centres) == len(places)
    assert np.linalg.norm(np.array(places)[:, None] + (65, 77) - centres, axis=2).min(axis=1).max() < 15


def test_a_lone_face_of_thirty_pixels_is_found_in_a_phone_photo(grace):
    photo = Image.new("RGB", (4000, 3000), "grey")
    photo.paste(ImageOps.scale(rgb(grace), 0.17), (2900, 700))
    assert load_engine("sface").find_main(photo).face.box.width == pytest.approx(30, abs=4)


def test_a_mirror_swaps_the_sides_of_light_and_roll(engine, grace):
    lit = np.asarray(rgb(grace).rotate(-15)) * np.interp(range(512), (200, 330), (1, 0.15))[:, None]
    picture = Image.fromarray(lit.astype(np.uint8))
    face, mirrored = (engine.find_main(each).face for each in (picture, ImageOps.mirror(picture)))
    assert (face.light.side, mirrored.light.side) == ("left", "right")
    assert (face.roll, mirrored.roll) == pytest.approx((15, -15), abs=5)


@pytest.mark.parametrize(("scale", "gain"), [(0.2, 1), (0.35, 0.05), (0.6, 0.03)])
def test_a_face_is_cut_the_same_however_deep_the_search_goes(engine, grace, scale, gain):
    frame = Image.new("RGB", (1280, 960), "grey")
    frame.paste(ImageOps.scale(rgb(grace), scale).rotate(25), (500, 300))
    frame = frame.point(lambda value: gain * value)
    assert engine.find(frame)[0].face == engine.find_main(frame).face
