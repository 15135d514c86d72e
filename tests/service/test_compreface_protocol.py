import base64
import uuid

from hypothesis import given
from hypothesis import strategies as st

from sidelight.service.compreface.scales import probability, similarity
from tests.service.calls import RECOGNITION, failure, identify, upload, verify

RECOGNIZE, FACES, SUBJECTS = (f"{RECOGNITION}/{name}" for name in ("recognize", "faces", "subjects"))
DETECT, COMPARE = "/api/v1/detection/detect", "/api/v1/verification/verify"
UNKNOWN = str(uuid.UUID(int=7))


def encoded(photo):
    return base64.b64encode(photo).decode()


@given(st.floats(0, 50))
def test_similarity_is_safe_at_any_usual_cut_and_rises(distance):
    assert 0.8 < similarity(distance, accepted=True) < similarity(distance + 1, accepted=True) <= 1
    assert 0 <= similarity(-distance - 1, accepted=False) < similarity(-distance, accepted=False) < 0.4
    assert similarity(distance, accepted=False) < 0.4


def test_a_client_key_learns_no_name_but_that_of_an_accepted_face(site, photos):
    example, client = site.gallery.photos()[0].id, site.client
    guess = {"embeddings": [list(site.gallery.embedding(photos.stranger).values)]}
    answers = [
        upload(client, RECOGNIZE, photos.stranger, prediction_count=1000),
        client.post(f"{RECOGNITION}/embeddings/recognize?prediction_count=1000", json=guess),
        upload(client, f"{FACES}/{example}/verify", photos.stranger),
        client.post(f"{RECOGNITION}/embeddings/faces/{example}/verify", json=guess),
        verify(client, photos.stranger, person="GRACE"),
        identify(client, photos.stranger),
    ]
    assert not [each.request.url for each in answers if "grace" in each.text]
    assert [each["subject"] for each in answers[0].json()["result"][0]["subjects"]] == ["unknown"]

    site.gallery.enroll("eileen", photos.stranger)
    (face,) = upload(client, RECOGNIZE, photos.door, prediction_count=1000).json()["result"]
    assert [each["subject"] for each in face["subjects"]] == ["grace"]


def test_any_face_that_is_found_passes_the_usual_detection_threshold():
    assert 0.8 < probability(0) < probability(0.5) < probability(1) == 1


def test_base64_a_trailing_slash_and_form_fields(site, photos):
    by_part = upload(site.client, RECOGNIZE, photos.group)
    assert by_part.headers["x-liveness"] == "not-checked"
    assert (
        site.client.post(f"{RECOGNIZE}/?&limit=&x=1", json={"file": encoded(photos.group)}).json()
        == by_part.json()
    )
    limited = site.client.post(RECOGNIZE, data={"limit": "1"}, files={"file": ("a.PNG", photos.group)})
    assert [each["box"] for each in limited.json()["result"]] == [by_part.json()["result"][0]["box"]]


def test_options(site, photos):
    site.gallery.enroll("eileen", photos.stranger)

    def face(**query):
        return upload(site.admin, RECOGNIZE, photos.door, **query).json()["result"][0]

    plain, found = face(status="off"), site.gallery.detect(photos.door)[0].face.box
    assert plain.keys() == {"box", "subjects"}
    assert plain["box"]["x_min"] < found.left - 0.2 * found.width
    assert all(type(plain["box"][edge]) is int for edge in ("x_min", "y_min", "x_max", "y_max"))
    assert [each["subject"] for each in face(prediction_count=9)["subjects"]] == ["grace", "eileen"]
    assert face(face_plugins="age pose")["pose"].keys() == {"pitch", "roll", "yaw"}
    whole = face(detect_faces="No", face_plugins="pose")
    assert whole.keys() == {"box", "subjects"}
    assert whole["box"] == {"probability": 1.0, "x_min": 0, "y_min": 0, "x_max": 384, "y_max": 450}


