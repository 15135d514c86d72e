from playwright.sync_api import expect

from tests.web.support import button, choose, dialog, heading


def send(guest, link, photo):
    guest.goto(link)
    guest.get_by_role("checkbox").check()
    choose(guest, "Choose photos", (photo.name, photo.read_bytes()))
    button(guest, "Send 1 photo").dblclick()
    expect(heading(guest, "Thank you")).to_be_visible()


def test_an_invited_person_counts_only_once_approved(page, new_page, server, sign_in, admin, grace):
    admin.post("/v1/groups", json={"name": "staff"})
    admin.put("/v1/settings", json={"consent_statement": "I agree to <b>this</b>."})
    sign_in("People", "Invitations")
    button(page, "Invite someone").click()
    page.get_by_label("Name", exact=True).fill("Grace")
    page.get_by_label("staff").check()
    button(dialog(page), "Make the link").click()
    link = page.get_by_label("Link", exact=True).input_value()
    button(dialog(page), "Done").click()

    phone = new_page(size=(360, 640))
    phone.goto(link)
    expect(phone.get_by_label("I agree to <b>this</b>.")).to_be_visible()
    button(phone, "Start camera").click()
    assert phone.evaluate("streams.length") == 0, "the camera started without consent"
    send(phone, link, grace)
    phone.reload()
    expect(heading(phone, "This link no longer works")).to_be_visible()
    assert server.gallery.people() == []

    button(page, "Refresh").click()
    expect(page.get_by_alt_text("A photo that was sent")).not_to_have_js_property("naturalWidth", 0)
    button(page, "Approve").click()
    expect(heading(page, "Grace is enrolled")).to_be_visible()
    assert admin.get("/v1/groups").json()["groups"][0]["members"] == ["Grace"]
    assert "I agree to <b>this</b>." in server.gallery.photos("Grace")[0].consent


def test_only_the_admin_learns_that_the_face_is_enrolled_already(page, server, sign_in, admin, head_turn):
    server.gallery.enroll("Eleven", head_turn(person=11, series=1)[0])
    link = admin.post("/v1/invitations", json={"person": "Elf"}).json()["url"]
    send(page, link, head_turn(person=11, series=2)[0])
    assert "Eleven" not in page.content()

    sign_in()
    page.get_by_role("link", name="1 invitation waits").click()
    button(page, "Approve").click()
    button(dialog(page), "merge with Eleven").click()
    expect(heading(page, "Eleven is enrolled")).to_be_visible()
    assert (server.gallery.people(), server.gallery.count_photos()) == (["Eleven"], 2)
