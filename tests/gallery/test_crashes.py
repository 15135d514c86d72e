"""kill -9 in the middle of each kind of change leaves all of it or none."""

import itertools
import signal
import time
from contextlib import suppress

from sqlalchemy import inspect, text

from sidelight import Gallery
from sidelight.store import formats
from tests.gallery import workers
from tests.gallery.inspection import bytes_on_disk, contents, secrets_of

TEAM = {"eileen": 1, "grace": 2}


def crashes(processes, *work, stride=1):
    """Crash the work later each time, until it gets through."""
    for changes in itertools.count(1, stride):
        status = workers.run(processes, workers.die_after, changes, *work)
        if status == 0:
            assert changes > 1
            return
        assert status == -signal.SIGKILL
        yield


def test_creation(processes, location):
    assert list(crashes(processes, workers.call, location, "people", stride=4))
    assert contents(Gallery(location)) == {}


def test_enrollment(processes, team, location, hopper):
    for _ in crashes(processes, workers.call, location, "enroll", "grace", hopper[2:], stride=3):
        assert contents(team) == TEAM
    assert contents(team) == {**TEAM, "grace": 4}


def test_erasure(processes, team, location):
    for _ in crashes(processes, workers.call, location, "remove", "grace"):
        if contents(team) != TEAM:
            break
    assert contents(team) == {"eileen": 1}


def test_an_erasure_cut_short_after_its_commit_is_scrubbed_on_opening(processes, file, hopper):
    gallery = Gallery(file)
    gallery.enroll("Hopper", hopper[0])
    secrets = secrets_of(gallery, "Hopper")
    next(None for _ in crashes(processes, workers.call, file, "remove", "Hopper") if not gallery.people())
    assert b"Hopper" in bytes_on_disk(file)

    Gallery(file)
    left = bytes_on_disk(file)
    assert not [secret for secret in secrets if secret in left]


def test_rebuild(processes, team, location, hopper):
    before = team.scores(hopper[3])
    for _ in crashes(processes, workers.rebuild_for_dlib, location, stride=4):
        with Gallery(location) as reopened:
            assert (reopened.engine_name, contents(reopened), reopened.scores(hopper[3])) == (
                "sface",
                TEAM,
                before,
            )
    assert (team.engine_name, contents(team)) == ("dlib", TEAM)


def test_migration(processes, team, location, monkeypatch):
    for _ in crashes(processes, workers.upgrade, location):
        with Gallery(location) as reopened, reopened.database.reading() as connection:
            assert "nickname" not in {column["name"] for column in inspect(connection).get_columns("people")}
            assert contents(reopened) == TEAM

    monkeypatch.setattr(formats, "UPGRADES", (*formats.UPGRADES, workers.add_nicknames))
    with Gallery(location) as upgraded, upgraded.database.reading() as connection:
        assert set(connection.scalars(text("SELECT nickname FROM people"))) == {"GRACE", "EILEEN"}
        assert contents(upgraded) == TEAM


def test_each_confirmed_enrollment_survives_a_kill_at_any_moment(processes, gallery, location, hopper):
    confirmed = set()
    for delay in (0.003, 0.011, 0.029):
        receiver, sender = processes.Pipe(duplex=False)
        process = processes.Process(
            target=workers.enroll_for_ever, args=(location, f"{delay}/", hopper[:2], sender)
        )
        process.start()
        sender.close()
        confirmed.add(receiver.recv())
        time.sleep(delay)
        process.kill()
        with suppress(EOFError):
            while True:
                confirmed.add(receiver.recv())
        process.join()

    stored = contents(gallery)
    assert confirmed <= stored.keys()
    assert set(stored.values()) == {2}
