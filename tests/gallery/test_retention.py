"""A face's retention period runs from its person's last match."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from sidelight import Gallery
from sidelight.store import schema
from tests.gallery.format_1 import restore
from tests.support import wait_for

YESTERDAY = datetime.now(UTC) - timedelta(days=1)

MATCHES = {
    "verify": lambda gallery, face: gallery.verify("grace", face),
    "identify": lambda gallery, face: gallery.identify(face),
    "identify_many": lambda gallery, face: list(gallery.identify_many([face])),
    "compare": lambda gallery, face: gallery.compare(gallery.photos("grace")[0], face),
}


def let_years_pass(gallery):
    with gallery.database.writing() as connection:
        connection.execute(schema.activity.update().values(at=1e9))


def test_any_match_keeps_a_person_and_a_refusal_does_not(team, location, hopper, collins):
    team.add_person("no photos yet")
    for way, match in MATCHES.items():
        let_years_pass(team)
        with Gallery(location) as other:
            assert not other.verify("eileen", hopper[3])
            assert not other.verify("eileen", collins[3], liveness="required")
            match(other, hopper[3])
            assert team.inactive_since(YESTERDAY) == ["eileen"], way
    assert team.remove_inactive_since(YESTERDAY) == (1, 1)
    assert team.people() == ["grace", "no photos yet"]


def test_enrolling_merging_and_upgrading_start_the_period(location, hopper, collins):
    with Gallery(restore(location)) as gallery:
        assert gallery.inactive_since(YESTERDAY) == []
        let_years_pass(gallery)
        assert gallery.inactive_since(YESTERDAY) == ["Grace Hopper"]
        gallery.enroll("Zoë", collins[0])
        gallery.rename("Zoë", "Grace Hopper", merge=True)
        assert gallery.person("Grace Hopper").active_at > YESTERDAY


@pytest.mark.parametrize("ending", ["open", "closed"])
def test_a_match_does_not_wait_for_a_writer_and_is_recorded_after_it(file, hopper, ending):
    with Gallery(file) as gallery, Gallery(file) as other:
        gallery.enroll("grace", hopper[0])
        let_years_pass(gallery)
        with closing(sqlite3.connect(file)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert gallery.verify("grace", hopper[3])
            assert other.inactive_since(YESTERDAY) == ["grace"]
        if ending == "closed":
            gallery.close()
        wait_for(lambda: not other.inactive_since(YESTERDAY))
