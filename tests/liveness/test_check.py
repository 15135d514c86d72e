from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.flat_photos import Print
from sidelight.engines import load_engine
from sidelight.errors import InvalidArgumentError
from sidelight.liveness import MAX_FRAMES, Turn, check
from sidelight.liveness.depth import nose_parallax, shows_depth
from sidelight.liveness.turns import SEQUENCES
from sidelight.vision.decode import open_picture

TURNS = tuple(Turn)
POSES = [(0, 0), (-30, 0), (30, 0), (0, 30), (0, -30)]


@pytest.fixture(scope="module")
def engine(engine_name):
    return load_engine(engine_name)


def turning_head(engine, faces, person):
    folder = faces / "pointing04" / f"Person{person:02}"
    paths = [next(folder.glob(f"person{person:02}1??{tilt:+}{pan:+}.jpg")) for pan, tilt in POSES]
    return [engine.find_main(path) for path in paths]


@pytest.fixture(scope="module")
def turning(engine, faces):
    return partial(turning_head, engine, faces)


def posed(samples):
    """As if the pose network were wholly fooled, which leaves depth as the only guard."""
    pairs = zip(samples, POSES, strict=True)
    return [replace(each, face=replace(each.face, yaw=yaw, pitch=pitch)) for each, (yaw, pitch) in pairs]


@pytest.mark.parametrize("person", [10, 11, 14])
def test_a_real_head_passes_its_own_turns_only(engine, turning, person):
    frames = turning(person)
    result = check(engine, frames, TURNS)
    assert result
    assert result.reason is None
    assert "did not follow" in check(engine, frames, TURNS[::-1]).reason
    turned_away = replace(frames[0], face=replace(frames[0].face, yaw=50))
    assert "Start by facing" in check(engine, [turned_away, *frames], TURNS).reason


def test_one_bad_view_stops_a_real_head_in_no_sequence(faces):
    front, _, right, up, down = turning_head(load_engine("sface"), faces, 2)
    views = dict(zip(TURNS, (right, right, up, down), strict=True))  # at "left", the nose moves the wrong way
    assert not shows_depth(front, [right, up], [Turn.LEFT, Turn.UP])
    flat = [turns for turns in SEQUENCES if not shows_depth(front, [views[turn] for turn in turns], turns)]
    assert flat == []


@pytest.mark.parametrize("place", [0, 1, 5])
def test_a_frame_of_someone_else_fails_anywhere(engine, turning, place):
    frames = turning(11)
    frames.insert(place, replace(turning(10)[0], face=frames[0].face))
    assert "one person" in check(engine, frames, TURNS).reason


@pytest.mark.parametrize("portrait", ["grace", "eileen"])
def test_a_tilted_print_is_flat(engine, portrait, request):
    path, random = request.getfixturevalue(portrait), np.random.default_rng(0)
    held = Print.held_at_random(open_picture(path).pixels(), engine.find_main(path).face.box, random)
    front, *turned = (engine.find_main(held.filmed(*pose, random)) for pose in POSES)
    assert np.abs([nose_parallax(front, *view) for view in zip(turned, TURNS, strict=True)]).max() < 0.015
    assert "flat" in check(engine, posed([front, *turned]), TURNS).reason


def test_a_curled_print_has_depth_but_no_nose(engine, grace):
    random = np.random.default_rng(0)
    held = Print(open_picture(grace).pixels(), engine.find_main(grace).face.box.centre, 1, 500, curl=1 / 130)
    front, *turned = (engine.find_main(held.filmed(*pose, random)) for pose in POSES)
    assert nose_parallax(front, turned[2], Turn.UP).beyond_plane > 0.03
    assert not shows_depth(front, turned[2:], TURNS[2:])


def test_blank_frames_fail(engine, grace):
    sample = engine.find_main(grace)
    assert not check(engine, posed([replace(sample, crop=np.zeros_like(sample.crop))] * 5), TURNS)


def test_too_few_frames_fail_and_misuse_is_an_error(engine, grace):
    sample = engine.find_main(grace)
    assert "Too few" in check(engine, [], TURNS).reason
    assert "did not follow" in check(engine, [sample] * MAX_FRAMES, ["left"]).reason
    for frames, turns in ((MAX_FRAMES + 1, TURNS), (5, ()), (5, ["sideways"]), (5, ["up", "up"])):
        with pytest.raises(InvalidArgumentError):
            check(engine, [sample] * frames, turns)
