"""Doors, their keys and their log, through HTTP."""

import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidelight.engines.runtime import cores
from tests.pictures import use_spoofing_weights
from tests.service.calls import RECOGNITION, enroll, failure, identify, images, problem, upload, verify
from tests.service.running import open_door, running, wait_for_queue


def attempts(site, **query):
    return site.admin.get("/v1/attempts", params=query).json()["attempts"]


def test_a_door_from_its_making_to_its_removal(site, photos, relay):
    admin = site.admin
    door = admin.post("/v1/doors", json={"name": "front", "liveness": "off", "unlock_url": relay.url}).json()
    made = admin.post("/v1/keys", json={"label": "reader", "door": "front"}).json()
    reader = site.http(made["secret"])
    assert (door["allow"], made["key"]["door"]) == ([], "front")
    assert not verify(reader, photos.door).json()["accepted"]

    admin.post("/v1/groups", json={"name": "staff"})
    assert admin.patch("/v1/group?name=staff", json={"add": ["grace"]}).json()["members"] == ["grace"]
    door = admin.patch("/v1/door?name=front", json={"name": "main", "allow": [{"group": "staff"}]}).json()
    assert admin.get("/v1/doors").json() == {"doors": [door]}
    (decision,) = identify(reader, photos.door).json()["decisions"]
    assert (decision["person"], decision["unlocked"], len(relay.requests)) == ("grace", True, 1)
    assert [(each["door"], each["outcome"], each["unlock"]) for each in attempts(site)] == [
        ("main", "match", "sent"),
        ("main", "not_allowed", None),
    ]
    overview = admin.get("/v1/overview").json()
    assert (overview["doors"], overview["doors_allowing_nobody"], overview["attempts"]) == (1, 0, True)

    assert admin.delete("/v1/door?name=main").status_code == 204
    assert verify(reader, photos.door).status_code == 401
    assert problem(admin.delete("/v1/door?name=main")) == (404, "not_found")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"groups": []}, "not_allowed"),
        ({"suspended": True}, "suspended"),
        ({"last_day": "2001-01-01"}, "past_last_day"),
    ],
)
def test_only_the_log_says_which_rule_refused(site, photos, relay, change, cause):
    reader = open_door(site, unlock_url=relay.url)
    assert site.admin.patch("/v1/person?name=grace", json=change).json().items() >= change.items()
    for answer in (verify(reader, photos.door), identify(reader, photos.door)):
        assert '"outcome":"refused"' in answer.text
        assert not any(word in answer.text for word in ("grace", cause))
    assert [each["outcome"] for each in attempts(site, accepted=False)] == [cause] * 2
    assert relay.requests == []


def test_neither_a_doors_key_nor_a_suspended_person_matches_through_compreface(site, photos):
    reader, example = open_door(site), site.gallery.photos()[0].id
    for path in (f"{RECOGNITION}/recognize", f"{RECOGNITION}/faces/{example}/verify"):
        assert failure(upload(reader, path, photos.door)) == (403, 0)
    site.admin.patch("/v1/person?name=grace", json={"suspended": True})
    (face,) = upload(site.client, f"{RECOGNITION}/recognize", photos.door).json()["result"]
    assert face["subjects"] == [{"subject": "unknown", "similarity": 0}]
    assert verify(site.admin, photos.door).json()["outcome"] == "suspended"


def test_without_the_weights_a_door_names_the_remedy(site, photos):
    reader = open_door(site, liveness="required")
    assert site.admin.get("/v1/doors").json()["doors"][0]["warning"]
    assert reader.get("/v1/session").json()["needs_challenge"]
    answer = verify(reader, photos.door, liveness="off")
    assert problem(answer) == (409, "liveness_unavailable")
    assert "SIDELIGHT_MODELS" in answer.json()["detail"]


def test_a_print_is_not_live_unless_an_admin_only_matches_pictures(site, faces, monkeypatch, tmp_path):
    use_spoofing_weights(monkeypatch, faces, tmp_path)
    live, printed = (
        min((faces / "nuaa" / kind / "0001").iterdir()).read_bytes() for kind in ("live", "print")
    )
    site.gallery.enroll("member", live)
    assert verify(site.client, live, person="member").json()["liveness"]["passed"] is True
    assert verify(site.client, printed, person="member", liveness="off").json()["outcome"] == "not_live"
    assert identify(site.client, printed).json()["decisions"][0]["outcome"] == "not_live"
    assert identify(site.admin, printed, liveness="auto").json()["decisions"][0]["outcome"] == "not_live"
    (matched,) = identify(site.admin, printed).json()["decisions"]
    assert (matched["accepted"], matched["liveness"]["checked"]) == (True, False)


