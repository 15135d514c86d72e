"""No verdict outlives its face."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from sidelight.access.outcomes import Refusal
from sidelight.types import Outcome
from tests.pictures import saved, use_spoofing_weights
from tests.web.support import EMPTY_ROOM, act, button, choose, failing, heading, held, logged


@pytest.fixture
def result(page):
    return page.get_by_label("Result")


def test_a_live_verdict_goes_when_answers_stop_and_the_camera_outlasts_any_outage(
    page, server, sign_in, result, grace, admin
):
    server.gallery.enroll("Grace", grace)
    sign_in(label="laptop")
    act(page, grace)
    button(page, "Start camera").click()
    expect(heading(result, "Grace")).to_be_visible()
    expect(result).to_contain_text(re.compile(r"less than 1 time in (10,000|100,000|1,000,000)\."))
    expect(page.locator(".box.accepted")).to_have_text("Grace")

    with held(page, "**/v1/identify*") as wait:
        wait()
        page.clock.fast_forward(3100)
        assert heading(result, "No answer").is_visible()
        assert page.locator(".box").count() == 0
    expect(heading(result, "Grace")).to_be_visible()

    with failing(page, "**/v1/identify*"):
        expect(heading(result, "No answer")).to_be_visible()
        for _ in range(8):
            with page.expect_response("**/v1/identify*"):
                page.clock.fast_forward("01:00")
    expect(heading(result, "Grace")).to_be_visible()
    assert logged(admin) == []

    server.service.access.keys.revoke("laptop")
    expect(heading(page, "Sign in")).to_be_visible()
    assert page.evaluate("streams.map((stream) => stream.active)") == [False]


def test_a_verdict_on_request_is_logged_once_and_leaves_with_its_face(
    page, server, sign_in, result, grace, eileen, admin
):
    server.gallery.enroll("Grace", grace)
    sign_in(role="client")
    act(page, grace)
    button(page, "Start camera").click()
    expect(page.locator(".box")).to_be_visible()
    page.evaluate("""() => {
      window.headlines = [];
      const headline = document.querySelector(".verdict h2");
      new MutationObserver(() => headlines.push(headline.textContent)).observe(headline, { childList: true });
    }""")
    button(page, "Identify me").dblclick(delay=300)
    page.wait_for_function("() => headlines.includes('Grace')")
    act(page, EMPTY_ROOM)
    expect(page.locator(".box")).to_have_count(0)
    assert page.evaluate("headlines") == ["Checking…", "Grace", "Ready"]
    assert logged(admin) == [("Grace", "match")]

    act(page, grace)
    expect(page.locator(".box")).to_be_visible()
    button(page, "Identify me").click()
    page.wait_for_function("() => headlines.lastIndexOf('Grace') > 2")
    page.clock.fast_forward(5100)
    assert heading(result, "Ready").is_visible(), "someone else may have taken the very same place"


def test_a_photo_names_the_right_face_and_makes_way_for_the_next(
    page, server, sign_in, result, grace, eileen
):
    name = "Eileen Marie Collins of Elmira"
    server.gallery.enroll(name, eileen)
    group = Image.new("RGB", (800, 420))
    group.paste(Image.open(grace))
    group.paste(Image.open(eileen), (520, 240))
    sign_in()
    choose(page, "Try a photo", ("group.jpg", saved(group, "JPEG")))
    expect(page.locator(".box")).to_have_text(["", name])
    expect(heading(result, "Not recognised")).to_be_visible()
    expect(result).to_contain_text(f"Also in view: {name}")
    expect(result).not_to_contain_text("time in")
    expect(result.locator("canvas")).to_have_count(2)
    label, picture = (page.locator(each).bounding_box() for each in (".accepted bdi", ".picture"))
    for start, size in (("x", "width"), ("y", "height")):
        assert picture[start] <= label[start] <= picture[start] + picture[size] - label[size] + 1

    with held(page, "**/v1/identify*") as wait:
        choose(page, "Try a photo", ("next.jpg", grace.read_bytes()))
        wait()
        expect(heading(result, "Checking…")).to_be_visible()
        expect(result).not_to_contain_text(name)
        page.clock.fast_forward("01:00")
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def test_every_format_gets_a_preview_with_its_box_on_the_face(page, server, sign_in, result, grace):
    server.gallery.enroll("Grace", grace)
    upright, exif = Image.open(grace), Image.Exif()
    exif[0x0112] = 6
    sideways = upright.rotate(90, expand=True)
    files = {f"turned.{kind}": saved(sideways, kind, exif=exif) for kind in ("jpeg", "webp", "png")}
    files |= {"scan.tiff": saved(upright, "TIFF"), "phone.heic": saved(upright, "HEIC")}
    expected = server.gallery.detect(grace)[0].face.box.centre
    sign_in()
    for name, data in files.items():
        choose(page, "Try a photo", (name, data))
        expect(page.locator(".prompt")).to_have_text(name)
        box, photo = page.locator(".box").bounding_box(), page.get_by_label("chosen photo").bounding_box()
        scale = upright.width / photo["width"]
        sides = ("x", "width"), ("y", "height")
        centre = [(box[start] + box[size] / 2 - photo[start]) * scale for start, size in sides]
        assert centre == pytest.approx(expected, abs=8), name

    choose(page, "Try a photo", ("broken.jpg", b"text"))
    expect(page.get_by_role("alert")).to_contain_text("broken.jpg")
    expect(result).not_to_contain_text("Grace")


def test_a_print_is_called_one_and_gets_no_odds(page, server, sign_in, result, faces, monkeypatch, tmp_path):
    use_spoofing_weights(monkeypatch, faces, tmp_path)
    live, printed = (sorted((faces / "nuaa" / kind / "0001").iterdir()) for kind in ("live", "print"))
    server.gallery.enroll("One", [live[0], printed[0]], force=True)
    sign_in()
    choose(page, "Try a photo", ("live.jpg", live[0].read_bytes()))
    expect(result).to_contain_text("Checked: not a photo or a screen")
    choose(page, "Try a photo", ("print.jpg", printed[0].read_bytes()))
    expect(result.locator(".badge")).to_have_text("Not live")
    expect(result.locator(".meter")).to_be_hidden()
    expect(page.locator(".box.accepted")).to_have_count(0)


def test_the_browsers_own_camera_works_and_says_what_to_do_when_blocked(new_page, sign_in, film, grace):
    film(grace)
    page = new_page(actor=False, alone=True)
    sign_in(page=page)
    button(page, "Start camera").click()
    expect(heading(page, "Not recognised")).to_be_visible()
    button(page, "Stop camera").click()
    page.context.clear_permissions()
    button(page, "Start camera").click()
    expect(page.get_by_role("alert")).to_contain_text("The camera is blocked")


def test_the_words_never_overstate_a_score_and_know_every_outcome(page, server):
    page.goto(server.url)
    words = """async (scores) => {
      const { oddsInWords, scoreInFigures } = await import("/static/shared/words.js");
      return scores.map((score) => [scoreInFigures(score), oddsInWords(score)]);
    }"""
    rare = "A stranger would match this well less than 1 time in"
    assert page.evaluate(words, [0.3, 3.99, 5.2, 300]) == [
        ["0.3", "Strangers often match this well."],
        ["3.9", f"{rare} 1,000."],
        ["5.2", f"{rare} 100,000."],
        ["300.0", f"{rare} 1,000,000."],
    ]
    known = page.evaluate("async () => Object.keys((await import('/static/shared/words.js')).OUTCOMES)")
    assert set(known) == {*Outcome, *Refusal}
