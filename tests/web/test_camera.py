import re

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def test_guided_enrollment_by_keyboard_then_live_recognition(page, server, sign_in, actor, head_turn):
    sign_in("Enroll")
    actor(*head_turn(person=11, series=1))
    page.keyboard.press("Tab")
    page.keyboard.type("Eleven")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox")).to_be_focused()
    assert page.evaluate("streams.length") == 0, "the camera started without consent"

    page.keyboard.press("Space")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".prompt")).to_contain_text(re.compile("Every(thing| angle) is covered"))
    press(page, "Save")
    expect(page.get_by_text("photos of Eleven")).to_be_visible()
    angles = {"front", "turned left", "turned right", "looking up", "looking down"}
    assert angles <= set(server.gallery.person("Eleven").coverage.covered)
    assert all("agrees" in photo.consent for photo in server.gallery.photos("Eleven"))

    actor(head_turn(person=11, series=2)[1])
    page.keyboard.press("Enter")
    # The enrollment view has a "Start camera" button too, and stays for a moment after the link is followed.
    expect(page.get_by_role("heading", name="Try it", level=1)).to_be_focused()
    press(page, "Start camera")
    result = page.get_by_label("Result")
    expect(result.get_by_role("heading")).to_have_text("Eleven")
    expect(result).to_contain_text(re.compile(r"less than 1 time in (10,000|100,000|1,000,000)\."))
    expect(result).to_contain_text("° left")
    expect(result).to_contain_text("Not checked")
    expect(page.locator(".box.accepted")).to_have_text("Eleven")

    page.get_by_role("link", name="Attempts").press("Enter")
    expect(page.get_by_text("No attempts to show")).to_be_visible()
    assert page.evaluate("streams.map((stream) => stream.active)") == [False, False]


def test_a_key_that_needs_the_challenge_passes_by_turning(
    page, server, sign_in, actor, head_turn, monkeypatch
):
    turns = ("down", "left", "up", "right")
    monkeypatch.setattr("sidelight.service.native.recognition.random_turns", lambda: turns)
    server.gallery.enroll("Eleven", head_turn(person=11, series=1))
    sign_in(role="client", require_challenge=True)
    actor(*head_turn(person=11, series=2))
    expect(page.get_by_role("button", name="Try a photo")).to_be_hidden()
    press(page, "Head-turn check")
    result = page.get_by_label("Result")
    expect(result).to_contain_text("Passed the head-turn check")
    expect(result.get_by_role("heading")).to_have_text("Eleven")
    prompts = [re.fullmatch(r"(\d) of 4: .* (\w+)", each).groups() for each in page.evaluate("obeyed")]
    assert prompts == list(zip("1234", turns, strict=True))


def test_a_client_key_is_identified_only_on_request(page, server, sign_in, film, grace, eileen):
    server.gallery.enroll("Grace", grace)
    film(eileen)
    sign_in(role="client")
    press(page, "Start camera")
    expect(page.locator(".box")).to_be_visible()
    press(page, "Identify me")
    expect(page.get_by_label("Result").get_by_role("heading")).to_have_text("Not recognised")
    attempts = server.http(server.key("admin")).get("/v1/attempts").json()["attempts"]
    assert [attempt["outcome"] for attempt in attempts] == ["no_match"]


def test_a_blocked_camera_says_what_to_do(page, sign_in, film, grace):
    film(grace)
    page.context.clear_permissions()
    sign_in()
    press(page, "Start camera")
    expect(page.get_by_role("alert")).to_contain_text("The camera is blocked")
