import threading
import time

import pytest
from PIL import Image

from sidelight.engines import batch
from sidelight.errors import ImageError
from sidelight.vision import turns
from sidelight.vision.decode import open_picture
from tests.pictures import saved


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(batch, "cores", lambda: 2)
    monkeypatch.setattr(turns, "LARGE_PIXELS", 100)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_batch_holds_one_large_picture_at_a_time_and_a_broken_one_gives_up_its_turn(kind):
    large, held = saved(Image.effect_mandelbrot((200, 200), (-2, -1, 1, 1), 99), kind), []

    def pictures_held(content):
        try:
            held.append(open_picture(content).pixels())
        except ImageError:
            return None
        time.sleep(0.01)  # for any other thread that could come in
        count = len(held)
        held.pop()
        return count

    assert list(batch.in_parallel(pictures_held, [large, large[:-200]] * 4)) == [1, None] * 4


def test_small_pictures_wait_for_nobody():
    small, all_in_hand = saved(Image.new("RGB", (10, 10)), "PNG"), threading.Barrier(4, timeout=600)

    def meet(content):
        open_picture(content).pixels()
        return all_in_hand.wait()

    assert sorted(batch.in_parallel(meet, [small] * 4)) == [0, 1, 2, 3]
