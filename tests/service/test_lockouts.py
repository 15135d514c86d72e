import pytest

from tests.service.calls import RECOGNITION, fail_five_times, failure, identify, problem, upload, verify

pytestmark = pytest.mark.usefixtures("clock")  # so that no lockout runs out on a slow machine


def test_five_failures_bring_a_delay_that_hides_the_result(site, photos):
    fail_five_times(site.client, photos)
    right, wrong = verify(site.client, photos.door), verify(site.client, photos.stranger)
    assert problem(right) == problem(wrong) == (429, "locked_out")
    assert right.headers["retry-after"] == "30"
    assert [each.outcome for each in site.log(3)] == [
        "locked_out",
        "locked_out",
        "no_match",
    ]


def test_it_holds_for_one_person_through_one_key(site, photos):
    site.gallery.enroll("eileen", photos.stranger)
    fail_five_times(site.client, photos)
    assert verify(site.client, photos.stranger, person="eileen").json()["accepted"]
    assert verify(site.admin, photos.door).json()["accepted"]
    assert verify(site.client, photos.door).status_code == 429


def test_only_a_match_ends_a_run(site, photos):
    for photo in [photos.stranger] * 4 + [photos.door] + [photos.stranger] * 4 + [photos.wall, photos.group]:
        assert verify(site.client, photo).is_success
    assert verify(site.client, photos.stranger).is_success
    assert verify(site.client, photos.door).status_code == 429


def test_dark_faces_get_more_tries_but_not_endless_ones(site, photos):
    assert {verify(site.client, photos.dark_stranger).json()["outcome"] for _ in range(20)} == {"too_dark"}
    assert verify(site.client, photos.dark_stranger).status_code == 429


def test_the_delay_grows_and_passes(site, photos, clock):
    fail_five_times(site.client, photos)
    for expected in (30, 60, 120):
        assert int(verify(site.client, photos.door).headers["retry-after"]) == expected
        clock.now += expected
        assert verify(site.client, photos.stranger).is_success
    clock.now += 240
    assert verify(site.client, photos.door).json()["accepted"]


def test_an_admin_sees_and_lifts_it(site, photos):
    fail_five_times(site.client, photos)
    (lockout,) = site.admin.get("/v1/lockouts").json()["lockouts"]
    assert (lockout["person"], lockout["key"], lockout["failures"]) == ("grace", "client", 5)
    site.admin.delete("/v1/lockouts", params={"person": "grace", "key_id": lockout["key_id"] + 1})
    assert verify(site.client, photos.door).status_code == 429
    assert site.admin.delete("/v1/lockouts?person=grace").status_code == 204
    fail_five_times(site.client, photos)


def test_another_spelling_a_new_name_or_a_session_is_no_way_round(site, photos):
    site.gallery.rename("grace", "Ren\u00e9e")
    for name in ("Ren\u00e9e", "Rene\u0301e", " Ren\u00e9e", "Rene\u0301e ", "Ren\u00e9e"):
        assert verify(site.client, photos.stranger, person=name).is_success
    site.gallery.rename("Ren\u00e9e", "grace")
    browser = site.http()
    token = browser.post("/v1/session", json={"secret": site.client.headers["x-api-key"]}).json()["token"]
    browser.headers["x-session-token"] = token
    assert verify(browser, photos.door).status_code == 429


def test_both_apis_count_toward_one_run(site, photos):
    first, second = site.gallery.photos()[0].id, site.gallery.enroll("grace", photos.door).added[0].id
    stranger = {"embeddings": [site.gallery.embedding(photos.stranger).values]}
    ways = [
        lambda: upload(site.client, f"{RECOGNITION}/faces/{first}/verify", photos.stranger),
        lambda: upload(site.client, f"{RECOGNITION}/faces/{second}/verify", photos.stranger),
        lambda: site.client.post(f"{RECOGNITION}/embeddings/faces/{first}/verify", json=stranger),
    ]
    assert all(way().is_success for way in ways)
    assert all(verify(site.client, photos.stranger).is_success for _ in range(2))
    assert [failure(way()) for way in ways] == [(429, 0)] * 3
    assert verify(site.client, photos.door).status_code == 429


def test_many_guesses_in_one_request_are_no_better_than_one(site, photos):
    path = f"{RECOGNITION}/embeddings/faces/{site.gallery.photos()[0].id}/verify"
    guess = site.gallery.embedding(photos.door).values
    for count in (1, 100):
        site.client.post(path, json={"embeddings": [guess] * count})
    hundred, one = site.log(2)
    assert hundred.score == pytest.approx(one.score - 2, abs=1e-3)


@pytest.mark.parametrize("others", [{}, {"eileen": "stranger", "twin": "front"}])
def test_identification_neither_names_nor_scores_someone_locked_out(site, photos, others):
    for name, photo in others.items():
        site.gallery.enroll(name, getattr(photos, photo), force=True)
    site.gallery.enroll("grace", photos.door, force=True)
    fail_five_times(site.client, photos)
    (decision,) = identify(site.client, photos.door).json()["decisions"]
    assert (decision["accepted"], decision["outcome"], decision["person"]) == (False, "no_match", None)
    assert decision["score"] in (None, pytest.approx(site.gallery.scores(photos.door).get("eileen")))

    (face,) = upload(site.client, f"{RECOGNITION}/recognize", photos.door, prediction_count=5).json()[
        "result"
    ]
    embedding = {"embeddings": [site.gallery.embedding(photos.door).values]}
    (bare,) = site.client.post(f"{RECOGNITION}/embeddings/recognize", json=embedding).json()["result"]
    for subjects in (face["subjects"], bare["similarities"]):
        assert subjects
        assert all(each["similarity"] < 0.4 for each in subjects)
        assert all(each["similarity"] == 0 for each in subjects if each["subject"] == "grace")
    assert identify(site.admin, photos.door).json()["decisions"][0]["outcome"] == (
        "ambiguous" if others else "match"
    )
