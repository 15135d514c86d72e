"""Each fault gives a clear error, accepts nobody by mistake, and is over when its cause is."""

import itertools
import sqlite3
import subprocess
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import update

from sidelight import Gallery, SidelightError
from sidelight.errors import InvalidArgumentError, StoreError
from sidelight.store import formats, schema
from tests.gallery import workers
from tests.gallery.inspection import contents
from tests.postgres import run_sql, server_url

SERVER_SCRIPT = Path(__file__).parents[2] / ".ci" / "postgres"


def test_eight_processes_create_enroll_verify_and_erase_at_once(processes, location, hopper, collins):
    barrier = processes.Barrier(8)
    running = [
        processes.Process(target=workers.enroll_and_verify, args=(location, number, *pair, barrier))
        for number, pair in enumerate([(hopper[0], collins[0]), (collins[0], hopper[0])] * 4)
    ]
    for process in running:
        process.start()
    for process in running:
        process.join()

    assert [process.exitcode for process in running] == [0] * 8
    assert contents(Gallery(location)) == {
        f"{worker}-{number}": 1 for worker in range(8) for number in (1, 2, 3)
    }


def test_another_process_makes_the_file_between_two_looks(file, monkeypatch):
    real_stat, looks = Path.stat, itertools.count()

    def stat(path, **options):
        try:
            return real_stat(path, **options)
        finally:
            if path == file and next(looks) == 0:
                file.touch()

    monkeypatch.setattr(Path, "stat", stat)
    with Gallery(file) as gallery:
        gallery.add_person("grace")
        assert gallery.people() == ["grace"]
    assert next(looks) > 0


def test_a_full_disk(processes, file, hopper, collins):
    assert workers.run(processes, workers.fill_the_disk, file, hopper, collins) == 0
    assert contents(Gallery(file)) == {"eileen": 1, "grace": 1}


def test_a_read_only_folder_or_file(processes, hopper):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        assert workers.run(processes, workers.use_read_only, Path(folder), hopper) == 0