def test_a_relay_that_is_down_is_not_claimed_to_have_opened(site, photos, relay):
    reader = open_door(site, unlock_url=relay.url)
    relay.answer = lambda request: request.reply(500)
    assert verify(reader, photos.door).json()["unlocked"] is False
    assert [each["unlock"] for each in attempts(site)] == ["failed"]


def test_a_door_does_not_wait_behind_other_work(site, photos, monkeypatch):
    reader, released, uploads = open_door(site), threading.Event(), min(3 * cores() + 2, 60)
    monkeypatch.setattr("sidelight.service.native.pictures._preview", lambda _: released.wait() and None)
    with ThreadPoolExecutor(uploads) as pool:
        try:
            for _ in range(uploads):
                pool.submit(site.client.post, "/v1/preview", files=images(photos.wall))
            wait_for_queue(site.admin, uploads)
            assert verify(reader, photos.door).json()["accepted"]
        finally:
            released.set()


def test_with_the_log_down_the_door_stays_shut(location, photos, relay):
    with running(location) as site:
        site.gallery.enroll("grace", photos.front)
        reader = open_door(site, unlock_url=relay.url)
        with site.gallery.database.writing() as connection:
            connection.exec_driver_sql("ALTER TABLE attempts RENAME TO elsewhere")
        assert (
            problem(verify(reader, photos.door))
            == problem(identify(reader, photos.door))
            == (503, "unavailable")
        )
    assert relay.requests == []


def test_the_log_is_filtered_summed_up_and_downloaded_in_local_time(site, photos):
    reader = open_door(site)
    site.gallery.rename("grace", "=Müller")
    for http, photo in ((reader, photos.door), (reader, photos.stranger), (site.client, photos.door)):
        verify(http, photo, person="=Müller")
    site.admin.put("/v1/settings", json={"time_zone": "Asia/Kolkata"})
    key_id = reader.get("/v1/session").json()["key"]["id"]
    filters = [
        {"search": "mull"},
        {"door": "front"},
        {"key_id": key_id, "accepted": True},
        {"until": "2001-01-01"},
    ]
    assert [len(attempts(site, **each)) for each in filters] == [3, 2, 1, 0]
    for unusable in ({"since": "lately"}, {"time_zone": "Mars"}):
        assert problem(site.admin.get("/v1/attempts.csv", params=unusable)) == (422, "invalid_request")

    text = site.admin.get("/v1/attempts.csv?accepted=true").content.decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text))
    assert (len(rows), "person" in header) == (2, True)
    assert not any(cell.startswith("=") for row in rows for cell in row)
    summary = site.admin.get("/v1/days").json()
    assert (summary["time_zone"], summary["days"][0]["person"]) == ("Asia/Kolkata", "=Müller")
    assert summary["days"][0]["first"].endswith("+05:30")
    assert "Müller" in site.admin.get("/v1/days.csv").text


def test_changes_say_which_key_made_them(site, photos):
    admin = site.http(site.key("admin", "reception"))
    start = site.access.changes.page(limit=1)[0].id
    enroll(admin, "eileen", photos.stranger)
    admin.patch("/v1/person?name=eileen", json={"name": "collins"})
    admin.get("/v1/export?person=collins")
    admin.post("/v1/doors", json={"name": "front"})
    admin.delete(f"{RECOGNITION}/subjects/collins")
    answer = admin.get("/v1/changes")
    changes = [each for each in answer.json()["changes"] if each["id"] > start]
    assert len(changes) == 5
    assert all("reception" in each["by"] for each in changes)
    assert not any(name in answer.text for name in ("eileen", "collins"))


def test_a_change_that_is_refused_in_part_changes_nothing(site):
    site.gallery.add_person("ada")
    site.access.groups.add("staff", "grace")
    site.access.groups.add("guests")
    before = site.access.changes.page()
    for address, change in (
        ("person?name=grace", {"name": "ada", "suspended": True}),
        ("person?name=grace", {"name": "ada", "merge": True, "suspended": False}),
        ("person?name=grace", {"name": "hopper", "groups": ["nobody's"]}),
        ("person?name=grace", {"name": "hopper", "last_day": "soon"}),
        ("group?name=staff", {"remove": ["grace"], "add": ["zoe"]}),
        ("group?name=staff", {"add": ["ada"], "name": "guests"}),
    ):
        assert site.admin.patch(f"/v1/{address}", json=change).is_client_error
        assert site.access.changes.page() == before

    change = {"name": "hopper", "suspended": True}
    assert site.admin.patch("/v1/person?name=grace", json=change).json().items() >= change.items()
    swapped = site.admin.patch(
        "/v1/group?name=staff", json={"name": "crew", "add": ["ada"], "remove": ["hopper"]}
    )
    assert swapped.json() == {"name": "crew", "members": ["ada"]}
