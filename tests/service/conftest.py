from types import SimpleNamespace

import pytest
from PIL import Image, ImageOps

from sidelight.cli import main
from tests.access.conftest import clock  # noqa: F401 - a fixture
from tests.access.relays import Relay
from tests.pictures import rgb, saved, side_by_side
from tests.postgres import empty_database, server_url
from tests.service.running import running


@pytest.fixture(scope="session")
def photos(grace, eileen):
    """JPEG bytes. `front` is the enrolled one; `door` is another picture of the same person."""
    hopper, collins = rgb(grace).resize((384, 450)), rgb(eileen)
    images = {
        "front": hopper,
        "door": hopper.rotate(-6, Image.Resampling.BICUBIC).point(lambda value: 0.8 * value),
        "stranger": collins,
        "dark_stranger": collins.point(lambda value: 0.12 * value),
        "group": side_by_side(hopper.resize((282, 330)), collins),
        "tiny": ImageOps.pad(hopper.resize((43, 50)), (120, 50)),
        "wall": Image.new("RGB", (160, 120), "grey"),
    }
    return SimpleNamespace(**{name: saved(image, "JPEG", quality=92) for name, image in images.items()})


@pytest.fixture
def site(tmp_path, photos):
    """A running service with grace enrolled, and an HTTP client for each role."""
    with running(tmp_path / "gallery.db") as site:
        site.gallery.enroll("grace", photos.front)
        site.admin, site.client = site.http(site.key("admin")), site.http(site.key("client"))
        yield site


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "gallery.db")
    else:
        with empty_database(server_url()) as url:
            yield url


@pytest.fixture
def run(tmp_path, capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--gallery", str(tmp_path / "gallery.db")]) == status
        printed = capsys.readouterr()
        return (printed.err if status else printed.out).strip()

    return run


@pytest.fixture
def relay(monkeypatch):
    monkeypatch.setattr("sidelight.access.referee.UNLOCK_SECONDS", 60)  # a busy machine must not make it late
    with Relay() as relay:
        yield relay
