"""After an erasure, no byte of what was erased is in an SQLite gallery's files."""

import random
import re
import sqlite3
import uuid
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import text

from benchmarks.synthetic import placeholder
from sidelight import Gallery
from sidelight.store.store import Store
from tests.gallery.format_1 import restore
from tests.gallery.inspection import bytes_on_disk, secrets_of
from tests.postgres import run_sql
from tests.support import wait_for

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
    gallery = Gallery(file)
    store = Store(gallery.database)
    with store.writing(gallery.actor) as writer:
        for name, pixels in people:
            crop = replace(blank, encoded=pixels, photo=replace(blank.photo, id=str(uuid.uuid4())))
            writer.add_photo(writer.add_person(name.hex()).id, crop, np.frombuffer(name[:8] * 60, np.uint8))
    erased = chance.sample(people, 900)
    with store.writing(gallery.actor) as writer:
        writer.erase_people([writer.person(name.hex()).id for name, _ in erased])
    assert gallery.finish_erasures()

    left = bytes_on_disk(file).replace(bytes(256), b"")
    for name, pixels in erased:
        template = np.frombuffer(name[:8], np.uint8).astype("<f4").tobytes()
        assert not [secret for secret in (name.hex()[:16].encode(), pixels[:16], template) if secret in left]


@contextmanager
def long_reader(file):
    with closing(sqlite3.connect(file)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM people")
        yield


def test_an_erasure_that_a_reader_holds_up_returns_and_is_finished_by_itself(enrolled, file, caplog):
    secrets = secrets_of(enrolled, NAME)
    with long_reader(file):
        enrolled.remove(NAME)
        assert (enrolled.people(), enrolled.finish_erasures()) == (["eileen"], False)
        assert "as soon as it can" in caplog.text
        before = bytes_on_disk(file)
        assert NAME.encode() in before
        Gallery(file).close()
        assert len(bytes_on_disk(file)) == len(before), "a try that cannot succeed must not fill the disk"

    wait_for(lambda: not [secret for secret in secrets if secret in bytes_on_disk(file)])


def test_a_running_process_finishes_the_scrub_of_one_that_ended(enrolled, file, collins):
    with long_reader(file), Gallery(file) as command:
        command.remove(NAME)
    assert NAME.encode() in bytes_on_disk(file)
    enrolled.identify(collins[0])
    wait_for(lambda: NAME.encode() not in bytes_on_disk(file))


@pytest.mark.parametrize("upgraded", [False, True])
def test_postgresql_keeps_no_statistics_of_people(postgres, hopper, collins, upgraded):
    if upgraded:
        run_sql(
            restore(postgres), "INSERT INTO people (name, folded_name) VALUES ('Hopper', 'hopper'); ANALYZE"
        )
    with Gallery(postgres) as gallery:
        gallery.enroll(NAME, hopper[:2], consent="signed in Arlington", force=True)
        gallery.enroll("eileen", collins[0])
        run_sql(postgres, "ANALYZE")
        gallery.remove(NAME)
        with gallery.database.reading() as connection:
            sampled = connection.execute(text("SELECT * FROM pg_stats WHERE schemaname = 'public'")).all()
    assert {"people", "photos", "templates"} <= {row.tablename for row in sampled}
    assert not [row for row in sampled if re.search("hopper|arlington|eileen", str(row), re.IGNORECASE)]
    assert not {row.attname for row in sampled} & {"vector", "key", "png", "face"}
    assert not [row for row in sampled if row.tablename.startswith("search_keys_by")]


def test_only_the_owner_can_read_the_files(enrolled, file):
    assert {each.name: each.stat().st_mode & 0o777 for each in file.parent.iterdir()} == {
        f"gallery.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm")
    }
