import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from sidelight import Gallery
from sidelight.store.schema import templates
from tests.web.support import button, dialog, heading, held

AWKWARD = '<img src=x onerror="throw 1"> O\'Néil & 100%/#?+'


def test_rename_export_and_erase(page, server, sign_in, grace, eileen, tmp_path):
    server.gallery.enroll("Grace", grace, consent="<i>signed</i>")
    server.gallery.enroll("Eileen", eileen)
    sign_in("People")
    expect(page.get_by_text("2 people enrolled")).to_be_visible()
    expect(page.locator(".crop").first).not_to_have_js_property("naturalWidth", 0)

    button(page, "Grace").dblclick(delay=200)
    person = page.get_by_role("dialog")
    expect(person).to_contain_text("Consent: <i>signed</i>")
    expect(person).to_contain_text("Front: covered")
    page.get_by_label("New name").fill(" ")
    button(person, "Rename").click()
    expect(person.get_by_role("alert")).to_be_visible()
    expect(person.get_by_role("alert")).not_to_contain_text(re.compile("body.name|Value error"))
    page.get_by_label("New name").fill(AWKWARD)
    button(person, "Rename").dblclick()
    expect(heading(person, AWKWARD)).to_be_visible()

    with page.expect_download() as download:
        button(person, "Export").click()
    expect(person.get_by_role("alert")).to_be_hidden()
    assert "Néil" in download.value.suggested_filename
    with Gallery(tmp_path / "copy.db") as copy:
        copy.import_(download.value.path())
        assert copy.people() == [AWKWARD]

    button(person, "Erase").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(1)
    assert AWKWARD in server.gallery.people(), "Enter alone must cancel"
    button(person, "Erase").click()
    confirm = button(page.get_by_role("dialog", name=f"Erase {AWKWARD}?"), "Erase")
    with closing(sqlite3.connect(tmp_path / "gallery.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM people").fetchall()
        with held(page, "**/v1/person?*") as wait:
            confirm.click()
            wait()
            expect(confirm).to_have_attribute("aria-busy", "true")
        expect(page.get_by_text("1 person enrolled")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert server.gallery.people() == ["Eileen"]


def test_search_and_order_ignore_accents_and_the_list_keeps_its_place(page, server, sign_in):
    names = ["Ángel", "Müller", "O\N{RIGHT SINGLE QUOTATION MARK}Brien", "Søren", "Zoë"]
    for name in [*names, *(f"Person {number:02}" for number in range(50))]:
        server.gallery.add_person(name)
    sign_in("People")
    listed = page.locator(".people button")
    expect(listed.first).to_have_text("Ángel")
    button(page, "Show more").click()
    button(page, "Søren").click()
    button(dialog(page), "Suspend").click()
    expect(button(dialog(page), "End suspension")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("listitem").filter(has_text="Søren")).to_contain_text("Suspended")
    expect(listed).to_have_count(55)
    expect(button(page, "Søren")).to_be_focused()
    expect(button(page, "Søren")).to_be_in_viewport()

    for typed, name in zip(("angel", "muller", "o'brien", "soren", "zoe"), names, strict=True):
        page.get_by_label("Search by name").fill(typed)
        expect(listed).to_have_text([name])


def test_rights_merging_and_deleting_the_photo_that_is_shown(page, server, sign_in, admin, head_turn):
    front, left, *_ = head_turn(person=11, series=1)
    server.gallery.enroll("Eleven", front)
    server.gallery.enroll("Elf", left, force=True)
    admin.post("/v1/groups", json={"name": "staff"})
    sign_in("People")
    button(page, "Elf").click()
    button(dialog(page), "Merge").click()
    page.get_by_label("also enrolled as").fill("Eleven")
    page.keyboard.press("Enter")
    button(page.get_by_role("dialog", name="Merge Elf into Eleven?"), "Merge").click()
    person = page.get_by_role("dialog", name="Eleven", exact=True)
    expect(person.locator(".crop")).to_have_count(2)
    assert server.gallery.people() == ["Eleven"]

    button(person.get_by_role("listitem").filter(has_text="° left"), "Delete").click()
    expect(dialog(page)).to_contain_text("° left")
    expect(dialog(page).get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    button(dialog(page), "Delete").click()
    expect(person.locator(".crop")).to_have_count(1)
    assert "turned right" not in server.gallery.person("Eleven").coverage.covered

    button(person, "Change access").click()
    page.get_by_label("staff").check()
    page.get_by_label("Last day").fill("2031-03-01")
    button(dialog(page), "Save").click()
    expect(person).to_contain_text("Last day Mar 1, 2031")
    stored = admin.get("/v1/person", params={"name": "Eleven"}).json()
    assert (stored["groups"], stored["last_day"]) == (["staff"], "2031-03-01")


def test_what_waits_for_an_admin_leads_to_photos_that_no_longer_count(
    page, server, sign_in, grace, eileen, monkeypatch
):
    monkeypatch.setattr(Gallery, "engine_advice", "This gallery runs dlib.")
    server.gallery.enroll("Grace", grace)
    with server.gallery.database.writing() as connection:
        connection.execute(templates.update().values(flaw="the face is blurred"))
    server.gallery.enroll("Eileen", eileen)
    sign_in()
    expect(page.get_by_text("This gallery runs dlib.")).to_be_visible()
    page.get_by_role("link", name="1 person needs").click()
    expect(page.locator(".people button")).to_have_text(["Grace"])
    button(page, "Grace").click()
    expect(dialog(page)).to_contain_text("Kept, but does not count. The face is blurred.")
