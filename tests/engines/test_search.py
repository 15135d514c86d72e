import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sidelight.engines import load_engine
from sidelight.engines.finder import Finder
from sidelight.engines.yunet import YuNet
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


@pytest.fixture(scope="module")
def street():
    return rgb(dependency_file("scikit-learn", "china.jpg"))


def shows_face_at(samples, x, y):
    return any(box.left < x < box.right and box.top < y < box.bottom for box in (s.face.box for s in samples))


def test_a_small_face_in_full_hd_is_found_alone_and_beside_a_nearer_one(faces, street, grace):
    engine, random = load_engine("sface"), np.random.default_rng(0)
    alone = street.resize((1920, 1080))
    beside = alone.copy()
    beside.paste(rgb(grace), (100, 300))
    for path in sorted((faces / "london").glob("*/smiling_left_3quarter.jpg"))[:4]:
        side, (left, top) = random.integers(115, 140), random.integers(700, 900, 2).tolist()
        for frame in (alone.copy(), beside.copy()):
            frame.paste(rgb(path).resize((side, side)), (left, top))
            assert shows_face_at(engine.find(frame), left + side / 2, top + side / 2)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image.point(lambda value: 0.04 * value),
        lambda image: image.rotate(50),
        lambda image: image.rotate(-50),
    ],
    ids=["in deep shadow", "leaning left", "leaning right"],
)
def test_a_hard_face_is_found_in_a_bright_and_busy_frame(street, grace, spoil):
    frame = street.copy()
    frame.paste(spoil(rgb(grace).crop((66, 25, 466, 425)).resize((160, 160))), (400, 60))
    assert shows_face_at(load_engine("sface").find(frame), 480, 140)


@pytest.mark.parametrize(("gain", "offset"), [(0.1, 160), (0.05, 200), (0.02, 0)])
def test_a_face_is_found_through_haze(grace, gain, offset):
    assert load_engine("sface").find(rgb(grace).point(lambda value: gain * value + offset))


@pytest.mark.parametrize(("size", "share"), [((640, 480), 0.6), ((1920, 1080), 0.2)])
def test_an_empty_doorway_is_not_searched_pixel_by_pixel(faces, size, share):
    class Counting(YuNet):
        pixels = 0

        def __call__(self, pixels, *arguments, **options):
            self.pixels += pixels.shape[0] * pixels.shape[1]
            return super().__call__(pixels, *arguments, **options)

    detector = Counting()
    empty = cv2.VideoCapture(str(faces / "chokepoint" / "doorway.mp4")).read()[1]
    assert Finder(detector).find(cv2.resize(empty, size)[..., ::-1]) == []
    assert detector.pixels < share * size[0] * size[1]
