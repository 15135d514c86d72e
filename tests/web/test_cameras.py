"""Cameras and connections, with a real MJPEG camera, broker and receiver on loopback."""

from playwright.sync_api import expect

from tests.cameras.servers import LOGIN, SECRET_PART, free_port, mjpeg_camera, mqtt_broker, web_server
from tests.web.support import EMPTY_ROOM, button, camera_frame, dialog, failing, finish


def test_a_camera_shows_its_state_picture_and_faces(page, server, sign_in, head_turn):
    server.gallery.enroll("Eleven", head_turn(person=11, series=1)[0])
    sign_in("Cameras")
    with mjpeg_camera(camera_frame(EMPTY_ROOM)) as camera:
        button(page, "Add a camera").click()
        page.get_by_label("Name", exact=True).fill("porch")
        page.get_by_label("Address").fill(camera.url)
        finish(page, "Save")
        button(page, "Edit").click()
        assert SECRET_PART not in page.content() + page.get_by_label("Address").input_value()
        page.get_by_label("Keep each visitor's face").check()
        finish(page, "Save")
        card, picture = page.get_by_role("listitem"), page.get_by_alt_text("Live picture")
        expect(card).to_contain_text("Watching")
        expect(picture).to_be_visible()

        camera.jpeg = camera_frame(head_turn(person=11, series=2)[0])
        expect(card.get_by_role("status")).to_contain_text("Eleven Match")
        camera.jpeg = camera_frame(EMPTY_ROOM)
        with failing(page, "**/v1/cameras**"):
            expect(card).to_contain_text("State unknown")
            expect(picture).to_be_hidden()

        button(page, "Recent faces").click()
        button(page, "Add to a person").first.click()
        expect(page.get_by_label("Whose face")).to_have_value("Eleven")
        button(dialog(page), "Add", exact=True).click()
        expect(page.get_by_text("Added to Eleven.")).to_be_visible()
        assert server.gallery.count_photos() == 2
        finish(page, "Close")
        button(page, "Remove").click()
        finish(page, "Remove")
        expect(page.get_by_text("There are no cameras yet")).to_be_visible()


def test_a_broker_and_a_webhook(page, sign_in, admin, tmp_path):
    port = free_port()
    sign_in("Settings", "Connections")
    with mqtt_broker(tmp_path, port), web_server(lambda request: request.reply(204)) as receiver:
        button(page, "Connect a broker").click()
        page.get_by_label("Address").fill(f"mqtt://{LOGIN}127.0.0.1:{port}")
        finish(page, "Save")
        expect(page.get_by_text("Connected")).to_be_visible()
        assert SECRET_PART not in page.content()

        button(page, "Add a webhook").click()
        page.get_by_label("Address").fill(f"http://{receiver}/hook")
        button(dialog(page), "Save").click()
        assert page.get_by_label("Secret", exact=True).input_value().startswith("whsec_")
        finish(page, "Done")
        for action in ("Remove", "Turn off"):
            button(page, action).click()
            finish(page, action)
            expect(button(page, action)).to_have_count(0)
    assert admin.get("/v1/webhooks").json()["webhooks"] == []
    assert admin.get("/v1/mqtt").json()["state"] == "off"
