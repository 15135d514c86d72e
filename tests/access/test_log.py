import csv
import io
import json
import zipfile
from datetime import datetime

import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.access import (
    Access,
    ChallengeInvalidError,
    ChallengeRequiredError,
    Filter,
    NotFoundError,
    Retention,
)
from sidelight.errors import InvalidArgumentError, UnknownPersonError
from sidelight.store.access_tables import attempts
from tests.access.relays import logged, only_sqlite
from tests.gallery import format_1


def table(pieces):
    return list(csv.DictReader(io.StringIO("".join(pieces).removeprefix("\ufeff"))))


def test_every_refusal_has_a_row_and_no_unenrolled_name_is_stored(access, anywhere, hopper, tmp_path, clock):
    strict = access.checkpoint(access.keys.create("strict", liveness="challenge")[0])
    with pytest.raises(UnknownPersonError) as unknown:
        anywhere.verify("GRACE", hopper[1])
    assert "grace" not in str(unknown.value)
    with pytest.raises(UnknownPersonError):
        anywhere.verify("Zebedee", Image.new("RGB", (64, 64), "grey"))
    assert anywhere.identify(Image.new("RGB", (64, 64), "grey")) == []
    with pytest.raises(ChallengeRequiredError):
        strict.verify("grace", hopper[1])
    late, *_ = (strict.challenge() for _ in range(3))
    with pytest.raises(ChallengeInvalidError):
        anywhere.verify("Zebedee", hopper[1], challenge=late.id)
    clock.advance(61)
    with pytest.raises(ChallengeInvalidError):
        strict.verify("grace", hopper[1], challenge=late.id)
    access.sweep()
    assert logged(access) == [
        *[(None, "unknown_person")] * 2,
        (None, "no_face"),
        ("grace", "challenge_missing"),
        (None, "challenge_invalid"),
        (None, "challenge_expired"),
        ("grace", "challenge_expired"),
    ]
    assert not any(b"Zebedee" in path.read_bytes() for path in tmp_path.glob("gallery.db*"))


def test_filters_and_pages(access, front, anywhere, hopper, collins, clock):
    access.gallery.enroll("Grace Müller", collins[0])
    twin_key = access.keys.create("app")[0]
    clock.set("2027-03-01T23:30+01:00")
    first = front.verify("grace", hopper[1]).attempt
    clock.advance(3600)
    second = anywhere.verify("Grace Müller", hopper[1]).attempt
    third = access.checkpoint(twin_key).identify(collins[1])[0].attempt

    def found(**filters):
        return access.log.page(Filter(time_zone="Europe/Berlin", **filters))

    assert found() == [third, second, first]
    assert found(until="2027-03-01") == found(door="front") == found(person="grace") == [first]
    assert found(since="2027-03-02T00:30") == found(person="muller") == [third, second]
    assert found(search="GRACE", accepted=True) == [third, first]
    assert found(accepted=False) == found(outcome="no_match") == [second]
    assert found(key_id=twin_key.id) == [third]
    assert found(search="%") == []
    assert access.log.page(before=third.id, limit=1) == [second]
    for mistake in ({"since": "1 March"}, {"until": "9999-12-31"}, {"outcome": "ok"}, {"person": "\0"}):
        with pytest.raises(InvalidArgumentError):
            found(**mistake)
    with pytest.raises(NotFoundError):
        found(door="frnt")


def test_days_are_right_across_midnight_and_daylight_saving(access, front, hopper, collins, clock):
    for moment in (
        "2027-10-30T21:59Z",
        "2027-10-30T22:00Z",
        "2027-10-31T12:00Z",
        "2027-10-31T22:30Z",
        "2028-03-01T08:00Z",
    ):
        clock.set(moment)
        front.verify("grace", hopper[1])
        clock.advance(10)
        front.verify("grace", collins[0])
    at_front = Filter(door="front")
    assert [tuple(row.values()) for row in table(access.log.days_csv(at_front))] == [
        ("2027-10-30", "grace", "23:59:00", "23:59:00", "0.00"),
        ("2027-10-31", "grace", "00:00:00", "23:30:00", "24.50"),
        ("2028-03-01", "grace", "09:00:00", "09:00:00", "0.00"),
    ]
    (day,) = access.log.days(Filter(door="front", since="2027-10-31", until="2027-10-31T18:00"))
    assert day.last == datetime.fromisoformat("2027-10-31T13:00+01:00")


def test_csv_is_whole_in_local_time_and_holds_no_formula(access, front, hopper, clock, monkeypatch):
    monkeypatch.setattr("sidelight.access.log._ROWS_AT_ONCE", 2)
    name = '=cmd("Zoë");@x, y'
    access.gallery.rename("grace", name)
    access.doors.change("front", name="-1")
    clock.set("2027-07-01T06:00Z")
    ids = [str(front.verify(name, hopper[1]).attempt.id) for _ in range(5)]
    rows = table(access.log.csv(Filter(door="-1")))
    assert [row["id"] for row in rows] == ids
    wanted = {
        "time": "2027-07-01 08:00:00",
        "person": "'=cmd(\"Zoë\");'@x, y",
        "door": "'-1",
        "accepted": "yes",
    }
    assert wanted.items() <= rows[0].items()


