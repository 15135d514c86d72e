"""Photos that lie sideways or upside down, with no EXIF to say so."""

import numpy as np
import pytest
from PIL import Image

from sidelight import Gallery, compare
from sidelight.engines import load_engine
from tests.pictures import identity_card, rgb


def difference(first, second):
    return np.abs(first.crop.astype(int) - second.crop).mean()


@pytest.fixture(scope="module")
def portrait(grace):
    return np.asarray(rgb(grace).resize((341, 400)))


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_photo_gives_the_upright_crop_and_a_box_as_displayed(engine_name, portrait, quarters):
    engine = load_engine(engine_name)
    upright, (turned,) = engine.find_main(portrait), engine.find(np.rot90(portrait, quarters))
    assert difference(turned, upright) < 3
    assert (turned.face.roll - upright.face.roll + 90 * quarters + 180) % 360 == pytest.approx(180, abs=3)

    left, top, right, bottom = map(round, upright.face.box)
    marked = np.zeros(portrait.shape[:2], bool)
    marked[top:bottom, left:right] = True
    rows, columns = np.nonzero(np.rot90(marked, quarters))
    assert turned.face.box == pytest.approx((columns.min(), rows.min(), columns.max(), rows.max()), abs=3)
    for view, expected in zip(turned.surroundings.views, upright.surroundings.views, strict=True):
        assert np.abs(view.astype(int) - expected).mean() < 10


def test_an_inverted_enrollment_matches_and_does_not_block_good_photos(portrait, grace, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.enroll("grace", np.rot90(portrait, 2))
        assert gallery.verify("grace", np.rot90(portrait))
        assert not gallery.enroll("grace", grace).skipped


@pytest.mark.parametrize("name", ["london", "lfw", "mfr2"])
def test_other_faces_are_turned_upright_and_upright_ones_are_left_alone(faces, name):
    engine = load_engine("sface")
    for index, person in enumerate(sorted((faces / name).iterdir())[:18:3]):
        photo = np.asarray(rgb(max(person.iterdir())))
        upright = engine.find_main(photo, "largest")
        assert abs(upright.face.roll) < 45
        assert difference(engine.find_main(np.rot90(photo, 1 + index % 3), "largest"), upright) < 15


@pytest.mark.parametrize("quarters", range(4))
def test_a_card_gives_its_main_portrait_and_not_its_ghost_any_way_up(engine_name, grace, quarters):
    engine, card = load_engine(engine_name), np.asarray(identity_card(rgb(grace), 0.45))
    assert difference(engine.find_main(np.rot90(card, quarters)), engine.find_main(card)) < 3


def test_a_selfie_matches_a_sideways_card_with_a_large_ghost(grace, portrait):
    assert compare(np.rot90(identity_card(rgb(grace), 0.7)), portrait)


def test_a_camera_that_is_known_to_stand_upright_turns_nothing(portrait):
    found = load_engine("sface").find(Image.fromarray(portrait).rotate(180), upright=True)
    assert all(abs(sample.face.roll) < 90 for sample in found)
