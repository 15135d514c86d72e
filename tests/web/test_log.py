import csv
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.web.support import add_door, button, open_view

AWKWARD = "<b>O'Néil</b> & 100%"


def verify(client, person, photo):
    return client.post("/v1/verify", data={"person": person}, files={"image": photo.read_bytes()})


def test_filters_download_summary_and_changes(page, server, sign_in, admin, grace, eileen):
    server.gallery.enroll(AWKWARD, grace)
    server.gallery.enroll("Eileen", eileen)
    add_door(admin, AWKWARD, liveness="off")
    door, desk = server.http(server.key(label="<i>relay</i>", door="front")), server.http(server.key())
    verify(door, AWKWARD, grace)
    verify(door, "Eileen", eileen)
    verify(desk, "Eileen", eileen)
    sign_in("Attempts")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(3)

    expect(page.get_by_label("Door").get_by_role("option")).to_have_count(2)
    expect(page.get_by_label("Door")).to_have_value("")
    page.get_by_label("Door").select_option("front")
    expect(rows).to_contain_text(["Not allowed here", AWKWARD])
    expect(rows.first).to_contain_text("<i>relay</i>")
    page.get_by_label("Outcome").select_option("Refused, for any cause")
    expect(rows).to_contain_text(["Eileen"])
    page.get_by_label("Outcome").select_option("")
    page.get_by_label("Person").fill("neil")
    page.get_by_label("Time zone").select_option("Asia/Kathmandu")
    at = datetime.fromisoformat(admin.get("/v1/attempts").json()["attempts"][-1]["at"])
    local = at.astimezone(ZoneInfo("Asia/Kathmandu"))
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(f"{local:%M:%S}")
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    _, row = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert AWKWARD in row
    assert f"{local:%H:%M:%S}" in " ".join(row)
    page.get_by_label("From", exact=True).fill(f"{datetime.now(UTC).year + 2}-01-01")
    expect(page.get_by_text("No attempts to show")).to_be_visible()

    open_view(page, "Daily summary")
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text=AWKWARD)).to_contain_text("0 h 0 min")
    open_view(page, "Changes")
    expect(rows.filter(has_text="front").filter(has_text="setup")).to_have_count(1)


def test_a_double_click_lifts_one_delay_and_a_count_can_be_cleared_without_one(
    page, server, sign_in, admin, grace, eileen, clock
):
    door = server.http(server.key(label="door"))
    server.gallery.enroll("Grace", grace)
    server.gallery.enroll("Eileen", eileen)
    for _ in range(5):
        verify(door, "Grace", eileen)
        verify(door, "Eileen", grace)
    verify(server.http(server.key(label="desk")), "Grace", eileen)
    sign_in("Attempts")
    expect(page.get_by_text("5 attempts as Grace failed at door")).to_be_visible()
    button(page, "Lift the delay").first.dblclick(delay=300)
    expect(button(page, "Lift the delay")).to_have_count(1)

    expect(page.get_by_text("1 attempt as Grace failed at desk")).to_be_visible()
    button(page, "Clear the count").click()
    expect(page.get_by_text("are forgotten")).to_have_count(2)
    assert len(admin.get("/v1/lockouts", params={"all": True}).json()["lockouts"]) == 1
