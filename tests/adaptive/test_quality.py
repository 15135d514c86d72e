"""The gate on references: what it takes, what it refuses, and that what it takes keeps the rate."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.quality import FMR, faces_in, false_matches, news_photos, portraits, with_box
from benchmarks.spoiling import edits, flaws
from scripts.fitting.people import held_out
from sidelight import Gallery, compare
from sidelight.engines import load_engine
from sidelight.errors import PoorPhotoError, UnusableFaceError
from sidelight.evaluation.loaders import load_dataset
from sidelight.quality.reference import flaw_of
from sidelight.types import Sample
from tests.support import dependency_file


@pytest.fixture(scope="module")
def portrait(faces):
    return with_box(faces / "london" / "005" / "neutral_front.jpg")[0]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (flaws.smeared, "blurred"),
        (flaws.overexposed, "washed out"),
        (flaws.hazy, "washed out"),
        (flaws.pixelated, "coarse"),
        (edits.masked, "covered"),
        (flaws.tiny, "pixels wide"),
    ],
)
def test_a_heavily_spoiled_photo_is_no_reference_and_the_cause_is_named(portrait, kind, cause, tmp_path):
    poor = kind(*portrait, 3)
    with Gallery(tmp_path / "team.db") as gallery:
        with pytest.raises(PoorPhotoError, match=cause):
            gallery.enroll("ann", poor, force=True)
        assert gallery.people() == []
    with pytest.raises(PoorPhotoError, match=cause):
        compare(poor, portrait[0])


@pytest.mark.parametrize("name", ["lfw", "london", "pointing04", "yaleb"])
def test_ordinary_photos_of_unseen_people_are_taken(faces, name):
    dataset, engine = load_dataset(faces / name), load_engine("sface")
    photos = [p.path for p in dataset.only(held_out(list(dataset.people))).photos if abs(p.tilt or 0) < 60]
    samples = faces_in(engine, photos[:: len(photos) // 100])
    assert np.mean([flaw_of(engine, sample) is None for sample in samples]) >= 0.98


def smiley(seed):
    draw = np.random.default_rng(seed)
    picture = Image.new("RGB", (300, 300), "white")
    pen, eye, apart = ImageDraw.Draw(picture), draw.integers(8, 16), draw.integers(28, 42)
    pen.ellipse((60, 45, 240, 255), (255, draw.integers(180, 230), draw.integers(0, 180)), "black", 4)
    for x in (150 - apart, 150 + apart):
        pen.circle((x, 125), eye, "black")
    pen.line((150, 140, 150, 170), "black", 4)
    pen.arc((105, 160, 195, 215), 15, 165, "black", 6)
    return picture


def test_drawings_and_things_do_not_enroll(tmp_path):
    motorcycle = Image.open(dependency_file("scikit-image", "motorcycle_left.png")).convert("RGB")
    corners = np.random.default_rng(0).integers(0, (560, 320), (20, 2)).tolist()
    pictures = [*map(smiley, range(8)), *(motorcycle.crop((x, y, x + 180, y + 180)) for x, y in corners)]
    with Gallery(tmp_path / "team.db") as gallery:
        results = [result for _, result in gallery.enroll_many({str(n): p for n, p in enumerate(pictures)})]
    assert all(isinstance(result, UnusableFaceError) for result in results)
    assert any(isinstance(result, PoorPhotoError) for result in results)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_stored_crop_that_is_not_upright_stops_counting(grace, quarters):
    engine = load_engine("sface")
    sample = engine.find_main(grace)
    turned = Sample(sample.face, np.rot90(sample.crop, quarters).copy(), sample.landmarks)
    assert flaw_of(engine, sample) is None
    assert flaw_of(engine, turned)


def test_what_is_taken_keeps_the_rate_against_strangers_spoiled_alike(faces, engine_name):
    engine, photos = load_engine(engine_name), news_photos(70, last=False)
    kinds = (flaws.smeared, flaws.hazy, flaws.rippled, edits.painted)
    found = load_engine("sface")
    counts = [false_matches(engine, faces_in(found, (kind(*p, 2) for p in photos))) for kind in kinds]
    _, pairs, matches = np.sum(counts, axis=0)
    assert pairs > 5000
    assert matches <= 2 * FMR * pairs


def test_sharp_portraits_with_the_same_fringe_or_vignette_keep_the_rate(faces):
    engine, photos = load_engine("sface"), portraits()
    kinds = (edits.fringed, flaws.vignetted)
    counts = [false_matches(engine, faces_in(engine, (kind(*p, 2) for p in photos))) for kind in kinds]
    _, pairs, matches = np.sum(counts, axis=0)
    assert pairs > 4000
    assert matches <= 2 * FMR * pairs


def test_photos_that_are_seen_in_the_same_perspective_keep_the_rate(faces):
    engine, photos = load_engine("sface"), news_photos(70, last=False)
    _, pairs, matches = false_matches(engine, faces_in(engine, (flaws.keystoned(*p, 3) for p in photos)))
    assert pairs > 3000
    assert matches <= 2 * FMR * pairs
