from datetime import UTC, datetime, timedelta

import pytest

from sidelight.service.housekeeping import sweep
from sidelight.store.service_tables import invitation_photos, invitations
from tests.service.calls import identify, images, problem
from tests.service.running import CALLS, at_once, running

INVALID = (401, "invitation_invalid")
NAME = "Wilhelmina Quackenbush"


def invite(site, person=NAME, **options):
    """The invitation's address for an admin, and a browser that has opened its link."""
    made = site.admin.post("/v1/invitations", json={"person": person, **options}).json()
    guest = site.http()
    guest.headers["x-invitation"] = made["url"].rpartition("#")[2].rpartition("=")[2]
    return f"/v1/invitations/{made['invitation']['id']}", guest


def submit(guest, *contents, agreed=True):
    return guest.post("/v1/invitation/photos", data={"agreed": agreed}, files=images(*contents))


def rows(site):
    with site.gallery.database.reading() as connection:
        return [len(connection.execute(table.select()).all()) for table in (invitations, invitation_photos)]


def test_an_invited_person_counts_only_once_approved(location, photos):
    with running(location) as site:
        site.admin = site.http(site.key("admin"))
        site.admin.post("/v1/groups", json={"name": "stuff"})
        site.admin.put("/v1/settings", json={"consent_statement": "I agree to form 12."})
        address, guest = invite(site, groups=["stuff"])
        site.admin.put("/v1/settings", json={"consent_statement": "Something that they never read."})
        site.admin.patch("/v1/group?name=stuff", json={"name": "staff"})
        assert problem(site.admin.post(f"{address}/approve")) == (422, "invalid_request")

        assert guest.get("/v1/invitation").json()["consent_statement"] == "I agree to form 12."
        assert guest.post("/v1/invitation/detect", files=images(photos.front)).json()["faces"]
        assert problem(submit(guest, photos.front, agreed=False)) == (422, "invalid_request")
        assert submit(guest, photos.wall).json()["skipped"][0]["code"] == "no_face"
        assert submit(guest, photos.wall, photos.front).json()["kept"] == 1
        assert problem(guest.get("/v1/invitation")) == INVALID
        assert site.gallery.people() == []
        assert not identify(site.admin, photos.door).json()["decisions"][0]["accepted"]

        (waiting,) = site.admin.get("/v1/invitations").json()["invitations"]
        assert (waiting["state"], waiting["photos"], waiting["groups"]) == ("waiting", [0], ["staff"])
        assert site.admin.get(f"{address}/photos/0").headers["content-type"] == "image/png"
        assert site.admin.get(f"{address}/photos/1").status_code == 404
        assert site.admin.post(f"{address}/approve").status_code == 201
        assert site.admin.post(f"{address}/approve").status_code == 404
        assert identify(site.admin, photos.door).json()["decisions"][0]["person"] == NAME
        person = site.admin.get("/v1/person", params={"name": NAME}).json()
        assert person["groups"] == ["staff"]
        assert person["photos"][0]["consent"].endswith("I agree to form 12.")
        assert rows(site) == [0, 0]


def test_the_link_opens_nothing_else(site):
    _, guest = invite(site)
    secret = guest.headers["x-invitation"]
    opened = {
        path for method, path in CALLS if guest.request(method, path).status_code not in (400, 401, 404)
    }
    assert {path.removeprefix("/v1/invitation") for path in opened} == {"", "/photos", "/detect", "/preview"}
    for path in ("/v1/session", "/v1/kiosk/pair"):
        assert guest.post(path, json={"secret": secret}).status_code == 401


def test_the_guest_learns_nobody_and_the_usual_checks_meet_the_admin(site, photos):
    address, guest = invite(site)
    answer = submit(guest, photos.door)
    assert (answer.status_code, answer.json()["skipped"]) == (201, [])
    refused = site.admin.post(f"{address}/approve")
    assert (problem(refused), refused.json()["other_person"]) == ((409, "already_enrolled"), "grace")
    assert site.admin.post(f"{address}/approve", json={"person": "grace"}).status_code == 201

    address, guest = invite(site, "grace")
    submit(guest, photos.stranger)
    assert problem(site.admin.post(f"{address}/approve")) == (422, "different_person")
    assert (site.gallery.people(), site.gallery.count_photos()) == (["grace"], 2)


def test_a_double_tap_submits_once(site, photos):
    _, guest = invite(site)
    assert sorted(at_once(2, [guest], lambda each: submit(each, photos.stranger).status_code)) == [201, 401]
    assert rows(site) == [1, 1]


@pytest.mark.parametrize(
    "end", ["withdrawn", "expired", "erased", "erased after enrolling otherwise", "everyone erased"]
)
def test_an_invitation_that_ends_leaves_nothing(site, photos, tmp_path, monkeypatch, end):
    if end == "erased":
        site.gallery.add_person(NAME)
    (address, guest), (other_address, unused) = invite(site), invite(site)
    submit(guest, photos.stranger)
    png = site.admin.get(f"{address}/photos/0").content
    if end == "withdrawn":
        assert all(site.admin.delete(each).status_code == 204 for each in (address, other_address))
    elif end == "expired":
        monkeypatch.setattr("sidelight.access.invitations._now", lambda: datetime.now(UTC) + timedelta(15))
        assert problem(unused.get("/v1/invitation")) == INVALID
        sweep(site.service)
    elif end == "everyone erased":
        site.gallery.remove_everyone()
    else:
        if end != "erased":
            site.gallery.add_person(NAME)
        site.gallery.remove(NAME)
    assert (problem(unused.get("/v1/invitation")), rows(site)) == (INVALID, [0, 0])
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"uackenbush" not in stored
    assert not any(png[start : start + 64] in stored for start in range(100, len(png) - 100, 2000))
