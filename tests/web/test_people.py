from playwright.sync_api import expect

from sidelight import Gallery

AWKWARD = '<img src=x onerror="throw 1"> O\'Néil & 100%/#?+'


def test_search_rename_export_and_erase(page, server, sign_in, grace, eileen, tmp_path):
    server.gallery.enroll("Grace", grace, consent="<i>signed</i>")
    server.gallery.enroll("Eileen", eileen)
    sign_in("People")
    expect(page.get_by_text("2 people enrolled")).to_be_visible()
    expect(page.locator(".crop").first).not_to_have_js_property("naturalWidth", 0)
    page.get_by_label("Search by name").fill("gra")
    expect(page.get_by_text("1 person found")).to_be_visible()

    page.get_by_role("button", name="Grace").click()
    dialog = page.get_by_role("dialog").first
    expect(dialog).to_contain_text("Consent: <i>signed</i>")
    expect(dialog).to_contain_text("Front: covered")
    for name, shown_in in (("Eileen", dialog.get_by_role("alert")), (AWKWARD, dialog.get_by_role("heading"))):
        page.get_by_label("New name").fill(name)
        page.keyboard.press("Enter")
        expect(shown_in).to_contain_text(name)

    with page.expect_download() as download:
        dialog.get_by_role("button", name="Export").click()
    with Gallery(tmp_path / "copy.db") as copy:
        copy.import_(download.value.path())
        assert copy.people() == [AWKWARD]

    dialog.get_by_role("button", name="Erase").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(1)
    assert AWKWARD in server.gallery.people(), "Enter alone must cancel"
    dialog.get_by_role("button", name="Erase").click()
    page.get_by_role("dialog", name=f"Erase {AWKWARD}?").get_by_role("button", name="Erase").click()
    expect(page.get_by_text("Nobody found")).to_be_visible()
    assert server.gallery.people() == ["Eileen"]


def test_the_log_filters_and_lifts_a_delay(page, server, sign_in, grace, eileen):
    server.gallery.enroll(AWKWARD, grace)
    door = server.http(server.key("client", "<b>door</b>"))

    def verify(photo):
        return door.post("/v1/verify", data={"person": AWKWARD}, files={"image": photo.read_bytes()})

    assert [verify(photo).status_code for photo in [grace, *[eileen] * 6]] == [200] * 6 + [429]
    sign_in("Attempts")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(7)
    page.get_by_role("button", name="Lift the delay").click()
    expect(page.get_by_role("button", name="Lift the delay")).to_be_hidden()
    assert verify(eileen).status_code == 200

    page.get_by_label("Outcome").select_option("match")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(AWKWARD)
    expect(rows).to_contain_text("<b>door</b>")


def test_every_view_fits_a_small_phone(page, server, sign_in, grace):
    server.gallery.enroll("W" * 200, grace)
    server.http(server.key("client", "door")).post("/v1/identify", files={"image": grace.read_bytes()})
    page.set_viewport_size({"width": 320, "height": 600})
    sign_in(label="a long label for the key of the front office")
    loaded = {"Enroll": ".coverage", "People": ".crop", "Attempts": "tbody tr", "Try it": ".verdict"}
    for view, content in loaded.items():
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator(content)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, view
