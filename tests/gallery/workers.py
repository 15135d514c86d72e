"""What the tests run in other processes."""

import itertools
import os
import resource
import signal
import sys

import alembic.operations  # noqa: F401  (imported once, before the processes fork)
import pytest
from sqlalchemy import Column, Engine, Text, event

import sidelight.gallery.archive
import sidelight.methods.adaptive
import sidelight.store.postgres
import sidelight.store.sqlite  # noqa: F401
from sidelight import Gallery
from sidelight.engines.runtime import openvino
from sidelight.errors import DifferentPersonError, StoreError
from sidelight.gallery.enrollment import Enrollment
from sidelight.store import areas, formats

NOBODY = 65534
REFUSED = 3
CHANGES = ("INSERT", "UPDATE", "DELETE", "ALTER", "CREATE TABLE")

openvino()


def run(processes, work, *arguments):
    process = processes.Process(target=work, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def die_after(changes, work, location, *arguments):
    """kill -9 this process once so many statements have changed something."""
    count = itertools.count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def watch(connection, cursor, statement, *_):
        if statement.strip().startswith(CHANGES) and next(count) == changes:
            os.kill(os.getpid(), signal.SIGKILL)

    work(location, *arguments)


def call(location, method, *arguments):
    getattr(Gallery(location), method)(*arguments)


def rebuild_for_dlib(location):
    Gallery(location).rebuild(engine="dlib")


def add_nicknames(operations):
    operations.add_column("people", Column("nickname", Text))
    operations.execute("UPDATE people SET nickname = upper(name)")


def upgrade(location):
    formats.UPGRADES = (*formats.UPGRADES, add_nicknames)
    Gallery(location)


def enroll_for_ever(location, prefix, samples, confirmed):
    gallery = Gallery(location)
    for number in itertools.count():
        gallery.enroll(f"{prefix}{number}", samples, force=True)
        confirmed.send(f"{prefix}{number}")


def enroll_and_verify(location, worker, own, other, barrier):
    barrier.wait()
    with Gallery(location) as gallery:
        for number in range(4):
            name = f"{worker}-{number}"
            gallery.enroll(name, own, force=True)
            assert gallery.verify(name, own).person == name
            assert not gallery.verify(name, other)
        gallery.remove(f"{worker}-0")


def enroll_in_step(location, name, face, barrier):
    """Every process has made its first check before any stores."""
    commit = Enrollment._commit
    Enrollment._commit = lambda *arguments: (barrier.wait(120), commit(*arguments))[1]
    try:
        Gallery(location).enroll(name, face)
    except DifferentPersonError:
        sys.exit(REFUSED)


def die_at_log(location, method, *arguments):
    """kill -9 when every face has been written out, and the change is about to be logged."""
    areas.log_change = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    call(location, method, *arguments)


def fill_the_disk(file, hopper, collins):
    gallery = Gallery(file)
    gallery.enroll("grace", hopper[0])
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (file.with_name(f"{file.name}-wal").stat().st_size + 20_000, room[1])
    )
    with pytest.raises(StoreError, match="full"):
        gallery.enroll("eileen", collins)
    assert gallery.people() == ["grace"]
    assert [gallery.identify(each[3])[0].person for each in (hopper, collins)] == ["grace", None]

    resource.setrlimit(resource.RLIMIT_FSIZE, room)
    gallery.enroll("eileen", collins[0])
    assert gallery.verify("eileen", collins[3])


def use_read_only(folder, hopper):
    with Gallery(folder / "warm-up.db") as gallery:  # loads all that a less privileged user could not read
        gallery.enroll("grace", hopper[0])
        gallery.verify("grace", hopper[3])
    if os.geteuid() == 0:  # root ignores permissions
        os.chown(folder, NOBODY, -1)
        os.seteuid(NOBODY)
    file = folder / "gallery.db"
    with Gallery(file) as gallery:
        gallery.enroll("grace", hopper[0])

    for locked, mode, location in [
        (folder, 0o500, folder / "new.db"),
        (folder, 0o500, file),
        (file, 0o400, file),
    ]:
        locked.chmod(mode)
        with pytest.raises(StoreError, match=r"read-only|Permission denied"):
            Gallery(location).add_person("eileen")
        locked.chmod(mode | 0o200)
        with Gallery(file) as gallery:
            gallery.add_person("eileen")
            gallery.remove("eileen")
            assert gallery.verify("grace", hopper[3])
