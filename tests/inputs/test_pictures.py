"""Pictures as people really have them, through the whole product, on both engines."""

import io

import numpy as np
import pytest
from PIL import Image

from sidelight import Box, Gallery, Outcome
from sidelight.errors import ImageError, NoFaceError, SeveralFacesError
from tests.pictures import COLOUR_FILES, GREY_FILES, rgb, saved, side_by_side, stored_sideways
from tests.support import dependency_file

FACE = Box(170, 110, 360, 340)
"""Grace Hopper's, in her portrait."""


@pytest.fixture(scope="module")
def gallery(engine_name, grace, tmp_path_factory):
    with Gallery(tmp_path_factory.mktemp("gallery") / "team.db", engine=engine_name) as gallery:
        gallery.enroll("grace", grace)
        yield gallery


@pytest.fixture(scope="module")
def portrait(grace):
    return rgb(grace)


@pytest.fixture(scope="module")
def clean(portrait):
    """Not the pixels that were enrolled, and with the face off centre."""
    return portrait.crop((90, 20, 512, 500)).resize((282, 320))


def scaled(image, scale):
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)


def assert_is_grace(gallery, image, near=None):
    decision = gallery.verify("grace", image)
    assert (decision.outcome, decision.person) == (Outcome.MATCH, "grace")
    if near:
        assert decision.face.box.centre == pytest.approx(near.centre, abs=near.width / 6)
    return decision


@pytest.mark.parametrize("kind", COLOUR_FILES | GREY_FILES)
def test_every_format_matches_as_the_clean_photo_does(gallery, clean, kind):
    expected = gallery.verify("grace", clean if kind in COLOUR_FILES else clean.convert("L"))
    decision = assert_is_grace(gallery, (COLOUR_FILES | GREY_FILES)[kind](clean), near=expected.face.box)
    assert decision.score == pytest.approx(expected.score, rel=0.3)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_photo_stored_sideways_matches_with_its_box_as_displayed(gallery, clean, orientation):
    assert_is_grace(gallery, stored_sideways(clean, orientation), gallery.verify("grace", clean).face.box)


def test_every_kind_of_input_and_call_gives_one_score(gallery, clean, tmp_path):
    path = tmp_path / "Grâce 格蕾丝"
    path.write_bytes(content := saved(clean, "JPEG"))
    expected = assert_is_grace(gallery, path).score
    for image in (str(path), content, io.BytesIO(content), rgb(path), np.asarray(rgb(path))):
        assert gallery.verify("grace", image).score == pytest.approx(expected, abs=1e-3)
        assert gallery.identify(image)[0].score == pytest.approx(expected, abs=1e-3)
        assert gallery.scores(image) == pytest.approx({"grace": expected}, abs=1e-3)


@pytest.mark.parametrize("scale", [0.5, 1, 6])
def test_a_face_that_fills_the_frame(gallery, portrait, scale):
    assert_is_grace(gallery, scaled(portrait.crop((180, 150, 350, 335)), scale))


@pytest.fixture(scope="module")
def fifty_megapixels(portrait):
    return stored_sideways(portrait.resize((6656, 7800), Image.Resampling.NEAREST), 6)


def test_a_50_megapixel_photo(gallery, fifty_megapixels):
    assert_is_grace(gallery, fifty_megapixels, near=Box(*(13 * edge for edge in FACE)))


def test_a_small_face_in_a_big_group_photo(gallery, portrait, eileen):
    group = Image.new("RGB", (4000, 3000), (120, 130, 120))
    for left in (300, 1300, 2300):
        group.paste(scaled(rgb(eileen), 1.6), (left, 1900))
    group.paste(scaled(portrait, 0.42), (3100, 500))
    decisions = gallery.identify(saved(group, "JPEG"))
    assert [decision.person for decision in decisions] == [None, None, None, "grace"]


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_rolled_head(gallery, portrait, degrees):
    upright = gallery.verify("grace", portrait).face.roll
    decision = assert_is_grace(gallery, portrait.rotate(-degrees, Image.Resampling.BICUBIC))
    assert decision.face.roll - upright == pytest.approx(degrees, abs=6)


@pytest.mark.parametrize("frame", [None, (640, 480)])
def test_a_face_40_pixels_wide(gallery, portrait, frame):
    image = scaled(portrait, 40 / FACE.width)
    if frame:
        small, image = image, Image.new("RGB", frame, (120, 130, 120))
        image.paste(small, (400, 100))
    assert_is_grace(gallery, saved(image, "JPEG", quality=90))


def test_a_tenth_of_the_brightness(gallery, portrait, eileen):
    assert_is_grace(gallery, np.asarray(portrait) // 10)
    assert not gallery.verify("grace", np.asarray(rgb(eileen)) // 10)


NOTHING = {
    "wall": lambda: dependency_file("scikit-image", "brick.png"),
    "plain wall": lambda: np.full((240, 320, 3), (200, 190, 170), np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8),
    "sensor noise": lambda: np.random.default_rng(0).integers(0, 6, (240, 320, 3), np.uint8),
    "black": lambda: np.zeros((240, 320, 3), np.uint8),
    "one pixel": lambda: np.zeros((1, 1), np.uint8),
    "a thin strip": lambda: np.full((2, 5000, 3), 99, np.uint8),
}


@pytest.mark.parametrize("kind", NOTHING)
def test_a_picture_of_nobody_is_never_a_match_and_cannot_be_enrolled(gallery, kind):
    image = NOTHING[kind]()
    black = kind in ("sensor noise", "black", "one pixel")
    assert gallery.verify("grace", image).outcome is (Outcome.TOO_DARK if black else Outcome.NO_FACE)
    assert gallery.identify(image) == []
    with pytest.raises(NoFaceError):
        gallery.enroll("nobody", image)


def test_an_enrolled_person_beside_a_stranger(gallery, portrait, eileen):
    both = side_by_side(scaled(portrait, 0.55), rgb(eileen))
    assert gallery.verify("grace", both).outcome is Outcome.SEVERAL_FACES
    with pytest.raises(SeveralFacesError):
        gallery.scores(both)
    left, right = sorted(gallery.identify(both), key=lambda decision: decision.face.box.left)
    assert (left.person, right.person, right.outcome) == ("grace", None, Outcome.NO_MATCH)


def test_a_small_bystander_is_ignored_and_lets_nobody_in(gallery, portrait, eileen):
    assert_is_grace(gallery, side_by_side(portrait, scaled(rgb(eileen), 0.6)))
    behind = side_by_side(scaled(rgb(eileen), 2), scaled(portrait, 0.35))
    assert gallery.verify("grace", behind).outcome is Outcome.NO_MATCH


def test_every_call_names_an_unreadable_file(gallery, grace, tmp_path):
    path = tmp_path / "half.jpg"
    path.write_bytes(grace.read_bytes()[:40_000])
    for call in (gallery.verify, gallery.enroll):
        with pytest.raises(ImageError, match=r"half\.jpg"):
            call("grace", path)
    for call in (gallery.identify, gallery.scores):
        with pytest.raises(ImageError, match=r"half\.jpg"):
            call(path)
