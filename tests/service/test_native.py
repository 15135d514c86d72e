import json
import re
from datetime import UTC, datetime
from urllib.parse import quote, unquote, urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sidelight import Gallery
from sidelight.gallery import archive_name
from sidelight.vision.decode import decode_crop
from tests.service.calls import enroll, identify, images, problem, verify
from tests.service.running import running

AWKWARD_NAMES = ["..", "a/b\\c", "100% <b>&?#+", "O'Brien\"; DROP TABLE people--", "山田 太郎", "null"]


def test_verify_answers_as_the_library_does(site, photos):
    for photo in (photos.door, photos.stranger, photos.dark_stranger, photos.group, photos.wall):
        expected, answer = site.gallery.verify("grace", photo), verify(site.client, photo).json()
        assert answer["accepted"] is expected.accepted is (photo is photos.door)
        assert (answer["outcome"], answer["person"]) == (expected.outcome, expected.person)
        assert answer["score"] == pytest.approx(expected.score)
        assert answer["advice"] == expected.advice
        assert answer["liveness"] == {"checked": False, "passed": None, "reason": expected.liveness.reason}


def test_a_burst_uses_its_good_frame(site, photos):
    assert verify(site.client, photos.wall, photos.door, photos.wall).json()["accepted"]


def test_a_face_can_be_chosen_from_several(site, photos):
    assert verify(site.client, photos.group, face="largest").json()["score"] is not None
    assert problem(verify(site.client, photos.group, face="best")) == (422, "invalid_request")


def test_identify_names_the_enrolled_person_and_not_the_stranger(site, photos):
    answer = identify(site.client, photos.group).json()
    left_first = sorted(answer["decisions"], key=lambda each: each["face"]["box"]["left"])
    assert [each["person"] for each in left_first] == ["grace", None]
    assert answer["liveness"]["checked"] is False
    assert identify(site.client, photos.wall).json()["decisions"] == []
    assert problem(identify(site.client, photos.door, photos.door)) == (422, "invalid_request")


def test_detect_measures_faces_and_logs_nothing(site, photos):
    (face,) = site.client.post("/v1/detect", files=images(photos.front)).json()["faces"]
    assert face["box"] == pytest.approx(site.gallery.detect(photos.front)[0].face.box._asdict())
    assert "front" in face["covers"]
    assert site.admin.get("/v1/attempts").json()["attempts"] == []


def test_enrolling_reports_each_photo_and_records_consent(site, photos):
    before = datetime.now(UTC)
    answer = enroll(site.admin, "grace", photos.front, photos.door, photos.wall, b"junk", consent="form 12")
    report = answer.json()
    assert (answer.status_code, len(report["added"]), len(report["duplicates"])) == (201, 1, 1)
    assert [each["image"] for each in report["skipped"]] == ["2.jpg", "3.jpg"]
    first, second = site.admin.get("/v1/person", params={"name": "grace"}).json()["photos"]
    assert (first["consent"], second["consent"]) == ("not stated", "form 12")
    assert second["source"] == "HTTP API, key admin"
    assert before <= datetime.fromisoformat(second["enrolled_at"]) <= datetime.now(UTC)


def test_someone_else_is_enrolled_only_by_force(site, photos):
    assert problem(enroll(site.admin, "grace", photos.stranger)) == (422, "different_person")
    assert enroll(site.admin, "grace", photos.stranger, force=True).status_code == 201


def test_errors_are_problems_that_name_the_cause(site, photos):
    admin = site.admin
    assert problem(verify(admin, photos.door, person="nobody")) == (404, "unknown_person")
    assert problem(verify(admin, photos.door[:3000])) == (400, "bad_image")
    assert "0.jpg" in verify(admin, b"").json()["detail"]
    assert problem(enroll(admin, "new", photos.wall)) == (422, "no_face")
    assert problem(enroll(admin, "new", photos.group)) == (422, "several_faces")
    assert problem(enroll(admin, "a\x00b", photos.door)) == (422, "invalid_request")
    assert problem(admin.post("/v1/verify", json={})) == (422, "invalid_request")
    assert "part named image" in admin.post("/v1/detect", files={"file": photos.door}).json()["detail"]
    assert problem(admin.get("/v1/photos/7/crop")) == (404, "unknown_photo")
    assert problem(admin.get("/v1/verify")) == (405, "wrong_method")
    assert problem(admin.get("/v1/nothing")) == (404, "not_found")
    assert problem(admin.get("/static/%2e%2e/gate.py")) == (404, "not_found")
    site.gallery.add_person("taken")
    assert problem(admin.patch("/v1/person?name=grace", json={"name": "taken"})) == (409, "name_taken")


