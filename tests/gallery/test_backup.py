"""A backup keeps everything, and neither it nor an export harms another file or leaves faces behind."""

import shutil
import signal
import zipfile

import pytest
from sqlalchemy import select

from sidelight import Gallery
from sidelight.errors import ArchiveError, StoreError
from sidelight.gallery import archive_name
from sidelight.store import schema
from tests.gallery import workers
from tests.gallery.format_1 import restore
from tests.gallery.inspection import contents


def rows_of(gallery):
    """Search keys differ in precision between the databases, and crops in their padding."""
    with gallery.database.reading() as connection:
        return {
            table.name: connection.execute(
                select(*(each for each in table.c if each.name not in ("key", "padding"))).order_by(
                    *table.primary_key
                )
            ).all()
            for table in schema.metadata.sorted_tables
        }


def test_everything_survives_a_backup_to_postgresql_and_from_there_to_a_file(
    file, postgres, tmp_path, hopper, collins
):
    with Gallery(restore(file)) as original:
        original.warm_up()
        before = rows_of(original)
        assert original.backup(postgres) == (2, 1)
        with pytest.raises(StoreError, match="empty database"):
            original.backup(postgres)
    assert len(before["attempts"]) == 3
    with Gallery(postgres) as server:
        assert rows_of(server) == before
        server.enroll("eileen", collins[0])
        before = rows_of(server)
        server.backup(tmp_path / "backup.db")

    assert (tmp_path / "backup.db").stat().st_mode & 0o777 == 0o600
    with Gallery(tmp_path / "backup.db") as restored:
        assert rows_of(restored) == before
        assert restored.verify("Grace Hopper", hopper[3])
        restored.remove("eileen")
        assert contents(restored) == {"Grace Hopper": 1, "Zoë": 0}
    assert b"eileen" not in (tmp_path / "backup.db").read_bytes()


def test_only_an_earlier_file_of_the_same_kind_is_replaced(file, tmp_path):
    document, archive, backup, changed = (
        tmp_path / name for name in ("a.docx", "a.zip", "a.db", "changed.db")
    )
    with zipfile.ZipFile(document, "w") as content:
        content.writestr("manifest.json", "{}")
    with Gallery(file) as gallery:
        for _ in range(2):
            gallery.export(archive)
            gallery.backup(backup)
            Gallery(backup).close()
        with Gallery(shutil.copy(backup, changed)) as in_use:
            in_use.add_person("ada")
        for write, own in ((gallery.export, archive), (gallery.backup, backup)):
            for other in {document, archive, backup, changed} - {own}:
                before = other.read_bytes()
                with pytest.raises(ArchiveError, match="exists and is not"):
                    write(other)
                assert other.read_bytes() == before
            with pytest.raises(ArchiveError, match="in use"):
                write(file)


@pytest.mark.parametrize("call", ["export", "backup"])
def test_a_kill_leaves_no_file_behind(processes, file, tmp_path, hopper, call):
    (folder := tmp_path / "out").mkdir()
    with Gallery(file) as gallery:
        gallery.enroll("grace", hopper[0])
    assert workers.run(processes, workers.die_at_log, file, call, folder / "copy") == -signal.SIGKILL
    assert list(folder.iterdir()) == []


def test_an_export_removes_what_an_earlier_release_left_and_needs_no_nameless_files(
    file, tmp_path, monkeypatch
):
    (hidden := tmp_path / "out" / ".sidelight-ab12cd_3").mkdir(parents=True)
    (hidden / "backup.zip").write_bytes(b"PK\3\4")
    monkeypatch.delattr("os.O_TMPFILE", raising=False)
    with Gallery(file) as gallery:
        gallery.export(hidden.parent / "new.zip")
    assert [(each.name, each.stat().st_mode & 0o777) for each in hidden.parent.iterdir()] == [
        ("new.zip", 0o600)
    ]


@pytest.mark.parametrize(
    ("person", "name"),
    [
        ("Zoë O'Neil", "Zoë O'Neil.zip"),
        ("../a/b", "_a_b.zip"),
        ("NUL", "_NUL.zip"),
        ("..", "person.zip"),
        ("山" * 200, "山" * 66 + ".zip"),
    ],
)
def test_a_persons_archive_is_named_after_them(person, name):
    assert archive_name(person) == name
