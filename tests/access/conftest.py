import time
from datetime import datetime

import pytest

from sidelight.access import Access
from tests.access.relays import Relay
from tests.cli.conftest import examples, sidelight  # noqa: F401
from tests.gallery.conftest import (  # noqa: F401
    both,
    collins,
    file,
    gallery,
    hopper,
    location,
    postgres,
    postgres_database,
)
from tests.pictures import use_spoofing_weights


class Clock:
    """Stands in for `time.time`, and moves only when told to."""

    def __init__(self):
        self.now = time.time()

    def set(self, text):
        self.now = datetime.fromisoformat(text).timestamp()

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "time", lambda: clock.now)
    return clock


@pytest.fixture
def access(gallery, hopper):  # noqa: F811
    """Grace is staff, and the front door allows staff with no check for prints. Eileen is a stranger."""
    gallery.enroll("grace", hopper[0])
    access = Access(gallery)
    access.groups.add("staff", "grace")
    access.doors.add("front", allow=["staff"], liveness="off", time_zone="Europe/Berlin")
    return access


@pytest.fixture
def front(access):
    return access.checkpoint(access.keys.create("reader", door="front")[0])


@pytest.fixture
def anywhere(access):
    return access.checkpoint(access.keys.create("app")[0])


@pytest.fixture
def relay(access, monkeypatch):
    """The front door's relay. A busy machine must not make it late, so it gets much more time."""
    monkeypatch.setattr("sidelight.access.referee.UNLOCK_SECONDS", 60)
    with Relay() as relay:
        access.doors.change("front", unlock_url=f"{relay.url}/relay/0?turn=on")
        yield relay


@pytest.fixture
def webcam(access, faces, monkeypatch, tmp_path):
    """A member's live frame and their print, with the weights to tell them apart at the front door."""
    use_spoofing_weights(monkeypatch, faces, tmp_path)
    live, prints = (sorted((faces / "nuaa" / kind / "0001").iterdir()) for kind in ("live", "print"))
    access.gallery.enroll("lin", live[0])
    access.groups.add("staff", "lin")
    access.doors.change("front", liveness="required")
    return live[1], prints[0]


@pytest.fixture
def turning(access, faces, monkeypatch):
    """Enrolls two members, and gives the frames in which one makes some turns. The draw is fixed."""
    monkeypatch.setattr("sidelight.liveness.random_turns", lambda: ("left", "up", "left", "right"))
    poses = {"front": "+0+0", "left": "+0-30", "right": "+0+30", "up": "+30+0", "down": "-30+0"}

    def frame(person, pose, series=1):
        return next(
            (faces / "pointing04" / f"Person{person}").glob(f"person{person}{series}??{poses[pose]}.jpg")
        )

    for person in ("01", "02"):
        access.gallery.enroll(person, frame(person, "front", series=2))
        access.groups.add("staff", person)
    return lambda person, turns: [frame(person, pose) for pose in ("front", *turns)]
