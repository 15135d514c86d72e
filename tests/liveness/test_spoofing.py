import csv
import os
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.spoofing import LIGHTS
from sidelight import liveness
from sidelight.engines import load_engine
from sidelight.errors import InvalidArgumentError, ModelError
from sidelight.liveness import check_frames, refuses, weights
from sidelight.liveness.lighting import evenly_lit
from sidelight.liveness.minifasnet import live_log_odds
from sidelight.liveness.torch_file import read_tensors
from sidelight.types import Box, Liveness, Obstacle
from sidelight.vision.decode import open_picture
from sidelight.vision.surroundings import BOX_SCALES, view_around
from tests.hub import loopback_hub
from tests.pictures import rgb, saved, use_spoofing_weights


@pytest.fixture
def models(monkeypatch, faces, tmp_path):
    return use_spoofing_weights(monkeypatch, faces, tmp_path)


def found(image):
    return load_engine("sface").find_main(image, "largest")


def frames(faces, pattern, step):
    return [open_picture(path).pixels() for path in sorted(faces.glob(pattern))[::step]]


@pytest.fixture(scope="module")
def live_frame(faces):
    return frames(faces, "nuaa/live/0007/*.jpg", 100)[0]


@pytest.fixture(scope="module")
def print_frame(faces):
    return frames(faces, "nuaa/print/0007/*.jpg", 100)[0]


def test_the_networks_give_what_their_makers_code_gives(models, faces):
    with (faces.parent / "models" / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        left, top, width, height = (int(row[name]) for name in ("left", "top", "width", "height"))
        pixels, box = (
            open_picture(faces.parent / row["path"]).pixels(),
            Box(left, top, left + width, top + height),
        )
        for network, column in enumerate(("live_v2", "live_v1se")):
            log_odds = live_log_odds(network, view_around(pixels, box, BOX_SCALES[network])[0])
            assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(float(row[column]), abs=0.002)


@pytest.mark.parametrize("light", LIGHTS)
def test_prints_fail_and_people_pass_in_any_light(models, faces, light):
    def passed(pixels):
        return check_frames([found(LIGHTS[light](pixels, found(pixels).face.box))]).passed

    prints = frames(faces, "nuaa/print/000[157]/*.jpg", 18)
    people = frames(faces, "nuaa/live/000[157]/*.jpg", 30) + frames(faces, "london/00[13]/s*.jpg", 2)
    people += frames(faces, "pointing04/Person0[12]/*.jpg", 50)
    assert sum(map(passed, prints)) <= len(prints) // 20
    assert [*map(passed, people)].count(False) <= len(people) // 20


@pytest.mark.parametrize(
    "trick",
    [
        lambda frame: cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
        lambda frame: np.uint8(frame.mean(axis=2, keepdims=True) * (1, 0.9, 0.75)),
        lambda frame: frame // 12,
        lambda frame: np.pad(cv2.resize(frame, None, fx=0.25, fy=0.25), ((180,), (240,), (0,)), "edge"),
        lambda frame: cv2.resize(frame[85:265, 200:440], (640, 480)),
        lambda frame: cv2.resize(frame[110:350, 160:480], (640, 480)),
    ],
    ids=["grey", "grey under a warm lamp", "dark", "far", "close", "partly out of view"],
)
def test_nothing_that_the_person_controls_skips_the_check(models, print_frame, trick):
    assert check_frames([found(trick(print_frame))]).passed is False


def test_only_the_format_of_a_picture_skips_the_check(models, grace):
    photo = rgb(grace)
    grey = photo.convert("L")
    for image in (grey, np.asarray(grey), saved(grey, "JPEG"), saved(grey, "PNG"), photo.resize((213, 250))):
        result = check_frames([found(image)])
        assert (result.checked, result.obstacle) == (False, Obstacle.PICTURE)
    assert check_frames([found(photo)])
    assert check_frames([]).obstacle is Obstacle.PICTURE


def test_a_sample_is_checked_as_it_was_found_when_its_array_is_reused(models, live_frame, print_frame):
    buffer = print_frame.copy()
    sample = found(buffer)
    buffer[:] = live_frame
    assert check_frames([sample]).passed is False
    assert check_frames([found(buffer)])


def test_most_frames_decide_and_none_vouches_for_one_that_cannot_be_checked(models, live_frame, print_frame):
    live, flat = found(live_frame), found(print_frame)
    assert check_frames([flat, live, live])
    assert check_frames([live, flat, flat]).passed is False
    unfit = replace(flat, surroundings=None)
    assert check_frames([unfit, live, live]).obstacle is Obstacle.PICTURE
    assert check_frames([unfit, flat]).passed is False


@pytest.mark.parametrize(
    ("result", "in_auto", "from_a_client", "when_required"),
    [
        (Liveness(True), False, False, False),
        (Liveness(False), True, True, True),
        (Liveness(None, obstacle=Obstacle.PICTURE), False, True, True),
        (Liveness(None, obstacle=Obstacle.NO_WEIGHTS), False, False, True),
    ],
)
def test_what_each_mode_refuses(result, in_auto, from_a_client, when_required):
    assert refuses(result, "auto") == in_auto
    assert refuses(result, "auto", trusted_camera=False) == from_a_client
    assert refuses(result, "required") == when_required
    assert not refuses(result, "off", trusted_camera=False)


@pytest.mark.parametrize("mode", ["on", True, None, ["auto"]])
def test_an_unknown_mode_is_an_error(mode):
    with pytest.raises(InvalidArgumentError, match="required"):
        check_frames([], mode)


def test_missing_weights_skip_the_check_and_damaged_ones_are_an_error(models, live_frame):
    sample = found(live_frame)
    assert check_frames([sample])
    file = next(models.glob("*.pth"))
    content = file.read_bytes()
    file.unlink()
    assert check_frames([sample]).obstacle is Obstacle.NO_WEIGHTS
    file.write_bytes(content[:-1])
    with pytest.raises(ModelError, match="damaged"):
        check_frames([sample])


def test_the_weights_are_downloaded_once_and_never_when_offline(models, monkeypatch, tmp_path):
    with loopback_hub(monkeypatch, tmp_path / "cache") as hub:
        hub.folders.append(models)
        local = [replace(each, address=f"{hub.url}/{each.name}") for each in weights.WEIGHTS]
        monkeypatch.setattr(weights, "WEIGHTS", local)
        assert liveness.available()
        assert liveness.available()
        monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path / "other"))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        assert not liveness.available()
        assert len(hub.requests) == len(local)


def test_a_file_that_names_a_function_runs_nothing(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(pickle.UnpicklingError):
        read_tensors(pickle.dumps(Trap(), 2))
    assert not (tmp_path / "ran").exists()


@given(st.tuples(*[st.floats(-20, 100)] * 2), st.floats(0, 90), st.integers(0, 255))
def test_even_light_is_never_made_darker_wherever_the_face_lies(corner, side, level):
    lit = evenly_lit(np.full((80, 80, 3), level, np.uint8), Box(*corner, corner[0] + side, corner[1] + side))
    assert lit.min() == lit.max() >= level
