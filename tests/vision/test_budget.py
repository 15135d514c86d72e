import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from sidelight.engines import load_engine
from sidelight.errors import ImageError
from sidelight.vision import decode, picture
from sidelight.vision.budget import PixelBudget
from sidelight.vision.decode import open_picture
from tests.pictures import rgb, saved, stored_sideways

SIDE = 200


@pytest.fixture(autouse=True)
def budget(monkeypatch):
    """Room for two of the pictures that count as large here."""
    monkeypatch.setattr(picture, "BUDGET", PixelBudget(2 * SIDE**2))
    monkeypatch.setattr(picture, "_KEPT_PIXELS", 100)
    return picture.BUDGET


def large(kind="PNG"):
    return saved(Image.effect_mandelbrot((SIDE, SIDE), (-2, -1, 1, 1), 99), kind)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_threads_hold_no_more_than_the_budget_and_a_broken_picture_gives_its_share_back(kind):
    content, held, pair = large(kind), [], threading.Barrier(2, timeout=600)

    def pictures_held(content):
        try:
            with open_picture(content).in_hand() as opened:
                held.append(opened.pixels())
                pair.wait()
                count = len(held)
                pair.wait()
                held.pop()
                return count
        except ImageError:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(pictures_held, [content, content[:-200]] * 6)) == [2, None] * 6


def test_opening_decodes_nothing_and_small_pictures_wait_for_nobody(budget):
    with budget.reserved(10**9):
        assert open_picture(stored_sideways(Image.new("RGB", (SIDE, 2 * SIDE)), 6, "PNG")).width == SIDE
        assert open_picture(saved(Image.new("RGB", (10, 10)), "PNG")).pixels().shape == (10, 10, 3)


def test_neither_a_sample_nor_the_picture_keeps_large_pixels(grace, monkeypatch):
    decoded, real = [], decode.decode_jpeg

    def watched(*arguments):
        pixels = real(*arguments)
        decoded.append(weakref.ref(pixels))
        return pixels

    monkeypatch.setattr(decode, "decode_jpeg", watched)
    opened = open_picture(grace)
    sample = load_engine("sface").find_main(opened)
    assert sample.surroundings
    assert [each() for each in decoded] == [None]


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_huge_picture_is_read_at_half_size_with_its_box_as_displayed(grace, monkeypatch, kind):
    content, engine = saved(rgb(grace).resize((1023, 1201)), kind), load_engine("sface")
    expected = engine.find_main(content).face.box
    monkeypatch.setattr(decode, "_ALWAYS_HALVED_PIXELS", 1000)
    assert open_picture(content).pixels().shape == (601, 512, 3)
    assert np.abs(np.subtract(engine.find_main(content).face.box, expected)).max() < 12
