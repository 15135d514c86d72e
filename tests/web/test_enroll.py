import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.pictures import saved
from tests.web.support import act, button, choose, dialog, drop, heading, held, open_view


@pytest.fixture
def reasons(page):
    return page.get_by_role("alert")


def begin(page, name, *photos):
    page.get_by_label("Name").fill(name)
    page.get_by_role("checkbox").check()
    choose(page, "Choose photos", *((photo.name, photo.read_bytes()) for photo in photos))


def test_guided_enrollment_by_keyboard(page, server, sign_in, head_turn):
    sitting = head_turn(person=11, series=1)
    sign_in("Enroll")
    act(page, sitting[0])
    page.keyboard.press("Tab")
    page.keyboard.type("Eleven")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox")).to_be_focused()
    page.keyboard.press("Space")
    page.get_by_label("Name").press("Enter")
    expect(button(page, "Start camera")).to_be_focused()
    assert page.evaluate("streams.length") == 0, "only its button starts the camera"

    page.keyboard.press("Enter")
    expect(page.locator(".prompt-hint")).to_contain_text("Turn further")
    act(page, *sitting)
    expect(page.locator(".prompt")).to_contain_text(re.compile("Every(thing| angle) is covered"))
    button(page, "Save").press("Enter")
    expect(page.get_by_text("photos of Eleven")).to_be_visible()
    angles = {"front", "turned left", "turned right", "looking up", "looking down"}
    assert angles <= set(server.gallery.person("Eleven").coverage.covered)
    assert all("agree" in photo.consent for photo in server.gallery.photos("Eleven"))
    assert page.evaluate("streams.map((stream) => stream.active)") == [False]
    page.keyboard.press("Enter")
    expect(heading(page, "Try it")).to_be_focused()


def test_photos_need_consent_and_the_reasons_for_unusable_ones_stay(page, server, sign_in, reasons, grace):
    portrait = Image.open(grace)
    sign_in("Enroll")
    page.get_by_label("Name").fill("Grace")
    drop(page, grace)
    expect(page.get_by_role("checkbox")).to_be_focused()

    page.get_by_role("checkbox").check()
    drop(page, grace)
    expect(button(page, "Remove photo")).to_be_visible()
    page.get_by_role("checkbox").uncheck()
    expect(button(page, "Remove photo")).to_have_count(0)

    page.get_by_role("checkbox").check()
    files = {
        "<b>notes.jpg": b"text",
        "wall.jpg": saved(Image.new("RGB", (99, 99)), "JPEG"),
        "tiny.png": saved(portrait.resize((51, 60)), "PNG"),
        "scan.tiff": saved(portrait, "TIFF"),
    }
    choose(page, "Choose photos", *files.items())
    expect(button(page, "Remove photo").locator("canvas")).to_be_visible()
    page.get_by_label("Name").fill("Grace Hopper")
    expect(reasons).to_contain_text(
        re.compile(r"<b>notes.jpg.*wall.jpg: No face.*tiny.png: .*pixels", re.DOTALL)
    )

    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved 1 photo of Grace Hopper.")).to_be_visible()
    assert page.evaluate("streams.length") == 0
    assert server.gallery.verify("Grace Hopper", grace)
    expect(page.get_by_role("checkbox")).not_to_be_checked()


def test_save_anyway_holds_only_for_the_name_and_the_photos_that_were_checked(
    page, server, sign_in, reasons, grace, head_turn
):
    eleven, twelve = head_turn(person=11, series=1), head_turn(person=12, series=1)
    server.gallery.enroll("Eleven", eleven[0])
    server.gallery.enroll("Grace", grace)
    sign_in("Enroll")
    page.get_by_label("Name").fill("Eleven")
    expect(page.get_by_text("Already has 1 photo")).to_be_visible()
    expect(page.get_by_label("Coverage")).to_contain_text("Front: covered")

    begin(page, "Eleven", eleven[1], twelve[0])
    save = button(page, "Save 2 photos")
    expect(save).to_be_enabled()
    place = save.bounding_box()["y"]
    save.click()
    expect(page.get_by_text("Saved 1 photo of Eleven.")).to_be_visible()
    expect(reasons).to_contain_text(f"Not saved: {twelve[0].name}. This does not look like Eleven.")
    expect(button(page, "Save 1 photo")).to_be_enabled()
    assert button(page, "Save 1 photo").bounding_box()["y"] == place

    page.get_by_label("Name").fill("Grace")
    expect(button(page, "save anyway")).to_have_count(0)
    expect(reasons).to_contain_text("does not look like Eleven")
    button(page, "Save 1 photo").click()
    expect(reasons).to_contain_text("does not look like Grace")
    assert server.gallery.count_photos() == 3

    expect(button(page, "Save 1 photo")).to_be_enabled()  # the form takes no photo until the save has ended
    drop(page, head_turn(person=13, series=1)[0])
    expect(button(page, "Save 2 photos")).to_be_enabled()
    button(page, "save anyway").click()
    expect(page.get_by_text("Saved 1 photo of Grace.")).to_be_visible()
    expect(button(page, "Save 1 photo")).to_be_enabled()
    assert server.gallery.count_photos() == 4


def test_two_people_under_a_new_name_are_refused_and_a_known_face_is_offered_a_merge(
    page, server, sign_in, reasons, head_turn
):
    server.gallery.enroll("Eleven", head_turn(person=11, series=1)[0])
    sign_in("Enroll")
    begin(page, "Newcomer", head_turn(person=12, series=1)[0], head_turn(person=13, series=1)[0])
    button(page, "Save 2 photos").click()
    expect(reasons).to_contain_text(re.compile(r"one person is in .*person12.*another in .*person13"))
    expect(reasons).not_to_contain_text("force")
    expect(button(page, "Save 2 photos")).to_be_enabled()
    page.get_by_role("checkbox").uncheck()

    begin(page, "Newcomer", head_turn(person=11, series=2)[0])
    button(page, "Save 1 photo").click()
    expect(reasons).to_contain_text("already enrolled as Eleven")
    button(page, "merge with Eleven").click()
    expect(page.get_by_text("Saved 1 photo of Eleven.")).to_be_visible()
    assert server.gallery.people() == ["Eleven"]


def test_waiting_photos_are_not_dropped_unasked_and_nothing_changes_during_a_save(
    page, server, sign_in, grace, eileen
):
    sign_in("Enroll")
    begin(page, "Grace", grace)
    expect(button(page, "Save 1 photo")).to_be_enabled()
    page.get_by_role("link", name="People").click()
    button(dialog(page), "Stay").click()
    page.wait_for_url("**/#enroll")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    with held(page, "**/v1/photos*") as wait:
        button(page, "Save 1 photo").dblclick()
        wait()
        for control in (
            page.get_by_label("Name"),
            page.get_by_role("checkbox"),
            button(page, "Remove photo"),
        ):
            expect(control).to_be_disabled()
        drop(page, eileen)
    expect(page.get_by_text("Saved 1 photo of Grace.")).to_be_visible()
    assert server.gallery.count_photos() == 1
    open_view(page, "People")
