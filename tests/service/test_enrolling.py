"""One face under two names, and poor references, through both APIs."""

import pytest

from sidelight import Gallery
from sidelight.store.schema import templates
from tests.service.calls import RECOGNITION, enroll, failure, identify, images, problem, upload, verify
from tests.support import wait_for


def test_one_face_under_two_names_is_refused_and_the_other_is_named(site, photos):
    answer = enroll(site.admin, "ada", photos.door)
    assert (problem(answer), answer.json()["other_person"]) == ((409, "already_enrolled"), "grace")
    answer = upload(site.admin, f"{RECOGNITION}/faces", photos.door, subject="ada")
    assert failure(answer) == (400, 0)
    assert "grace" in answer.json()["message"]
    assert site.gallery.people() == ["grace"]


@pytest.mark.parametrize("name", ["Grace", "gra\u200bce"])
def test_a_name_that_only_looks_new_is_refused(site, photos, name):
    answer = enroll(site.admin, name, photos.stranger)
    assert (problem(answer), answer.json()["other_person"]) == ((409, "name_taken"), "grace")


def test_only_programs_are_told_to_use_force(site, photos):
    assert "use force" in enroll(site.admin, "ada", photos.door).json()["detail"]
    browser = site.signed_in(site.key("admin"))
    for name, *sent in (
        ("ada", photos.door),
        ("Grace", photos.stranger),
        ("grace", photos.stranger),
        ("grace", photos.stranger, photos.door),
    ):
        answer = enroll(browser, name, *sent)
        assert answer.is_client_error or answer.json()["skipped"]
        assert "force" not in answer.text


def test_twins_are_forced_in_are_ambiguous_and_can_be_merged(site, photos):
    assert enroll(site.admin, "twin", photos.front, force=True).status_code == 201
    (decision,) = identify(site.client, photos.door).json()["decisions"]
    assert (decision["outcome"], decision["person"]) == ("ambiguous", None)
    assert "grace" not in decision["advice"]
    (face,) = upload(site.admin, f"{RECOGNITION}/recognize", photos.door, prediction_count=2).json()["result"]
    assert [each["similarity"] < 0.4 for each in face["subjects"]] == [True, True]

    assert problem(site.admin.patch("/v1/person?name=twin", json={"name": "grace"})) == (409, "name_taken")
    merged = site.admin.patch("/v1/person?name=twin", json={"name": "grace", "merge": True})
    assert merged.json()["name"] == "grace"
    assert identify(site.client, photos.door).json()["decisions"][0]["person"] == "grace"


def test_each_refused_photo_is_reported_also_when_none_is_stored(site, photos):
    sent = photos.wall, photos.stranger, b"junk", photos.tiny
    expected = [(0, "no_face"), (1, "different_person"), (2, "bad_image"), (3, "poor_photo")]
    for answer, status in (
        (enroll(site.admin, "grace", *sent), 422),
        (enroll(site.admin, "grace", *sent, photos.door), 201),
    ):
        assert answer.status_code == status
        assert [(each["index"], each["code"]) for each in answer.json()["skipped"]] == expected


def test_a_poor_reference_is_refused_with_its_cause(site, photos):
    (face,) = site.client.post("/v1/detect", data={"reference": True}, files=images(photos.tiny)).json()[
        "faces"
    ]
    cause = face["flaw"][1:-1]
    pair = {"source_image": ("a.jpg", photos.tiny), "target_image": ("b.jpg", photos.door)}
    for answer in (
        upload(site.admin, f"{RECOGNITION}/faces", photos.tiny, subject="grace", force=True),
        site.client.post("/api/v1/verification/verify", files=pair),
    ):
        assert failure(answer) == (400, 0)
        assert cause in answer.json()["message"]


def test_poor_stored_photos_and_who_needs_a_new_one_are_shown(site, photos):
    site.gallery.enroll("eileen", photos.stranger)
    with site.gallery.database.writing() as connection:
        connection.execute(templates.update().filter_by(photo_id=1).values(flaw="the face is blurred"))
    page = site.admin.get("/v1/people?needs_photo=true").json()
    assert [(each["name"], each["poor_photos"], each["needs_photo"]) for each in page["people"]] == [
        ("grace", 1, True)
    ]
    assert page["total"] == site.admin.get("/v1/overview").json()["people_needing_photo"] == 1
    assert site.admin.get("/v1/person?name=grace").json()["photos"][0]["flaw"] == "The face is blurred."


def test_a_gallery_file_that_was_deleted_and_made_again_accepts_and_confirms_nothing(site, photos, tmp_path):
    assert verify(site.client, photos.door).json()["accepted"]
    for file in tmp_path.glob("gallery.db*"):
        file.unlink()
    Gallery(tmp_path / "gallery.db").close()
    monitor = site.http()
    wait_for(lambda: monitor.get("/health").status_code == 503)  # with no other call to find it out
    assert problem(verify(site.client, photos.door)) == (503, "unavailable")
    assert problem(enroll(site.admin, "eileen", photos.stranger)) == (503, "unavailable")
    assert failure(upload(site.client, f"{RECOGNITION}/recognize", photos.door)) == (500, 41)
