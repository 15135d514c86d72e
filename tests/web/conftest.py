"""A real service, and a real Chromium whose camera plays a file."""

import shutil
from base64 import b64encode
from pathlib import Path

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.running import lockout_clock, running  # noqa: F401 - a fixture

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
TIMEOUT = 120_000

expect.set_options(timeout=TIMEOUT)


@pytest.fixture(scope="module")
def camera_file(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "camera.mjpeg"


@pytest.fixture(scope="module")
def browser(camera_file):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("put Chromium on PATH to test the web page")
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera_file}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *camera])


@pytest.fixture
def film(camera_file):
    """Sets the picture that Chromium's own fake camera shows when it is next started."""

    def show(path):
        camera_file.unlink(missing_ok=True)
        camera_file.write_bytes(camera_frame(path))

    return show


@pytest.fixture
def actor(page):
    """Replaces the camera with someone who follows the prompts, and holds the first pose between them."""
    page.add_init_script(path=Path(__file__).with_name("actor.js"))

    def act(resting, *turns):
        poses = [*zip(("to your left", "to your right", "head up", "head down"), turns, strict=False)]
        frames = {words: b64encode(camera_frame(path)).decode() for words, path in [*poses, ("", resting)]}
        page.evaluate("(frames) => act(frames)", frames)

    return act


def camera_frame(path):
    return cv2.imencode(".jpg", cv2.resize(cv2.imread(path), (640, 480)))[1].tobytes()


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
def page(browser, server):
    """Any script error, breach of the content policy or request to another host fails the test."""
    with browser.new_context(permissions=["camera"], viewport={"width": 1180, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(TIMEOUT)
        faults = []
        own = (server.url, "blob:")
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
        assert not faults


@pytest.fixture
def sign_in(page, server):
    def open_view(view="Try it", role="admin", **options):
        page.goto(server.url)
        page.get_by_label("Or paste a key").fill(server.key(role, **options))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Try it")).to_be_visible()
        if view != "Try it":
            page.get_by_role("navigation").get_by_role("link", name=view).click()
            expect(page.get_by_role("heading", name=view)).to_be_visible()

    return open_view