def test_error_codes(site, photos):
    admin, door = site.admin, photos.door
    two = {"source_image": ("a.jpg", photos.group), "target_image": ("b.jpg", door)}
    answers = [
        (site.http("not-a-uuid").get(SUBJECTS), 400, 26),
        (admin.get(RECOGNIZE), 404, 0),
        (admin.post(RECOGNIZE, json={}), 400, 5),
        (admin.post(f"{RECOGNITION}/embeddings/recognize", json={"embeddings": []}), 400, 5),
        (admin.post(f"{RECOGNITION}/embeddings/recognize", json={"embeddings": [[1.0] * 512]}), 400, 26),
        (admin.post(RECOGNIZE, json={"file": f"data:image/jpeg;base64,{encoded(door)}"}), 400, 21),
        (admin.post(RECOGNIZE, files={"file": ("a.txt", door)}), 400, 21),
        (admin.post(RECOGNIZE, files={"image": ("a.jpg", door)}), 400, 34),
        (admin.post(RECOGNIZE, content=door), 415, 0),
        (admin.post(RECOGNIZE, content="{", headers={"content-type": "application/json"}), 400, 0),
        (upload(admin, RECOGNIZE, door, limit=-1), 400, 26),
        (upload(admin, RECOGNIZE, door, limit="abc"), 400, 0),
        (upload(admin, RECOGNIZE, door, prediction_count=0), 400, 26),
        (upload(admin, RECOGNIZE, b"junk"), 400, 28),
        (upload(admin, DETECT, door, det_prob_threshold=1.5), 400, 28),
        (upload(admin, DETECT, door, det_prob_threshold=-1), 400, 28),
        (upload(admin, FACES, door), 400, 33),
        (upload(admin, FACES, door, subject=" "), 400, 26),
        (upload(admin, FACES, photos.group, subject="x", limit=1), 400, 31),
        (upload(admin, FACES, photos.wall, subject="x"), 400, 28),
        (upload(admin, FACES, photos.stranger, subject="grace"), 400, 0),
        (admin.post(COMPARE, files=two), 400, 31),
        (admin.post(SUBJECTS, json={"subject": "a/b"}), 400, 36),
        (admin.post(SUBJECTS, json={"subject": "a" * 51}), 400, 26),
        (admin.post(SUBJECTS, json={}), 400, 26),
        (admin.put(f"{SUBJECTS}/nobody", json={"subject": "x"}), 404, 42),
        (admin.delete(f"{SUBJECTS}/%2F"), 404, 42),
        (admin.delete(FACES), 400, 26),
        (admin.delete(f"{FACES}/7"), 400, 0),
        (upload(admin, f"{FACES}/{UNKNOWN}/verify", door), 404, 44),
    ]
    assert [failure(answer) for answer, *_ in answers] == [(status, code) for _, status, code in answers]
    assert admin.post(f"{COMPARE}?limit=1", files=two).is_success
    assert site.gallery.people() == ["grace"]


def test_a_picture_with_no_face_has_its_row_in_the_log(site, photos):
    for path in (DETECT, RECOGNIZE, f"{FACES}/{site.gallery.photos()[0].id}/verify"):
        assert failure(upload(site.client, path, photos.wall)) == (400, 28)
    assert [(each.person, each.outcome) for each in site.log()] == [("grace", "no_face"), (None, "no_face")]


def test_renaming_onto_a_subject_merges_and_keeps_its_attempts(site, photos):
    added = upload(site.admin, FACES, photos.door, subject="a/b", force=True, consent="form 3").json()
    upload(site.client, f"{FACES}/{added['image_id']}/verify", photos.door)
    assert site.admin.put(f"{SUBJECTS}/grace", json={"subject": "grace"}).json() == {"updated": False}
    assert site.admin.put(f"{SUBJECTS}/A%2FB", json={"subject": "GRACE"}).json() == {"updated": True}
    assert site.admin.put(f"{SUBJECTS}/grace", json={"subject": "Grace"}).json() == {"updated": True}
    assert site.gallery.people() == ["Grace"]
    moved = site.gallery.photos("Grace")[1]
    assert (moved.source, moved.consent) == ("CompreFace API, key admin", "form 3")
    assert [each.person for each in site.log()] == ["Grace"]


def test_examples_are_paged_downloaded_and_deleted_in_bulk(site, photos):
    added = upload(site.admin, FACES, photos.door, subject="grace").json()
    assert site.admin.get(FACES, params={"page": 1, "size": 1, "subject": "grace"}).json() == {
        "faces": [added],
        "page_number": 1,
        "page_size": 1,
        "total_pages": 2,
        "total_elements": 2,
    }
    other_case = site.admin.get(FACES, params={"subject": "Grace", "size": 9999}).json()
    assert (other_case["faces"], other_case["page_size"]) == ([], 2000)

    by_header = site.admin.get(f"{FACES}/{added['image_id']}/img")
    by_address = site.http().get(f"/api/v1/static/{site.key('admin')}/images/{added['image_id']}")
    assert by_header.content == by_address.content == site.gallery.crop(added["image_id"])
    assert by_header.headers["content-type"] == "application/octet-stream"
    assert by_header.headers.get_list("cross-origin-resource-policy") == ["same-origin"]
    assert by_address.headers.get_list("cross-origin-resource-policy") == ["cross-origin"]
    assert by_address.headers["content-type"] == "image/png"

    assert site.admin.post(f"{FACES}/delete", json=[UNKNOWN, added["image_id"]]).json() == [added]
    gone = site.admin.get(f"{FACES}/{added['image_id']}/img")
    assert (gone.status_code, gone.content) == (200, b"")


def test_embeddings_from_the_calculator_can_be_sent_back(site, photos):
    front, door, stranger = (
        upload(site.client, DETECT, photo, face_plugins="calculator").json()["result"][0]["embedding"]
        for photo in (photos.front, photos.door, photos.stranger)
    )
    both = {"embeddings": [stranger, door]}
    in_order = site.client.post(f"{RECOGNITION}/embeddings/recognize", json=both).json()["result"]
    assert [each["embedding"] for each in in_order] == [stranger, door]
    assert (
        in_order[0]["similarities"][0]["similarity"]
        < 0.4
        < 0.8
        < in_order[1]["similarities"][0]["similarity"]
    )
    for path, body in (
        (f"{RECOGNITION}/embeddings/faces/{site.gallery.photos()[0].id}/verify", both),
        ("/api/v1/verification/embeddings/verify", {"source": front, "targets": [stranger, door]}),
    ):
        best, worst = site.client.post(path, json=body).json()["result"]
        assert best["embedding"] == door
        assert worst["similarity"] < 0.4 < 0.8 < best["similarity"]
