"""Setting an office up on the page alone."""

from playwright.sync_api import expect

from tests.web.support import add_door, button, dialog, finish, heading, open_view


def test_a_group_a_door_with_hours_and_its_key(page, server, sign_in, admin, grace):
    server.gallery.enroll("Grace", grace)
    sign_in("People", "Groups")
    button(page, "New group").click()
    page.get_by_label("Name", exact=True).fill("<b>staff")
    page.get_by_label("Grace").check()
    finish(page, "Save")
    expect(page.get_by_text("1 member")).to_be_visible()

    open_view(page, "Doors")
    button(page, "Add a door").click()
    page.get_by_label("Name", exact=True).fill("front")
    for _ in range(2):
        button(page, "Allow a group").click()
        page.get_by_label("At any time").last.uncheck()
    page.get_by_label("Wed").first.uncheck()
    page.get_by_label("From").last.fill("22:00")
    page.get_by_label("Until").last.fill("00:00")
    page.get_by_label("Time zone").select_option("Europe/Berlin")
    finish(page, "Save")
    expect(page.get_by_role("listitem")).to_contain_text("<b>staff: Mon")
    [door] = admin.get("/v1/doors").json()["doors"]
    assert door["allow"] == [
        {"group": "<b>staff", "hours": "mon-tue,thu-fri 08:00-18:00; mon-fri 22:00-24:00"}
    ]
    assert (door["time_zone"], door["liveness"]) == ("Europe/Berlin", "required")

    open_view(page, "Settings", "Keys")
    button(page, "New key").click()
    expect(page.get_by_label("It may").get_by_role("option")).to_have_count(2)
    page.get_by_label("Label").fill("turnstile")
    page.get_by_label("Door", exact=True).select_option("front")
    button(dialog(page), "Make the key").click()
    turnstile = server.http(page.get_by_label("Key", exact=True).input_value())
    assert turnstile.get("/v1/session").json()["key"]["door"] == "front"
    finish(page, "Done")
    button(page, "Revoke").click()
    finish(page, "Revoke")
    assert turnstile.get("/v1/session").status_code == 401


def test_editing_keeps_what_was_not_touched_and_an_address_needs_a_fresh_sign_in(
    page, server, sign_in, admin, monkeypatch
):
    admin.post("/v1/groups", json={"name": "night"})
    allow = [{"group": "night", "hours": "weekends"}, {"group": "staff", "hours": "fri-mon 22:00-06:00"}]
    add_door(admin, allow=allow, fpir=3e-4, unlock_url="http://user:secret@127.0.0.1:9/open")
    [before] = admin.get("/v1/doors").json()["doors"]
    sign_in("Doors")
    monkeypatch.setattr("sidelight.service.gate.FRESH_SECONDS", -1)
    expect(heading(page, "front")).to_be_visible()
    assert "secret" not in page.content()
    button(page, "Edit").click()
    page.get_by_label("Name", exact=True).fill("side")
    finish(page, "Save")
    [after] = admin.get("/v1/doors").json()["doors"]
    allow[1]["hours"] = "mon,fri-sun 22:00-06:00"
    assert after == before | {"name": "side", "allow": allow}

    expect(heading(page, "side")).to_be_visible()
    button(page, "Edit").click()
    page.get_by_label("Address that unlocks it").fill("http://127.0.0.1:10/open")
    button(dialog(page), "Save").click()
    page.get_by_label("Or paste a key").fill("wrong")
    page.keyboard.press("Enter")
    expect(dialog(page).get_by_role("alert")).to_be_visible()
    assert admin.get("/v1/doors").json()["doors"] == [after]
    monkeypatch.undo()
    page.get_by_label("Or paste a key").fill(server.key("admin", "again"))
    finish(page, "Sign in")
    expect(page.get_by_role("listitem")).to_contain_text("127.0.0.1:10")


def test_a_retention_period_first_says_what_it_would_erase(page, server, sign_in, admin, grace):
    server.gallery.enroll("Grace", grace)
    sign_in("Settings")
    expect(page.get_by_label("Recognition")).to_contain_text("sface")
    retention = page.get_by_role("region", name="Retention")
    page.get_by_label("Days to keep the log").fill("90")
    button(retention, "Save").click()
    expect(retention).to_contain_text("Saved.")

    page.get_by_label("Days to keep a face").fill("0.000001")
    button(retention, "Save").click()
    expect(dialog(page)).to_contain_text("1 person with 1 photo: Grace.")
    finish(page, "Cancel")
    settings = admin.get("/v1/settings").json()
    assert (settings["log_retention_days"], settings["face_retention_days"]) == (90, None)
    assert server.gallery.people() == ["Grace"]
    button(retention, "Save").click()
    finish(page, "Erase and save")
    assert server.gallery.people() == []
