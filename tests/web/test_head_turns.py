import re

import pytest
from playwright.sync_api import expect

from tests.web.support import EMPTY_ROOM, act, button, heading, logged

ASKED = ("down", "left", "up", "right")


@pytest.fixture
def key(server, sign_in, head_turn, monkeypatch):
    monkeypatch.setattr("sidelight.liveness.random_turns", lambda: ASKED)
    server.gallery.enroll("Eleven", head_turn(person=11, series=1))
    return sign_in(role="client", liveness="challenge")


@pytest.fixture
def result(page, key):
    return page.get_by_label("Result")


def check(page, *photos, manner="obedient"):
    """Gives the server's answer, which the page shows only for a while."""
    act(page, *photos, manner=manner)
    with page.expect_response("**/v1/identify*") as answer:
        button(page, "Head-turn check").click()
    return answer.value.json()["decisions"][0]


def test_only_following_the_prompts_passes(page, result, head_turn, admin):
    sitting = head_turn(person=11, series=2)
    expect(button(page, "Try a photo")).to_be_hidden()
    check(page, *sitting)
    expect(result).to_contain_text(re.compile("Eleven.*Passed the head-turn check", re.DOTALL))
    prompts = [re.fullmatch(r"(\d) of 4: .* (\w+)", each).groups() for each in page.evaluate("obeyed")]
    assert prompts == list(zip("1234", ASKED, strict=True))

    for manner in ("wrong first", "loop"):
        check(page, *sitting, manner=manner)
        expect(result.locator(".badge")).to_have_text("Not live")
    assert [outcome for _, outcome in logged(admin)] == ["match", "not_live", "not_live"]


def test_an_abandoned_check_is_charged_to_nobody(page, result, head_turn, admin):
    front, other = head_turn(person=11, series=2)[0], head_turn(person=12, series=1)
    act(page, front)
    button(page, "Head-turn check").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"\d+ s"))
    expect(page.locator(".prompt-hint")).to_contain_text("Tilt further")
    act(page, EMPTY_ROOM)
    expect(page.get_by_role("alert")).to_contain_text("The face left the picture")
    assert logged(admin) == []

    act(page, front)
    button(page, "Head-turn check").click()
    expect(page.locator(".prompt")).to_contain_text("1 of 4")
    act(page, *other)
    expect(result.locator(".badge")).to_have_text("Not live")
    assert logged(admin) == [(None, "not_live")]
    assert admin.get("/v1/lockouts", params={"all": True}).json()["lockouts"] == []


def test_a_locked_out_member_who_passes_is_told_to_wait(page, server, key, result, head_turn, clock):
    sitting = head_turn(person=11, series=2)
    client, motionless = server.http(key), [("image", sitting[0].read_bytes())] * 5
    for _ in range(5):
        challenge = client.post("/v1/challenges").json()["id"]
        client.post("/v1/identify", data={"challenge": challenge}, files=motionless)
    assert check(page, *sitting)["outcome"] == "locked_out"
    expect(heading(result, "Please wait")).to_be_visible()
    expect(result).to_contain_text(re.compile(r"Wait \d+ seconds"))


def test_thinning_keeps_the_ends_and_the_furthest_point_of_every_movement(page, server):
    yaws = [0, *[1] * 40, 10, 20, -25, 15, 30, *[29] * 40, 0, -22, -21]
    page.goto(server.url)
    thin = """async (yaws) => {
      const { thinned } = await import("/static/capture/challenge.js");
      return thinned(yaws.map((yaw) => ({ face: { yaw, pitch: 0 } })), 6).map(({ face }) => face.yaw);
    }"""
    assert page.evaluate(thin, yaws) == [0, 20, -25, 30, -22, -21]