def test_any_name_can_be_enrolled_found_verified_renamed_and_erased(site, photos):
    for name in AWKWARD_NAMES:
        assert enroll(site.admin, name, photos.stranger).json()["person"] == name
        assert [
            each["name"] for each in site.admin.get("/v1/people", params={"search": name}).json()["people"]
        ] == [name]
        assert verify(site.client, photos.stranger, person=name).json()["person"] == name
        saved_as = site.admin.get("/v1/export", params={"person": name}).headers["content-disposition"]
        whole = re.fullmatch(r"""attachment; filename="[\w .-]+"; filename\*=UTF-8''([\w%.~-]+)""", saved_as)[
            1
        ]
        assert unquote(whole) == archive_name(name)
        assert site.admin.patch("/v1/person", params={"name": name}, json={"name": name * 2}).is_success
        assert site.admin.delete("/v1/person", params={"name": name * 2}).status_code == 204
    assert site.gallery.people() == ["grace"]


def test_people_come_in_pages_with_a_portrait(site):
    site.gallery.add_person("ada")
    page = site.admin.get("/v1/people", params={"offset": 1, "limit": 1}).json()
    (grace,) = page["people"]
    assert (page["total"], grace["name"], grace["photos"]) == (2, "grace", 1)
    crop = site.admin.get(f"/v1/photos/{grace['portrait']}/crop")
    assert (crop.headers["content-type"], crop.headers["cache-control"]) == ("image/png", "no-store")
    assert decode_crop(crop.content).shape[0] < 450
    assert site.admin.delete(f"/v1/photos/{grace['portrait']}").status_code == 204
    assert site.gallery.count_photos() == 0


def test_an_export_holds_one_person_and_can_be_imported(site, photos, tmp_path):
    site.gallery.enroll("eileen", photos.stranger)
    (tmp_path / "grace.zip").write_bytes(site.admin.get("/v1/export?person=grace").content)
    with Gallery(tmp_path / "other.db") as other:
        other.import_(tmp_path / "grace.zip")
        assert other.people() == ["grace"]
        assert other.verify("grace", photos.door)


def test_the_attempt_log_filters_and_pages(site, photos):
    verify(site.client, photos.door)
    verify(site.client, photos.stranger)
    identify(site.client, photos.stranger)
    identify(site.admin, photos.door, log=False)
    assert problem(identify(site.client, photos.door, log=False)) == (403, "forbidden")

    def log(**query):
        page = site.admin.get("/v1/attempts", params=query).json()
        return [(each["action"], each["person"], each["outcome"]) for each in page["attempts"]], page[
            "next_before"
        ]

    newest, before = log(limit=2)
    assert newest == [("identify", None, "no_match"), ("verify", "grace", "no_match")]
    assert (
        log(before=before) == log(person="grace", outcome="match") == ([("verify", "grace", "match")], None)
    )
    assert log(person="nobody") == ([], None)


def test_erasing_clears_a_name_from_the_log_and_the_files(site, photos, tmp_path):
    name = "Wilhelmina Quackenbush"
    site.gallery.rename("grace", name)
    for _ in range(6):
        verify(site.client, photos.stranger, person=name)
    verify(site.client, photos.stranger, person=f"{name} mistyped")
    site.admin.delete("/v1/person", params={"name": name})
    assert [each["person"] for each in site.admin.get("/v1/attempts").json()["attempts"]] == [None] * 7
    assert site.admin.get("/v1/lockouts").json()["lockouts"] == []
    assert not any(b"uackenbush" in file.read_bytes() for file in tmp_path.iterdir())


def test_metrics_count_by_operation_and_hold_no_names(site, photos):
    verify(site.client, photos.door)
    site.admin.get("/v1/person?name=grace")
    site.admin.get("/grace")
    text = site.admin.get("/metrics").text
    assert 'sidelight_requests_total{operation="verify",status="200"} 1.0' in text
    assert 'sidelight_attempts_total{action="verify",outcome="match"} 1.0' in text
    assert "grace" not in text


