"""A real service, and one real Chromium for all the tests."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.access.conftest import clock  # noqa: F401 - a fixture
from tests.service.running import running
from tests.web.support import ACTOR, camera_frame, heading, open_view

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
TIMEOUT = 120_000

expect.set_options(timeout=TIMEOUT)


@pytest.fixture(scope="package")
def camera_file(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "camera.mjpeg"


@pytest.fixture(scope="package")
def browser(camera_file):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("put Chromium on PATH to test the web page")
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera_file}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *camera])


def new_profile(browser):
    context = browser.new_context(permissions=["camera"], reduced_motion="reduce")
    context.clock.install()
    return context


@pytest.fixture(scope="package")
def profile(browser):
    """A window is costly, so tests share one. Each has a server, and so an origin and storage, of its own."""
    with new_profile(browser) as context:
        context.new_page()
        yield context


@pytest.fixture
def film(camera_file):
    """Sets the picture that Chromium's own fake camera shows when it is next started."""

    def show(path):
        camera_file.unlink(missing_ok=True)
        camera_file.write_bytes(camera_frame(path))

    return show


@pytest.fixture
def head_turn(faces):
    """One Pointing'04 sitting: front, the person's own left and right, up and down."""

    def photos(person, series):
        folder = faces / "pointing04" / f"Person{person:02}"
        poses = ["+0+0", "+0-30", "+0+30", "+30+0", "-30+0"]
        return [next(folder.glob(f"person{person:02}{series}??{pose}.jpg")) for pose in poses]

    return photos


@pytest.fixture
def server(tmp_path):
    with running(tmp_path / "gallery.db") as service:
        yield service


@pytest.fixture
def admin(server):
    """An admin's program."""
    return server.http(server.key("admin", "setup"))


@pytest.fixture
def new_page(browser, profile, server):
    """Opens a tab, or with `alone` a browser of its own. With `actor`, its camera shows what `act` is given.

    A script error, a breach of the content policy or a request to another host fails the test.
    """
    faults, own = [], (server.url, "blob:", "data:")

    def open_page(*, actor=True, alone=False, size=(1180, 800)):
        context = cleanup.enter_context(new_profile(browser)) if alone else profile
        page = cleanup.enter_context(context.new_page())
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.set_default_timeout(TIMEOUT)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        if actor:
            page.add_init_script(path=ACTOR)
        return page

    with ExitStack() as cleanup:
        yield open_page
    profile.clear_cookies()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in(request, server):
    """Signs `page`, or the one given, in with a new key, follows some links, and returns the key."""

    def enter(*links, role="admin", page=None, **options):
        page = page or request.getfixturevalue("page")
        key = server.key(role, **options)
        page.goto(f"{server.url}/#sign-in={key}")
        expect(heading(page, "Try it")).to_be_visible()
        open_view(page, *links)
        return key

    return enter
