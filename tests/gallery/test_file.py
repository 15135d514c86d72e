"""An SQLite gallery's file: when it is swapped under a running process, and its journal."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from sidelight import Gallery
from sidelight.errors import StoreError
from sidelight.store import sqlite
from tests.gallery.inspection import contents

SWAPS = {
    "deleted": lambda file, other: file.unlink(),
    "deleted with its journal": lambda file, other: [
        each.unlink() for each in file.parent.glob(f"{file.name}*")
    ],
    "replaced": lambda file, other: other.replace(file),
    "copied over": lambda file, other: subprocess.check_call(["cp", other, file]),
}


@pytest.mark.parametrize("swap", SWAPS)
def test_a_process_stops_when_its_file_is_swapped_and_the_new_one_is_unharmed(
    file, tmp_path, hopper, collins, swap
):
    with Gallery(tmp_path / "other.db") as other:
        other.add_person("ada")
    running = Gallery(file)
    running.enroll("grace", hopper[0])
    assert running.verify("grace", hopper[3])

    SWAPS[swap](file, tmp_path / "other.db")
    if swap.startswith("deleted"):
        made_again = Gallery(file)
        made_again.add_person("ada")
    for use in (lambda: running.verify("grace", hopper[3]), lambda: running.enroll("eileen", collins[0])):
        with pytest.raises(StoreError, match="deleted, moved or replaced"):
            use()
    running.close()
    with Gallery(file) as new:
        assert contents(new) == {"ada": 0}


def test_a_file_that_is_moved_away_keeps_its_last_changes(file, tmp_path):
    with Gallery(file) as gallery:
        gallery.add_person("ada")
        shutil.move(file, tmp_path / "moved.db")
    assert Gallery(tmp_path / "moved.db").people() == ["ada"]


def test_an_enrollment_is_not_confirmed_if_the_file_goes_before_its_commit(file, hopper, monkeypatch):
    gallery = Gallery(file)
    monkeypatch.setattr("sidelight.store.areas.log_change", lambda *_: file.unlink())
    with pytest.raises(StoreError, match="deleted"):
        gallery.enroll("grace", hopper[0])


def test_no_other_process_can_commit_during_a_checkpoint(file, hopper, monkeypatch):
    def watch(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(file, timeout=0)) as rival:
                try:
                    rival.execute("BEGIN IMMEDIATE")
                    locked.append(False)
                except sqlite3.OperationalError:
                    locked.append(True)

    def traced(path):
        connection = connect(path)
        connection.set_trace_callback(watch)
        return connection

    locked, connect = [], sqlite._connect
    monkeypatch.setattr(sqlite, "_connect", traced)
    monkeypatch.setattr(sqlite, "CHECKPOINT_BYTES", 200_000)
    with Gallery(file) as gallery:
        for number in range(12):
            gallery.enroll(str(number), hopper[0], force=True)
        assert file.with_name("gallery.db-wal").stat().st_size < 500_000
        gallery.remove("0")
        with gallery.database.reading() as connection:
            settings = [
                connection.exec_driver_sql(f"PRAGMA {each}").scalar()
                for each in ("wal_autocheckpoint", "fullfsync")
            ]
    assert (set(locked), settings) == ({True}, [0, 1])
