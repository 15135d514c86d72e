import pytest
from playwright.sync_api import expect

from tests.web.support import EMPTY_ROOM, act, add_door, button, dialog, failing, heading, logged

COUNT_WAKE_LOCKS = """
window.locks = [];
navigator.wakeLock.request = async () => locks[locks.push({ released: false }) - 1];
"""


@pytest.fixture
def pair(page, admin):
    def open_kiosk():
        page.goto(admin.post("/v1/kiosk-links", json={"door": "front"}).json()["url"])
        expect(page.locator(".door")).to_have_text("front")

    return open_kiosk


def visit(page, headline, *photos):
    act(page, *photos)
    expect(heading(page, headline)).to_be_visible()


def test_a_line_of_visitors_each_get_their_own_answer_and_one_row(
    page, server, sign_in, admin, grace, eileen, head_turn
):
    server.gallery.enroll("Grace", grace)
    server.gallery.enroll("Eileen", eileen)
    add_door(admin, "Grace", liveness="off")
    sign_in("Doors")
    button(page, "Pair a tablet").click()
    button(dialog(page), "Show the code").click()
    expect(page.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    page.goto(page.get_by_label("Link", exact=True).input_value())
    expect(page.locator(".door")).to_have_text("front")
    assert page.evaluate("fetch('v1/people').then((answer) => answer.status)") == 401
    assert page.get_by_role("button").count() == page.get_by_role("link").count() == 0

    visit(page, "Look at the camera", EMPTY_ROOM)
    visit(page, "Welcome, Grace", grace)
    page.clock.fast_forward(7000)
    expect(heading(page, "Next, please")).to_be_visible()
    visit(page, "Not recognised", head_turn(person=11, series=1)[0])
    visit(page, "No entry", eileen)
    assert "Eileen" not in page.content()
    visit(page, "Look at the camera", EMPTY_ROOM)
    assert logged(admin) == [("Grace", "match"), (None, "no_match"), ("Eileen", "not_allowed")]


def test_it_comes_back_from_anything_until_it_is_unpaired(page, server, admin, pair, grace):
    server.gallery.enroll("Grace", grace)
    add_door(admin, "Grace", liveness="off")
    page.add_init_script(COUNT_WAKE_LOCKS)
    pair()
    visit(page, "Welcome, Grace", grace)
    with failing(page, "**/v1/**"):
        expect(heading(page, "Waiting for the server")).to_be_visible()
        act(page, EMPTY_ROOM)
        page.clock.fast_forward("12:00:00")
    expect(heading(page, "Look at the camera")).to_be_visible()

    page.evaluate("streams[0].getTracks()[0].stop(); locks[0].released = true")
    page.clock.fast_forward(10_000)
    page.wait_for_function("() => streams[1]?.active")
    expect(heading(page, "Look at the camera")).to_be_visible()
    assert page.evaluate("locks.map((lock) => lock.released)") == [True, False]

    page.evaluate("navigator.serviceWorker.ready.then(() => localStorage.clear())")
    with failing(page.context, f"{server.url}/"):
        page.reload()
        expect(heading(page, "Out of service")).to_be_visible()
    expect(page.locator(".door")).to_have_text("front")
    with page.expect_request("**/kiosk/kiosk.js"):
        page.goto(f"{server.url}/#sign-in=guess")
    expect(page.locator(".door")).to_have_text("front")

    act(page, EMPTY_ROOM)
    [tablet] = [key for key in admin.get("/v1/keys").json()["keys"] if key["role"] == "kiosk"]
    admin.delete(f"/v1/keys/{tablet['id']}")
    expect(heading(page, "This tablet is not paired")).to_be_visible()


def test_without_the_anti_spoofing_weights_a_door_asks_for_head_turns(page, server, admin, pair, head_turn):
    server.gallery.enroll("Eleven", head_turn(person=11, series=1))
    add_door(admin, "Eleven")
    pair()
    visit(page, "Welcome, Eleven", *head_turn(person=11, series=2))
    for _ in range(3):
        page.wait_for_event("response", lambda response: "kiosk/visits" in response.url)
    visit(page, "Look at the camera", EMPTY_ROOM)
    assert len(page.evaluate("obeyed")) == 4
    assert logged(admin) == [("Eleven", "match")]
