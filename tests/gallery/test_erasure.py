"""After an erasure, no byte of what was erased is in an SQLite gallery's files."""

import random
import sqlite3
import uuid
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.synthetic import placeholder
from sidelight import Gallery
from sidelight.errors import StoreError
from sidelight.store.store import Store
from tests.gallery.inspection import bytes_on_disk, secrets_of

NAME = "Grace Brewster Murray Hopper"


@pytest.fixture
def enrolled(file, hopper, collins):
    with Gallery(file) as gallery:
        gallery.enroll(NAME, hopper[:2], consent="signed in Arlington")
        gallery.enroll("eileen", collins[0])
        yield gallery


def test_remove_leaves_no_byte_while_others_have_the_file_open(enrolled, file, collins):
    secrets = [*secrets_of(enrolled, NAME), b"Arlington"]
    assert all(secret in bytes_on_disk(file) for secret in secrets[:2])
    other = Gallery(file)
    other.identify(collins[0])

    enrolled.remove(NAME)

    left = bytes_on_disk(file)
    assert not [secret for secret in secrets if secret in left]
    assert other.verify("eileen", collins[1])
    assert enrolled.crop(enrolled.photos()[0].id)


def test_renaming_leaves_no_byte_of_the_old_name(enrolled, file):
    enrolled.rename(NAME, "G")
    assert b"brewster" not in bytes_on_disk(file).lower()


def test_rows_that_moved_between_pages_leave_no_copy(file, hopper):
    """Random names split index pages, and erasing many people merges pages."""
    chance, blank = random.Random(0), placeholder(hopper[0])
    people = [
        [chance.randbytes(chance.randint(*size)) for size in [(8, 60), (100, 3000)]] for _ in range(1200)
    ]
    store = Store(Gallery(file).database)
    with store.writing() as writer:
        for name, pixels in people:
            crop = replace(blank, encoded=pixels, photo=replace(blank.photo, id=str(uuid.uuid4())))
            writer.add_photo(writer.add_person(name.hex()).id, crop, np.frombuffer(name[:8] * 60, np.uint8))
    erased = chance.sample(people, 900)
    with store.writing() as writer:
        for name, _ in erased:
            writer.erase_person(writer.person(name.hex()).id)

    left = bytes_on_disk(file).replace(bytes(256), b"")
    for name, pixels in erased:
        template = np.frombuffer(name[:8], np.uint8).astype("<f4").tobytes()
        assert not [secret for secret in (name.hex()[:16].encode(), pixels[:16], template) if secret in left]


def test_an_erasure_that_a_reader_holds_up_says_so_and_is_finished_later(enrolled, file, monkeypatch):
    monkeypatch.setattr("sidelight.store.store.WAIT_SECONDS", 0)
    with closing(sqlite3.connect(file)) as backup:
        backup.executescript("BEGIN; SELECT count(*) FROM people")
        with pytest.raises(StoreError, match="stays in the gallery's files"):
            enrolled.remove(NAME)
        assert enrolled.people() == ["eileen"]
        before = bytes_on_disk(file)
        assert NAME.encode() in before
        Gallery(file).close()
        assert len(bytes_on_disk(file)) == len(before), "a try that cannot succeed must not fill the disk"

    enrolled.add_person("next")
    assert NAME.encode() not in bytes_on_disk(file)


def test_only_the_owner_can_read_the_files(enrolled, file):
    assert {each.name: each.stat().st_mode & 0o777 for each in file.parent.iterdir()} == {
        f"gallery.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm")
    }
