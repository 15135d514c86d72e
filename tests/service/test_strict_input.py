"""What the native API refuses to ignore, and what its errors refuse to repeat."""

import base64
import io
import mimetypes
import re

import pytest
from PIL import Image

from sidelight.service import native
from tests.pictures import rgb, saved, stored_sideways
from tests.service.calls import RECOGNITION, enroll, images, problem, upload, verify

INVALID = (422, "invalid_request")


def test_no_admin_call_takes_an_unknown_parameter(site):
    for router in native.ROUTERS:
        for route in router.routes:
            if not route.path.startswith(("/v1/kiosk/", "/v1/invitation/")) and route.path not in (
                "/v1/kiosk",
                "/v1/invitation",
            ):
                answer = site.admin.request(
                    *route.methods, re.sub(r"\{.*?\}", "1", route.path) + "?colour=red"
                )
                assert problem(answer) == INVALID, route.path
                assert "colour" in answer.json()["detail"]


def test_a_misplaced_name_never_exports_everyone(site):
    for query in ("name=grace", "person=", "person=grace&person=ada", "Person=grace"):
        assert problem(site.admin.get(f"/v1/export?{query}")) == INVALID
    assert problem(site.admin.request("GET", "/v1/export", data={"person": "grace"})) == INVALID


def test_misplaced_consent_and_unknown_fields_store_nothing(site, photos):
    new = {"data": {"person": "eileen"}, "files": images(photos.stranger)}
    answers = [
        site.admin.post("/v1/photos?consent=form+12", **new),
        enroll(site.admin, "eileen", photos.stranger, concent="form 12"),
        enroll(site.admin, ["eileen", "ada"], photos.stranger),
        site.admin.post("/v1/photos", data=new["data"], files=[*new["files"], ("image2", photos.door)]),
        site.admin.patch("/v1/person?name=grace", json={"name": "ada", "marge": True}),
        site.admin.put("/v1/settings", json={"retention": 30}),
        site.admin.post("/v1/challenges", json={"turns": ["left"]}),
        site.admin.post("/v1/doors", json={"name": "front", "allow": [{"group": "staff", "hour": "mon"}]}),
    ]
    assert [problem(each) for each in answers] == [INVALID] * len(answers)
    assert site.gallery.people() == ["grace"]


def test_errors_do_not_repeat_a_photo_or_a_password(site, photos):
    encoded = base64.b64encode(photos.door).decode()
    for text, secret in (
        (f"data:image/jpeg;base64,{encoded}", encoded[:12]),
        ("rtsp://me:hunter2@cam/1", "hunter2"),
    ):
        short = text[:2000]
        answers = [
            site.admin.post("/v1/verify", data={"person": "grace", "image": text}),
            site.admin.post("/v1/detect", files={"image": (short, text.encode())}),
            verify(site.admin, photos.door, person=text),
            verify(site.admin, photos.door, face=text),
            verify(site.admin, photos.door, **{short: "1"}),
            site.admin.get("/v1/people", params={short: "1"}),
            site.admin.get("/v1/people", params={"limit": short}),
            site.admin.put("/v1/settings", json={text: 1}),
            site.admin.post("/v1/keys", json={"label": "a", "role": text}),
            site.admin.post("/v1/doors", json={"name": "a", "unlock_url": text}),
            site.http().post("/v1/session", json={"secret": short}),
            site.admin.post(f"{RECOGNITION}/recognize", json={"file": text}),
            site.admin.post(f"{RECOGNITION}/embeddings/recognize", json={"embeddings": [[text]]}),
            upload(site.admin, f"{RECOGNITION}/recognize", photos.door, limit=short),
        ]
        for answer in answers:
            assert answer.is_client_error
            assert secret not in answer.text, answer.request.url.path
            assert len(answer.text) < 1000


def test_messages_are_sentences_that_name_the_field(site, photos):
    def told(answer):
        return answer.json()["detail"], answer.json().get("field")

    assert told(site.admin.post("/v1/verify", files=images(photos.door))) == (
        "Give a value for person.",
        "person",
    )
    assert told(site.admin.patch("/v1/person?name=grace", json={"name": " "})) == (
        "A name cannot be blank.",
        "name",
    )
    assert told(site.admin.get("/v1/people?limit=0")) == (
        "The value of limit should be greater than or equal to 1.",
        "limit",
    )
    assert "'largest' or 'central'" in told(verify(site.admin, photos.door, face="best"))[0]
    assert "JSON" in told(site.admin.put("/v1/settings", content="{"))[0]


def test_media_types_do_not_come_from_the_registry(site, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    expected = {
        "/": "text/html",
        "/docs": "text/html",
        "/docs/start.js": "text/javascript",
        "/docs/swagger-ui.css": "text/css",
        "/static/app.js": "text/javascript",
        "/static/icon.svg": "image/svg+xml",
    }
    browser = site.http()
    assert {
        path: browser.get(path).headers["content-type"].partition(";")[0] for path in expected
    } == expected


@pytest.mark.parametrize("kind", ["TIFF", "WEBP"])
def test_a_preview_is_upright_and_in_the_pixels_of_the_boxes(site, grace, kind):
    large = rgb(grace).resize((1024, 1200))
    sent = images(stored_sideways(large, 6, kind) if kind == "WEBP" else saved(large, kind))
    preview = site.client.post("/v1/preview", files=sent).json()
    shown = Image.open(io.BytesIO(base64.b64decode(preview["image"].removeprefix("data:image/jpeg;base64,"))))
    assert ((preview["width"], preview["height"]), shown.size) == ((1024, 1200), (819, 960))
    (face,) = site.client.post("/v1/detect", files=sent).json()["faces"]
    scaled = [edge * 0.8 for edge in face["box"].values()]
    assert list(site.gallery.detect(shown)[0].face.box) == pytest.approx(scaled, abs=20)
