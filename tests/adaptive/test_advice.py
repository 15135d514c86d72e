import numpy as np
import pytest
from PIL import ImageFilter

from sidelight import Gallery
from sidelight.engines import load_engine
from sidelight.quality.advice import explain_no_face
from sidelight.quality.burst import best_frames
from sidelight.vision.decode import open_picture
from tests.pictures import rgb


@pytest.mark.parametrize(
    ("spoil", "outcome", "words"),
    [
        (lambda image: image.point(lambda value: 0.1 * value), "too_dark", "too dark"),
        (lambda image: image.point(lambda value: 100 + value), "too_bright", "washed out"),
        (lambda image: image.resize((200, 200)), "too_small", "come closer"),
    ],
)
def test_a_refusal_says_what_to_do_and_still_has_its_score(grace, eileen, tmp_path, spoil, outcome, words):
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.enroll("grace", grace)
        decision = gallery.verify("grace", spoil(rgb(eileen)))
    assert decision.outcome == outcome
    assert words in decision.advice
    assert 0 < decision.score < 4


@pytest.mark.parametrize(
    ("level", "lamp", "outcome"),
    [(0, 0, "too_dark"), (12, 255, "too_dark"), (128, 255, "no_face"), (250, 0, "too_bright")],
)
def test_a_frame_with_no_face_is_judged_by_its_light_and_not_by_one_lamp(level, lamp, outcome):
    frame = np.full((480, 640, 3), level, np.uint8)
    frame[:40, :40] = lamp
    assert explain_no_face(open_picture(frame))[0] == outcome


def test_a_burst_leaves_out_its_dark_and_blurred_frames(grace):
    clear = rgb(grace)
    frames = [clear.point(lambda value: 0.1 * value), clear.filter(ImageFilter.GaussianBlur(7)), clear]
    samples = [load_engine("sface").find_main(frame) for frame in frames]
    assert best_frames(samples) == samples[2:]
