import pytest
from PIL import ImageFilter

from sidelight import Gallery
from sidelight.engines import load_engine
from sidelight.quality.burst import best_frames
from tests.pictures import rgb


@pytest.mark.parametrize(
    ("spoil", "outcome", "words"),
    [
        (lambda image: image.point(lambda value: 0.1 * value), "too_dark", "too dark"),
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


def test_a_burst_leaves_out_its_dark_and_blurred_frames(grace):
    clear = rgb(grace)
    frames = [clear.point(lambda value: 0.1 * value), clear.filter(ImageFilter.GaussianBlur(7)), clear]
    samples = [load_engine("sface").find_main(frame) for frame in frames]
    assert best_frames(samples) == samples[2:]