def another_database(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE TABLE people (name)")


@pytest.mark.parametrize(
    "make",
    [another_database, lambda file: file.write_text("x"), lambda file: file.write_bytes(b"\xff\xd8" * 4000)],
)
def test_a_file_that_is_not_a_gallery_is_left_as_it_is(file, make):
    make(file)
    before = file.read_bytes()
    with pytest.raises(StoreError, match=r"gallery\.db: this file is not a sidelight gallery"):
        Gallery(file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


def test_a_gallery_that_is_cut_off(file, hopper):
    with Gallery(file) as gallery:
        gallery.enroll("grace", hopper)
    file.write_bytes(file.read_bytes()[:50_000])
    with pytest.raises(StoreError, match="damaged"):
        Gallery(file).verify("grace", hopper[0])


def test_a_postgres_database_with_other_peoples_tables(postgres):
    run_sql(postgres, "CREATE TABLE people (name text)")
    with pytest.raises(StoreError, match="'people' is in the way"):
        Gallery(postgres)


def test_locations_that_cannot_be_galleries(tmp_path):
    with pytest.raises(StoreError, match="folder"):
        Gallery(tmp_path)
    for location in ("", None, "mysql://localhost/faces"):
        with pytest.raises(InvalidArgumentError, match="path"):
            Gallery(location)


def test_any_path_can_be_a_gallery(tmp_path):
    file = tmp_path / "new folder" / "équipe?mode=ro#100%.db"
    Gallery(file).add_person("grace")
    assert Gallery(str(file), create=False).people() == ["grace"]


def test_a_tilde_is_a_home_folder_only_if_there_is_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for location, file in (("~/team.db", "home/team.db"), ("~old team.db", "~old team.db")):
        Gallery(location).close()
        assert (tmp_path / file).exists()


def test_a_missing_gallery_need_not_be_made(location):
    for _ in range(2):
        with pytest.raises(StoreError, match="no gallery"):
            Gallery(location, create=False)


def test_a_database_that_is_made_again_is_not_served_from_a_cache(postgres, hopper, collins):
    with Gallery(postgres) as running:
        running.enroll("member", hopper[0])
        assert running.verify("member", hopper[3])
        run_sql(postgres, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        with Gallery(postgres) as new:
            new.enroll("member", collins[0])
        assert not running.verify("member", hopper[3])


def test_a_closed_gallery_decides_nothing(team, hopper):
    assert team.verify("grace", hopper[0])
    team.close()
    with pytest.raises(StoreError, match="closed"):
        team.verify("grace", hopper[0])


def test_a_gallery_from_a_newer_version(team, location, hopper):
    def set_format(number):
        with team.database.writing() as connection:
            connection.execute(update(schema.gallery).values(format=number))

    assert team.verify("grace", hopper[0])
    set_format(99)
    for use in (
        lambda: Gallery(location),
        lambda: team.verify("grace", hopper[0]),
        lambda: team.remove("grace"),
    ):
        with pytest.raises(StoreError, match=r"newer version.*upgrade"):
            use()
    set_format(formats.current_format())
    assert team.verify("grace", hopper[0])


@pytest.fixture
def own_server():
    server_url()
    if subprocess.run([SERVER_SCRIPT, "installed"], check=False).returncode:
        pytest.skip("this test stops a server of its own; `.ci/postgres start` installs one")
    with tempfile.TemporaryDirectory() as folder:

        def command(verb):
            return subprocess.check_output([SERVER_SCRIPT, verb, folder], text=True).strip()

        try:
            yield command
        finally:
            command("stop")


def test_the_server_crashing_and_restarting_under_load(own_server, hopper, collins):
    url = own_server("start")
    gallery, idle = Gallery(url), Gallery(url)
    gallery.enroll("grace", hopper[0])
    confirmed, errors, finished = [], [], threading.Event()

    def load(worker):
        for number in itertools.takewhile(lambda _: not finished.wait(0.02), itertools.count()):
            try:
                assert not gallery.verify("grace", collins[0])
                gallery.enroll(f"{worker}-{number}", collins[:2], force=True)
                confirmed.append(f"{worker}-{number}")
            except StoreError as error:
                errors.append(str(error))

    def wait_for_three_more(results):
        wanted = len(results) + 3
        while len(results) < wanted and not any(each.done() for each in running):
            time.sleep(0.01)

    with ThreadPoolExecutor(3) as pool:
        running = [pool.submit(load, worker) for worker in range(3)]
        try:
            wait_for_three_more(confirmed)
            own_server("stop")
            wait_for_three_more(errors)
            with pytest.raises(StoreError):
                gallery.verify("grace", hopper[0])
            own_server("start")
            wait_for_three_more(confirmed)
        finally:
            finished.set()
    for each in running:
        each.result()

    assert idle.verify("grace", hopper[3])  # its connection died unnoticed, and costs no request
    stored = contents(gallery)
    assert {stored[name] for name in confirmed} == {stored[name] for name in stored if name != "grace"} == {2}
    assert all(error.startswith("postgresql://sidelight@127.0.0.1") for error in errors)


@pytest.mark.parametrize(
    "shape",
    [
        "postgresql://sidelight:{secret}@{server}/postgres",
        "postgres://sidelight@{server}/postgres?password={secret}",
        "postgresql://sidelight:x@{secret}@{server}/postgres",
        "postgresql://sidelight:{secret}/{server}/postgres",
        "postgresql:/sidelight:{secret}@{server}/postgres",
        "postgresql+asyncpg://sidelight:{secret}@{server}/postgres",
        "postgresql://sidelight:{secret}@{server}/postgres?unheard_of=1",
    ],
)
def test_no_error_shows_the_password(shape, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    secret, server = "hunter2", server_url().rpartition("@")[2].partition("/")[0]
    with pytest.raises(SidelightError) as raised:
        Gallery(shape.format(secret=secret, server=server), create=False)
    assert secret not in "".join(traceback.format_exception(raised.value))
