import itertools
import math

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks import doorway
from sidelight import Box, Decision, Gallery, Outcome
from sidelight.errors import InvalidArgumentError
from sidelight.tracking import Tracker, follow
from tests.pictures import rgb

RATE = 10
one_engine = pytest.mark.parametrize("engine_name", ["sface"], indirect=True)


@pytest.fixture(scope="module")
def heads(grace, eileen):
    """Cut so that each face takes the other's place exactly."""
    boxes = {"grace": (grace, (95, 45, 435, 405)), "eileen": (eileen, (142, 30, 308, 206))}
    return {name: rgb(path).crop(box).resize((150, 160)) for name, (path, box) in boxes.items()}


@pytest.fixture(scope="module")
def gallery(engine_name, grace, tmp_path_factory):
    with Gallery(tmp_path_factory.mktemp("gallery") / "door.db", engine=engine_name) as gallery:
        gallery.enroll("grace", grace)
        yield gallery


@pytest.fixture
def scene(heads):
    def scene(**lefts):
        frame = Image.new("RGB", (320, 192), (120, 130, 120))
        for name, left in lefts.items():
            frame.paste(heads[name], (left, 16))
        return np.asarray(frame)

    return scene


def events(gallery, frames, rate=RATE):
    timed = ((number / rate, frame) for number, frame in enumerate(frames))
    return sorted(
        ((each.seconds, each.decision.person) for each in follow(gallery, timed)), key=lambda e: e[0]
    )


def test_a_moving_face_is_one_appearance_and_seldom_recognised(gallery, scene, monkeypatch):
    looks, identify = [], gallery.identify
    monkeypatch.setattr(gallery, "identify", lambda sample: looks.append(sample) or identify(sample))
    assert events(gallery, [scene(grace=2 * step) for step in range(30)], rate=30) == [(0, "grace")]
    assert len(looks) <= 10


def test_two_faces_are_followed_apart(gallery, scene):
    frames = [scene(grace=0)] * 2 + [scene(grace=0, eileen=165)] * 5
    assert events(gallery, frames) == [(0, "grace"), (0.2, None)]


@pytest.mark.parametrize(("head", "name"), [("grace", "grace"), ("eileen", None)])
@pytest.mark.parametrize(("away", "appearances"), [(1, 1), (7, 1), (12, 2)])
@one_engine
def test_only_a_longer_absence_makes_a_new_appearance(gallery, scene, head, name, away, appearances):
    frames = [*[scene(**{head: 0})] * 3, *[scene()] * away, *[scene(**{head: 165})] * 3]
    assert [person for _, person in events(gallery, frames, rate=2)] == [name] * appearances


@one_engine
def test_the_gap_can_be_chosen(gallery, scene):
    frames = enumerate([scene(grace=0), scene(), scene(grace=0)])
    assert len(list(follow(gallery, frames, gap=1))) == 2


@one_engine
def test_a_stranger_is_announced_once_while_still_there(gallery, scene):
    tracker = Tracker(gallery)
    said = [len(tracker.update(scene(eileen=80), number / RATE)) for number in range(50)]
    assert sum(said[:15]) == sum(said) == 1
    assert not tracker.finish()


@one_engine
def test_a_member_who_arrives_as_a_blur_is_not_first_called_a_stranger(gallery, scene):
    sharp = scene(grace=80)
    frames = [cv2.blur(sharp, (1, 31))] * 18 + [sharp] * 5
    assert [person for _, person in events(gallery, frames)] == ["grace"]


@one_engine
def test_a_still_or_noisy_scene_is_searched_only_once(gallery, scene, monkeypatch):
    tracker, noise = Tracker(gallery), np.random.default_rng(0).normal(0, 4, (20, 192, 320, 3))
    tracker.update(scene(), 0)
    for search in ("locate", "find"):
        monkeypatch.setattr(gallery.engine, search, None)
    for number, grain in enumerate(noise, 1):
        tracker.update((scene() + grain).astype(np.uint8), number)
    assert tracker.is_idle


@one_engine
def test_a_small_face_in_a_large_picture_is_named_within_half_a_second(gallery, heads):
    empty = Image.new("RGB", (1920, 1080), (120, 130, 120))
    visited = empty.copy()
    visited.paste(heads["grace"].resize((120, 128)), (1500, 300))
    ((seconds, person),) = events(gallery, [empty] * 5 + [visited] * 6)
    assert (person, seconds <= 1) == ("grace", True)


def test_a_jump_or_a_slow_camera_makes_no_new_appearance(gallery, scene):
    assert events(gallery, [scene(grace=0), scene(grace=165), scene(grace=165)]) == [(0, "grace")]
    assert events(gallery, [scene(grace=0)] * 3, rate=0.5) == [(0, "grace")]


