import csv
import time

from sidelight import Gallery
from sidelight.access import Access


def test_from_a_new_door_to_its_log(sidelight):
    assert sidelight("groups add staff grace").out == "The group staff has 1 member.\n"
    added = sidelight("doors add front --allow staff --unlock-url http://u:hunter@127.0.0.1:9/on")
    assert (added.status, added.out) == (0, "The door front allows staff.\n")
    assert "SIDELIGHT_MODELS" in added.err
    assert (
        "hunter"
        not in sidelight("doors list").out + sidelight("doors list --json").out + sidelight("changes").out
    )
    sidelight("doors change front --liveness off --unlock-url none --time-zone Asia/Tokyo")
    assert sidelight("doors change front --unlock-method post --json").json["unlock_method"] == "POST"
    secret = sidelight("keys create reader --door front").out.strip()
    with Gallery("sidelight.db") as gallery:
        access = Access(gallery)
        checkpoint = access.checkpoint(access.keys.find(secret))
        assert checkpoint.verify("grace", "door.jpg")
        assert sidelight("suspend grace --json").json["suspended"]
        assert not checkpoint.verify("grace", "door.jpg")
    rows = list(csv.DictReader(sidelight("attempts --door front --csv").out.splitlines()))
    assert [(row["person"], row["outcome"], row["offset"]) for row in rows] == [
        ("grace", "match", "UTC+09:00"),
        ("grace", "suspended", "UTC+09:00"),
    ]
    assert [
        row["outcome"] for row in sidelight("attempts --refused --person GRA --key reader --json").json
    ] == ["suspended"]
    assert "--before 2" in sidelight("attempts --limit 1").err
    assert [day["person"] for day in sidelight("attempts --daily --json").json] == ["grace"]
    assert "command line" in sidelight("changes --json").json[0]["by"]


def test_changing_one_group_of_a_door_leaves_the_others_and_their_hours(sidelight):
    sidelight("groups add staff grace")
    sidelight("groups add cleaners")
    sidelight("doors add front --allow staff --hours 'Mon-Fri 08:00-18:00'")
    sidelight("doors change front --allow cleaners --hours sat")
    assert sidelight("doors change front --allow STAFF --json").json["allow"] == [
        {"group": "cleaners", "hours": "sat"},
        {"group": "staff", "hours": "mon-fri 08:00-18:00"},
    ]
    assert (
        sidelight("doors change front --disallow staff --hours always").out
        == "The door front allows cleaners.\n"
    )
    for mistake in (
        "doors change front",
        "doors change front --disallow stuff",
        "groups remove staff",
        "doors add lab --hours sat",
    ):
        assert sidelight(mistake).status == 2


def test_keys_have_their_terms(sidelight):
    assert sidelight("keys create a --require-challenge --json").json["liveness"] == "challenge"
    assert sidelight("keys create b --liveness challenge --json").json["require_challenge"]
    assert sidelight("keys create c --role admin --may-erase-everyone --json").json["may_erase_everyone"]
    assert sidelight("keys change a --liveness auto --rate-limit 5 --json").json["rate_limit"] == 5
    assert sidelight("keys create d --require-challenge --liveness off").status == 2
    assert sidelight("keys revoke b").out == "Revoked key 2 (b).\n"


def test_retention_says_what_it_would_erase_and_waits_for_a_yes(sidelight, clock):
    assert sidelight("retention --log-days 90 --json").json["face_days"] is None
    clock.now = time.time() + 10 * 24 * 3600
    asked = sidelight("retention --face-days 5")
    assert (asked.status, "grace" in asked.err, len(sidelight("people --json").json)) == (2, True, 1)
    assert sidelight("retention --face-days 5 --yes --json").json["log_days"] == 90
    assert sidelight("people --json").json == []
