"""What people do on the page, and what they hold in front of its camera."""

from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import expect

from tests.pictures import saved

ACTOR = Path(__file__).with_name("actor.js")
EMPTY_ROOM = Image.new("RGB", (640, 480), (150, 140, 130))
TURNS = ("left", "right", "up", "down")

_DROP = """([name, base64]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def camera_frame(photo):
    image = photo if isinstance(photo, Image.Image) else Image.open(photo)
    return saved(ImageOps.pad(image.convert("RGB"), (640, 480), color="grey"), "JPEG", quality=92)


def poses(resting, *turns):
    """For the actor: the pose between prompts, then those for TURNS."""
    photos = {"resting": resting, **dict(zip(TURNS, turns, strict=False))}
    return {pose: b64encode(camera_frame(photo)).decode() for pose, photo in photos.items()}


def act(page, *photos, manner="obedient"):
    page.evaluate("([photos, manner]) => act(photos, manner)", [poses(*photos), manner])


def button(scope, name, exact=False):
    return scope.get_by_role("button", name=name, exact=exact)


def heading(scope, name):
    return scope.get_by_role("heading", name=name)


def dialog(page):
    """The one on top."""
    return page.get_by_role("dialog").last


def finish(page, action):
    """Presses a dialog's button, and waits for all dialogs to close."""
    button(dialog(page), action).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def open_view(page, *links):
    """Follows a section's link, and then perhaps a tab's."""
    for link in links:
        anchor = page.locator("nav, .tabs").get_by_role("link", name=link, exact=True)
        anchor.click()
        expect(anchor).to_have_attribute("aria-current", "page")


def drop(page, path, name=None):
    page.evaluate(_DROP, [name or path.name, b64encode(path.read_bytes()).decode()])


def choose(page, name, *files):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in files])


def in_sight(locator):
    """Whether all of it is on the screen, with nothing on top of it."""
    return locator.evaluate(
        """(node) => {
          const { left, top, width, bottom } = node.getBoundingClientRect();
          const onTop = (y) => node.contains(document.elementFromPoint(left + width / 2, y));
          return onTop(top + 2) && onTop(bottom - 2);
        }"""
    )


@contextmanager
def held(page, pattern):
    """Requests hang, as on a stuck server, until the block ends. Gives a function that waits for one."""
    routes = []

    def wait():
        while not routes:
            page.wait_for_timeout(20)

    page.route(pattern, lambda route: routes.append(route))
    yield wait
    page.unroute(pattern, None)


@contextmanager
def failing(page, pattern, status=502):
    """Requests get a proxy's error page until the block ends."""
    page.route(pattern, lambda route: route.fulfill(status=status, body="<h1>Bad Gateway</h1>"))
    yield
    page.unroute(pattern)


def logged(admin):
    """The log's people and outcomes, oldest first."""
    return [(row["person"], row["outcome"]) for row in reversed(admin.get("/v1/attempts").json()["attempts"])]


def add_door(admin, *members, **settings):
    """The door `front`, which allows the group `staff`."""
    admin.post("/v1/groups", json={"name": "staff", "members": members}).raise_for_status()
    door = {"name": "front", "allow": [{"group": "staff"}], **settings}
    admin.post("/v1/doors", json=door).raise_for_status()
