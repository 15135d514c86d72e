"""The real SDK, and requests shaped as the other clients send them."""

import pytest
from compreface import CompreFace

from tests.service.calls import RECOGNITION

NO_FACE = {"message": "No face is found in the given image", "code": 28}


@pytest.fixture
def sdk(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    domain, _, port = site.url.rpartition(":")
    return lambda **options: CompreFace(domain, port, options)


def test_the_sdk_manages_subjects_and_examples(sdk, site, photos, eileen):
    recognition = sdk().init_face_recognition(site.key("admin", may_erase_everyone=True))
    subjects, examples = recognition.get_subjects(), recognition.get_face_collection()
    assert subjects.add("Eileen C") == {"subject": "Eileen C"}
    assert subjects.add("eileen c")["code"] == 43
    added = examples.add(str(eileen), "eileen c", {"det_prob_threshold": 0.8})
    assert added["subject"] == "Eileen C"
    assert added in examples.list()["faces"]
    assert subjects.update("eileen c", "Collins") == {"updated": True}
    assert sorted(subjects.list()["subjects"]) == ["Collins", "grace"]

    assert examples.verify(photos.stranger, added["image_id"])["result"][0]["similarity"] > 0.8
    assert examples.verify(photos.door, added["image_id"])["result"][0]["similarity"] < 0.4
    assert examples.delete(added["image_id"]) == {"image_id": added["image_id"], "subject": "Collins"}
    assert examples.delete(added["image_id"])["code"] == 44
    assert subjects.delete("Collins") == {"subject": "Collins"}
    assert subjects.delete("Collins")["code"] == 42
    assert subjects.delete_all() == {"deleted": 1}
    assert recognition.recognize(photos.door)["result"][0]["subjects"] == []


def test_only_a_key_made_for_it_erases_everyone(sdk, site):
    recognition = sdk().init_face_recognition(site.key("admin"))
    subjects, examples = recognition.get_subjects(), recognition.get_face_collection()
    assert "--may-erase-everyone" in subjects.delete_all()["message"]
    for name in ("", "#1", "?", ".", "..", "/", "./"):
        assert all("message" in delete(name) for delete in (subjects.delete, examples.delete))
        assert not examples.delete_all(name).get("deleted")
    assert site.gallery.count_photos("grace") == 1


def test_one_client_key_opens_the_sdks_three_services(sdk, site, photos):
    key, client = site.key("client"), sdk(status=True, face_plugins="age,gender,mask,landmarks,calculator")
    recognised = client.init_face_recognition(key).recognize(photos.door)
    (face,) = recognised["result"]
    assert face.keys() == {"box", "landmarks", "embedding", "execution_time", "subjects"}
    assert (
        recognised["plugins_versions"].keys() == face["execution_time"].keys() == {"detector", "calculator"}
    )
    assert (len(face["embedding"]), len(face["landmarks"])) == (128, 5)

    assert len(client.init_face_detection(key).detect(photos.group)["result"]) == 2

    (result,) = client.init_face_verification(key).verify(photos.front, photos.group)["result"]
    assert result.keys() == {"source_image_face", "face_matches", "plugins_versions"}
    grace, stranger = sorted(result["face_matches"], key=lambda each: each["box"]["x_min"])
    assert stranger["similarity"] < 0.4 < 0.8 < grace["similarity"]
    assert "message" in client.init_face_recognition(key).get_subjects().delete_all()
    assert site.gallery.people() == ["grace"]


def test_double_take(site, photos):
    def recognize(photo):
        path = f"{RECOGNITION}/recognize?face_plugins=undefined&det_prob_threshold=0.8"
        return site.admin.post(path, files={"file": ("snapshot.jpg", photo, "image/jpeg")}).json()

    def best(photo):
        return recognize(photo)["result"][0]["subjects"][0]["similarity"]

    box = recognize(photos.door)["result"][0]["box"]
    assert (box["x_max"] - box["x_min"]) * (box["y_max"] - box["y_min"]) >= 10_000
    assert best(photos.stranger) < 0.4 < 0.6 <= best(photos.door)
    assert recognize(photos.wall) == NO_FACE

    training = f"{RECOGNITION}/faces?subject=eileen"
    assert site.admin.post(training, files={"file": ("1.JPG", photos.stranger)}).status_code == 201
    assert best(photos.stranger) >= 0.6
    assert site.admin.delete(training).json() == {"deleted": 1}
    assert best(photos.stranger) < 0.4


def test_viseron(sdk, site, photos):
    options = {"limit": 0, "det_prob_threshold": 0.8, "prediction_count": 1, "status": False}
    recognition = sdk(**options).init_face_recognition(site.key("admin"))
    examples = recognition.get_face_collection()
    assert [examples.delete_all(name) for name in ("grace", "new")] == [{"deleted": 1}, {"deleted": 0}]
    assert all("message" not in examples.add(photo, "grace") for photo in (photos.front, photos.front))
    known, unknown = (
        recognition.recognize(each)["result"][0]["subjects"][0] for each in (photos.door, photos.stranger)
    )
    assert known["subject"] == "grace"
    assert unknown["similarity"] < 0.5 <= known["similarity"]


def test_home_assistant(sdk, site, photos):
    key = site.key()
    recognition, detection = sdk().init_face_recognition(key), sdk().init_face_detection(key)
    assert recognition.recognize(photos.wall) == detection.detect(photos.wall) == NO_FACE
    assert len(detection.detect(photos.door)["result"]) == 1
    assert recognition.recognize(photos.door)["result"][0]["subjects"][0]["similarity"] > 0.8
    assert recognition.recognize(photos.stranger)["result"][0]["subjects"][0]["similarity"] < 0.8
