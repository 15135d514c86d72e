import pytest
from playwright.sync_api import expect

from tests.web.support import act, add_door, button, drop, in_sight

LONG = "W" * 60
VIEWS = {
    "enroll": ".coverage",
    "people": ".crop",
    "groups": ".cards li",
    "invitations": ".cards li",
    "doors": ".cards li",
    "cameras": ".empty",
    "attempts": "tbody tr",
    "days": "tbody tr",
    "changes": "tbody tr",
    "settings": ".cards",
    "keys": ".cards li",
    "connections": ".cards li",
    "try": ".verdict",
}


def test_every_view_fits_a_small_phone(new_page, server, sign_in, admin, grace):
    server.gallery.enroll(LONG * 3, grace)
    add_door(admin, LONG * 3, name=LONG, liveness="off")
    admin.post("/v1/invitations", json={"person": LONG})
    server.http(server.key(label=LONG, door=LONG)).post("/v1/identify", files={"image": grace.read_bytes()})
    page = new_page(size=(320, 600))
    sign_in(page=page, label="a long label for the key of the front office")
    assert all(map(in_sight, page.get_by_role("navigation").get_by_role("link").all()))
    for view, content in VIEWS.items():
        page.evaluate(
            "(view) => new Promise((done) => ((location.hash = view), (onhashchange = done)))", view
        )
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, view


@pytest.mark.parametrize("size", [(360, 640), (667, 320)], ids=["upright", "on its side"])
def test_the_preview_save_and_reasons_are_in_sight(new_page, server, sign_in, grace, eileen, size):
    server.gallery.enroll("Grace", grace)
    page = new_page(size=size)
    sign_in("Enroll", page=page)
    act(page, eileen)
    page.get_by_label("Name").fill("Grace")
    page.get_by_role("checkbox").check()
    button(page, "Start camera").click()
    save = button(page, "Save 1 photo")
    expect(save).to_be_enabled()
    assert all(map(in_sight, (save, page.locator(".picture"), page.locator(".prompt"))))
    if size[0] > size[1]:
        page.mouse.wheel(0, 150)
        assert in_sight(page.locator(".prompt"))

    save.click()
    expect(button(page, "save anyway")).to_be_visible()
    assert all(map(in_sight, (save, page.get_by_text("Not saved"), button(page, "save anyway"))))
    expect(button(page, "save anyway")).to_be_enabled()  # the form takes no photo until the save has ended
    drop(page, grace)
    expect(button(page, "Save 2 photos")).to_be_enabled()
    expect(page.get_by_text("Not saved")).to_be_visible()