@pytest.mark.parametrize("gap", [0, 2])
def test_a_face_that_takes_anothers_place_never_bears_her_name(gallery, scene, gap):
    tracker, names, appearances = Tracker(gallery), [], []
    frames = [scene(grace=80)] * 3 + [scene()] * gap + [scene(eileen=80)] * 4 + [scene(grace=80)] * 4
    for number, frame in enumerate(frames):
        appearances += tracker.update(frame, number / RATE)
        names += [face.person for face in tracker.in_view]
    assert names[:7] == ["grace"] * 3 + [None] * 4
    assert names[-1] == "grace"
    assert [each.decision.person for each in appearances + tracker.finish()] == ["grace", None]


def test_a_face_in_the_dark_is_followed(gallery, scene):
    assert events(gallery, [scene(grace=80) // 10] * 12) == [(0, "grace")]


@one_engine
def test_a_picture_may_change_size(gallery, scene):
    frames = [scene(grace=160)] * 2 + [scene()[:60, :80], scene(grace=0)[:, :200]]
    assert events(gallery, frames) == [(0, "grace")]


@one_engine
def test_a_still_face_or_a_false_one_leaves_the_tracker_idle(gallery, scene, monkeypatch):
    tracker, locate = Tracker(gallery), gallery.engine.locate
    monkeypatch.setattr(gallery.engine, "locate", lambda pixels: [*locate(pixels), Box(250, 50, 290, 100)])
    for seconds in range(3):
        tracker.update(scene(grace=0), seconds)
    assert tracker.is_idle
    assert [face.person for face in tracker.in_view] == ["grace"]


@one_engine
def test_in_a_hurry_faces_take_turns_and_no_name_outlives_a_change(gallery, scene):
    tracker, said = Tracker(gallery), []
    for number in range(14):
        said += tracker.update(scene(grace=0, eileen=165), number / RATE, hurried=True)
        assert len(tracker.looks) <= 1
    assert [each.decision.person for each in said] == ["grace", None]
    tracker.update(scene(eileen=0), 1.4, hurried=True)
    assert not any(face.person for face in tracker.in_view)


def test_a_flicker_is_no_appearance(gallery, scene):
    assert events(gallery, [scene(), scene(eileen=80), scene()]) == []


def test_someone_who_is_erased_loses_her_name_within_a_second(scene, grace, tmp_path):
    with Gallery(tmp_path / "door.db") as gallery:
        gallery.enroll("grace", grace)
        tracker = Tracker(gallery)
        assert tracker.update(scene(grace=80), 0)
        gallery.remove("grace")
        tracker.update(scene(grace=80), 1)
        assert [face.person for face in tracker.in_view] == [None]


@pytest.mark.parametrize("seconds", [0.5, math.nan])
def test_time_cannot_run_backwards(gallery, scene, seconds):
    tracker = Tracker(gallery)
    tracker.update(scene(), 1)
    with pytest.raises(InvalidArgumentError, match="order of time"):
        tracker.update(scene(), seconds)


@one_engine
def test_lingering_does_not_raise_a_strangers_chances(gallery, scene, monkeypatch):
    def just_enough(sample):
        """Each score would pass if it were the first try's."""
        return [Decision(Outcome.MATCH, "grace", 4.0 + math.log10(2.1) * next(later), sample.face, 4.0)]

    later = itertools.chain([0], itertools.repeat(1))
    monkeypatch.setattr(gallery, "identify", just_enough)
    assert events(gallery, [scene(eileen=80)] * 12, rate=1) == [(0, None)]


def test_a_crowd_at_a_backlit_doorway_is_announced_one_by_one(faces, tmp_path):
    """The first seven people, of whom the odd-numbered are members."""
    frames = list(itertools.islice(doorway.doorway(faces), 0, 345, 3))
    with Gallery(tmp_path / "door.db") as gallery:
        clearest = doorway.clearest_faces(gallery.engine, frames)
        members = [person for person in (1, 3, 5) if doorway.enroll(gallery, person, clearest[person])]
        said = doorway.events(gallery, frames[1:])
    expected = [(person, str(person) if person in members else None) for person in range(1, 8)]
    assert len(members) >= 2
    assert sum([each[:2] for each in said if each.person == pair[0]] == [pair] for pair in expected) >= 6
    assert all(each.name in (None, str(each.person)) for each in said)


@pytest.mark.parametrize("fade", [0, 6])
def test_no_name_is_handed_on_among_people_in_one_studio_and_pose(faces, tmp_path, fade):
    people = sorted((faces / "london").glob("*/neutral_front.jpg"))[12:24]
    stills = [rgb(path.with_stem("smiling_front")).resize((320, 320)) for path in people]
    with Gallery(tmp_path / "door.db") as gallery:
        for number in range(0, len(people), 2):
            gallery.enroll(str(number), people[number])
        tracker, clock = Tracker(gallery), itertools.count(step=1 / 30)
        for number, (still, following) in enumerate(itertools.pairwise(stills)):
            for _ in range(20):
                tracker.update(still, next(clock))
                assert [face.person for face in tracker.in_view] in ([None], [str(number)])
            assert tracker.in_view[0].person == (None if number % 2 else str(number))
            for step in range(fade):
                tracker.update(Image.blend(still, following, (step + 1) / (fade + 1)), next(clock))