def test_the_reference_loads_nothing_from_outside(site):
    http = site.http()
    assets = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
    assert len(assets) >= 3
    assert http.get("/docs/").text == http.get("/docs").text
    assert all(asset.startswith("/docs/") and http.get(asset).is_success for asset in assets)
    schema = http.get("/openapi.json")
    assert (
        "application/problem+json"
        in schema.json()["paths"]["/v1/verify"]["post"]["responses"]["default"]["content"]
    )
    named = set(re.findall(r'"#/(?:components/schemas/)?([^"]+)', schema.text))
    assert named <= schema.json()["components"]["schemas"].keys()


def test_odd_values_are_never_a_server_error(location, photos):
    texts = (
        st.sampled_from(["", " ", "\0", "-1", "9" * 30, "nan", "1e999", "\ud800", "é" * 300, "grace"])
        | st.text()
    )
    fields = (
        "name person search offset limit outcome before key_id subject page size prediction_count challenge "
    )
    fields += "since until door time_zone label groups days last_day allow fmr rate_limit consent_statement "
    fields += "consent face secret retention_days file embeddings source targets det_prob_threshold"
    calls = [
        *("GET /v1/people", "GET /v1/person", "PATCH /v1/person", "GET /v1/export", "GET /v1/attempts"),
        *("GET /v1/days", "GET /v1/attempts.csv", "POST /v1/doors", "POST /v1/groups", "POST /v1/keys"),
        *("POST /v1/invitations", "POST /v1/kiosk-links", "POST /v1/kiosk/pair", "DELETE /v1/door"),
        *("DELETE /v1/lockouts", "POST /v1/session", "POST /v1/verify", "POST /v1/photos", "GET /static/{}"),
        *("GET /v1/photos/{}/crop", "GET /api/v1/recognition/faces", "POST /api/v1/recognition/faces"),
        *("POST /api/v1/recognition/subjects", "PUT /api/v1/recognition/subjects/{}x"),
        *("POST /api/v1/recognition/embeddings/recognize", "POST /api/v1/verification/embeddings/verify"),
        *("POST /api/v1/recognition/faces/delete", "POST /api/v1/recognition/recognize"),
    ]
    with running(location) as site:
        site.gallery.enroll("grace", photos.front)
        admin = site.http(site.key("admin", rate_limit=1e6))

        schema = admin.get("/openapi.json").json()

        def taken(method, path, values, place):
            """The native API refuses unknown names at once, so only known ones reach further."""
            if not (operation := schema["paths"].get(path, {}).get(method.lower())):
                return values
            names = {each["name"] for each in operation.get("parameters", ())} if place == "query" else set()
            for content in (
                operation.get("requestBody", {}).get("content", {}).values() if place == "body" else ()
            ):
                shape = content["schema"]
                names |= (
                    schema["components"]["schemas"]
                    .get(shape.get("$ref", "").rpartition("/")[2], shape)["properties"]
                    .keys()
                )
            return {name: value for name, value in values.items() if name in names}

        @settings(max_examples=25, suppress_health_check=list(HealthCheck))
        @given(texts, st.sets(st.sampled_from(fields.split()), min_size=2, max_size=8), st.booleans())
        def send(text, chosen, as_json):
            sendable = text.encode(errors="surrogatepass")
            usual = dict.fromkeys(("person", "name", "label"), "grace")
            values = usual | dict.fromkeys(sorted(chosen), sendable)
            for method, path in map(str.split, calls):
                query = urlencode(taken(method, path, values, "query"))
                if method in ("GET", "DELETE"):
                    body = {}
                elif as_json:
                    document = json.dumps(taken(method, path, usual | dict.fromkeys(chosen, text), "body"))
                    body = {"content": document, "headers": {"content-type": "application/json"}}
                else:
                    body = {"data": taken(method, path, values, "body"), "files": images(b"junk")}
                answer = admin.request(method, f"{path.format(quote(sendable))}?{query}", **body)
                assert answer.status_code < 500, (method, path)
            site.gallery.enroll("grace", photos.front, force=True)

        send()
