"""Frames are handed over directly here, on a clock of their own."""

import itertools
import math

import numpy as np
import pytest

from sidelight.access import NotFoundError
from sidelight.cameras.recent import KEPT_SECONDS, RecentFaces
from sidelight.cameras.reception import Reception, Terms
from sidelight.cameras.registry import Cameras
from sidelight.errors import DifferentPersonError, UnknownPersonError
from sidelight.vision.decode import encode_crop
from sidelight.vision.video import Frame
from tests.cameras.conftest import on_both
from tests.gallery.inspection import bytes_on_disk
from tests.pictures import rgb
from tests.support import wait_for


@pytest.fixture(autouse=True)
def _no_frame_is_stale(monkeypatch):
    monkeypatch.setattr("sidelight.cameras.reception._STALE_SECONDS", math.inf)


class Porch:
    def __init__(self, access, door=None, keep_faces=False):
        self.camera = Cameras(access.gallery).add("porch", "0", door=door, keep_faces=keep_faces)
        self.reception = Reception(
            access, Terms(self.camera.id, "porch", door and access.doors.get(door), keep_faces)
        )
        self._access, self._clock = access, itertools.count(step=0.25)

    def shows(self, picture, seconds):
        """Gives the log's rows so far."""
        for _ in range(round(seconds * 4)):
            self.reception.receive(Frame(next(self._clock), np.asarray(picture)))
        return [(row.recognised, row.outcome) for row in reversed(self._access.log.page())]


def test_each_visit_is_one_row_and_without_a_door_nothing_unlocks(access, relay, views):
    porch, grace, stranger = Porch(access), ("grace", "match"), (None, "no_match")
    assert porch.shows(views.empty, 1) == []
    assert porch.shows(views.grace, 0.5) == [grace]
    porch.shows(views.empty, 3)
    assert porch.shows(views.grace, 2) == [grace]
    assert porch.shows(views.stranger, 1.5) == [grace, stranger]
    porch.shows(views.empty, 6)
    assert porch.shows(views.grace, 0.5) == [grace, stranger, grace]
    assert {(row.camera, row.door, row.live, row.unlock) for row in access.log.page()} == {
        ("porch", None, None, None)
    }


def test_a_door_opens_once_for_a_visit_and_only_by_its_rules(access, relay, views):
    porch = Porch(access, "front")
    assert porch.shows(views.grace, 4) == [("grace", "match")]
    wait_for(lambda: access.log.page()[0].unlock == "sent")
    porch.shows(views.empty, 6)
    access.rights.suspend("grace")
    assert porch.shows(views.grace, 4)[1:] == [("grace", "suspended")]
    assert len(relay.requests) == 1


def test_a_frame_that_was_held_up_opens_no_door(access, relay, views, monkeypatch):
    porch = Porch(access, "front")
    with monkeypatch.context() as held_up:
        held_up.setattr("sidelight.cameras.reception._STALE_SECONDS", -1)
        assert porch.shows(views.grace, 0.25) == []
    assert porch.shows(views.grace, 0.5) == [("grace", "match")]


def test_without_the_weights_a_member_is_announced_and_the_door_stays_shut(access, relay, views):
    access.doors.change("front", liveness="required")
    porch = Porch(access, "front")
    assert "the door stays shut" in porch.camera.warning
    assert porch.shows(views.grace, 4) == [("grace", "not_checked")]
    assert not relay.requests


def test_a_print_or_infrared_light_opens_nothing_but_a_live_face_does(access, relay, webcam):
    live, printed = map(rgb, webcam)
    porch, rows = Porch(access, "front"), []
    for picture, row in (
        (printed, (None, "not_live")),
        (live.convert("L").convert("RGB"), ("lin", "not_checked")),
    ):
        rows.append(row)
        assert porch.shows(picture, 3) == rows
        porch.shows(picture.point(lambda _: 90), 6)
    assert porch.reception.saw_no_colour
    assert not relay.requests
    assert porch.shows(live, 1) == [*rows, ("lin", "match")]
    wait_for(lambda: relay.requests)


def test_no_face_is_kept_unless_that_is_turned_on(access, views):
    porch = Porch(access)
    porch.shows(views.grace, 1)
    porch.reception.wait(math.inf)
    assert RecentFaces(access.gallery).all("porch") == []


@pytest.fixture
def kept(access, views):
    """A camera that has kept a stranger's face and then grace's, and still has both in mind."""
    porch = Porch(access, keep_faces=True)
    porch.shows(views.stranger, 1.5)
    porch.shows(views.grace, 1)
    return porch


@on_both
def test_a_kept_face_joins_an_enrolled_person_through_the_usual_checks(access, kept):
    recent = RecentFaces(access.gallery)
    hers, strangers = recent.all("porch")
    assert (hers.person, strangers.person) == ("grace", None)
    with pytest.raises(DifferentPersonError):
        recent.enroll("porch", strangers.id, "grace")
    with pytest.raises(UnknownPersonError):
        recent.enroll("porch", strangers.id, "someone new")
    assert recent.enroll("porch", hers.id, "grace").added[0].source == "camera porch"
    kept.reception.wait(math.inf)
    assert recent.all("porch") == [strangers]


@pytest.mark.parametrize("cause", ["erasure", "a day", "turned off", "removed"])
def test_kept_faces_go_without_a_trace(access, kept, file, request, cause):
    gallery, recent = access.gallery, RecentFaces(access.gallery)
    faces = recent.all("porch")
    pieces = [encode_crop(recent.sample("porch", face.id).crop)[20_000:20_024] for face in faces]
    if cause == "erasure":
        gallery.remove("grace")
    elif cause == "a day":
        request.getfixturevalue("clock").advance(KEPT_SECONDS)
        recent.sweep()
    elif cause == "turned off":
        Cameras(gallery).change("porch", keep_faces=False)
    else:
        Cameras(gallery).remove("porch")
    kept.reception.wait(math.inf)
    with pytest.raises(NotFoundError):
        recent.sample("porch", faces[0].id)
    assert not any(piece in bytes_on_disk(file) for piece in pieces)