def test_changes_say_who_did_what_and_erasure_reaches_them(access, front, hopper, collins, tmp_path):
    key = access.keys.create("boss", "admin")[0]
    boss = access.by(key)
    boss.gallery.rename("grace", "Amazing Grace")
    front.verify("Amazing Grace", hopper[1])
    front.identify(collins[0])
    boss.rights.suspend("Amazing Grace")
    boss.doors.change("front", liveness="auto")
    boss.gallery.export(tmp_path / "one.zip", "Amazing Grace")
    with zipfile.ZipFile(tmp_path / "one.zip") as archive:
        (attempt,) = json.loads(archive.read(next(name for name in archive.namelist() if "attempts" in name)))
    assert (attempt["outcome"], attempt["door"], attempt["key"]) == ("match", "front", "reader")
    assert access.changes.page()[0].subject == "Amazing Grace"
    boss.gallery.remove("Amazing Grace")
    by_boss = [each for each in reversed(access.changes.page()) if each.key_id == key.id]
    assert [(each.action, each.subject, each.erased) for each in by_boss] == [
        ("renamed", None, True),
        ("suspended", None, True),
        ("changed_door", "front", False),
        ("exported", None, True),
        ("erased", None, True),
    ]
    assert logged(access, "person", "erased") == [(None, True), (None, False)]
    assert access.groups.get("staff").members == ()
    assert not any(b"Amazing" in path.read_bytes() for path in tmp_path.glob("gallery.db*"))


def test_the_logs_period_erases_no_face_and_each_says_first_what_it_would_erase(access, front, hopper, clock):
    front.verify("grace", hopper[1])
    clock.advance(10 * 24 * 3600)
    assert not access.retention.preview(Retention(11, 11))
    due = access.retention.preview(Retention(9, 9))
    assert (due.attempts, due.photos, due.people) == (1, 1, ("grace",))
    access.retention.set(Retention(log_days=9))
    access.sweep()
    assert (logged(access), access.gallery.people()) == ([], ["grace"])
    assert [each.subject for each in access.changes.page()] == ["retention"]
    access.retention.set(Retention(face_days=9))
    access.sweep()
    assert access.gallery.people() == []


def test_a_flood_through_one_key_evicts_only_its_own_rows(access, front, anywhere, hopper, monkeypatch):
    monkeypatch.setattr("sidelight.access.retention.ATTEMPTS_KEPT", 4)
    kept = [front.verify("grace", hopper[1]).attempt]
    flood = [anywhere.verify("grace", hopper[1]).attempt for _ in range(6)]
    access.sweep()
    assert access.log.page()[::-1] == kept + flood[-3:]


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_a_follower_gets_each_row_once_even_if_it_commits_late(access, front, anywhere, hopper):
    follower = access.log.follow()
    row = {
        "at": 1,
        "action": "camera",
        "outcome": "no_match",
        "had_person": False,
        "camera": "porch",
        "tries": 1,
    }
    with access.gallery.database.writing() as slow:
        slow.execute(attempts.insert(), row)
        anywhere.verify("grace", hopper[1])
        at_door = front.verify("grace", hopper[1]).attempt
        assert follower.poll() == [at_door]
    assert [each.camera for each in follower.poll()] == ["porch"]
    assert follower.poll() == []


@only_sqlite
def test_a_claimed_name_is_not_a_recognised_one(front, hopper, collins):
    assert front.verify("grace", collins[0]).attempt.recognised is None
    assert front.verify("grace", hopper[1]).attempt.recognised == "grace"


def test_format_1_keeps_its_keys_log_lockouts_and_retention(location):
    with Gallery(format_1.restore(location)) as gallery:
        access = Access(gallery)
        assert access.retention.get() == Retention(90, 90)
        admin = access.keys.find(format_1.ADMIN_SECRET)
        assert (admin.role, admin.may_erase_everyone) == ("admin", False)
        assert access.keys.find(format_1.CLIENT_SECRET).require_challenge
        old = access.log.page()
        assert logged(access, "key", "outcome", "erased") == [
            ("door", "match", False),
            ("office", "no_match", False),
            ("door", "no_match", False),
        ]
        assert [(each.key, each.failures) for each in access.lockouts.all(counting=True)] == [("door", 1)]
        assert not access.settings.mark_started()
        assert access.keys.create("new")[0].id == 4
        assert access.checkpoint(admin).identify(Image.new("RGB", (64, 64))) == []
        assert access.log.newest_id() > old[0].id
