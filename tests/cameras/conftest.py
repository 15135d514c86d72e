from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from PIL import Image

from sidelight.access import Access
from sidelight.cameras.station import Station
from sidelight.tracking import Tracker
from tests.access.conftest import *  # noqa: F403 - its fixtures
from tests.pictures import rgb, saved


@pytest.fixture(scope="session")
def views(grace, eileen):
    """What a camera might see, as pictures and as JPEGs."""
    wall = Image.new("RGB", (400, 300), (90, 120, 150))
    pictures = {"empty": wall, "grace": wall.copy(), "stranger": wall.copy()}
    pictures["grace"].paste(rgb(grace).resize((205, 240)), (30, 30))
    pictures["stranger"].paste(rgb(eileen).crop((110, 0, 340, 250)), (150, 30))
    jpegs = {name: saved(picture, "JPEG", quality=90) for name, picture in pictures.items()}
    return SimpleNamespace(**pictures, jpeg=SimpleNamespace(**jpegs))


@pytest.fixture
def unhurried(monkeypatch):
    """On a busy machine, no lease, visit or event may run out in the middle of a test."""
    monkeypatch.setattr("sidelight.cameras.station.LEASE_SECONDS", 600)
    monkeypatch.setattr("sidelight.cameras.station._ROUND_SECONDS", 0.3)
    monkeypatch.setattr("sidelight.events.mqtt._LATEST_SECONDS", 600)
    monkeypatch.setitem(Tracker.__init__.__kwdefaults__, "gap", 600)


@pytest.fixture
def station(unhurried):
    @contextmanager
    def station(gallery, **options):
        started = Station(gallery, **options)
        started.start()
        try:
            yield started
        finally:
            started.stop()

    return station


@pytest.fixture
def visit(hopper, collins):
    """Logs a visit of grace or of a stranger at a camera."""

    def visit(gallery, who="grace", camera="porch"):
        stay = Access(gallery).camera_visit(camera)
        stay.look(gallery.detect(hopper[0] if who == "grace" else collins[0])[0])
        return stay.conclude()

    return visit


on_both = pytest.mark.parametrize("location", ["file", "postgres"], indirect=True)


@pytest.fixture
def location(request):
    """SQLite, unless a test is marked `on_both`."""
    return request.getfixturevalue(getattr(request, "param", "file"))
