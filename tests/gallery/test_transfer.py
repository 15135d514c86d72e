import io
import json
import random
import zipfile
from datetime import UTC, datetime

import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.cli import main
from sidelight.errors import DifferentPersonError, StoreError, UnknownPersonError
from sidelight.gallery import ArchiveError
from sidelight.gallery.archive import ArchiveReader
from tests.gallery.inspection import contents
from tests.pictures import saved

PERSON = "people/1.json"


def exported(gallery, names=None):
    stream = io.BytesIO()
    gallery.export(stream, names)
    return stream


def unzipped(stream):
    with zipfile.ZipFile(stream) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream


@pytest.fixture(scope="module")
def files(tmp_path_factory, hopper):
    with Gallery(tmp_path_factory.mktemp("source") / "gallery.db") as gallery:
        gallery.enroll("grace", hopper[0])
        gallery.add_person("../../eileen")
        return unzipped(exported(gallery))


def test_everything_survives_a_move_to_another_database_and_back(team, tmp_path, hopper):
    team.add_person("no photos yet")
    details, scores = team.details(), team.scores(hopper[3])
    with Gallery(tmp_path / "other.db") as other:
        assert other.import_(exported(team)) == (3, 3)
        team.remove_everyone()
        assert team.import_(exported(other)) == (3, 3)

    assert team.details() == details
    assert team.scores(hopper[3]) == pytest.approx(scores, rel=1e-2, abs=0.05)
    assert contents(team) == {"eileen": 1, "grace": 2, "no photos yet": 0}


def test_one_persons_archive_holds_nothing_of_anyone_else(team):
    files = unzipped(exported(team, "grace"))
    assert set(files) == {
        "manifest.json",
        PERSON,
        *(f"people/1/{kind}.json" for kind in ("attempts", "changes", "rights")),
        *(f"crops/{photo.id}.png" for photo in team.photos("grace")),
    }
    assert json.loads(files[PERSON])["photos"][0]["consent"] == "form 7"
    with pytest.raises(UnknownPersonError):
        exported(team, ["grace", "nobody"])


def test_importing_again_adds_nothing_even_after_a_rename(team):
    archive = exported(team)
    team.rename("grace", "Grace Hopper")
    assert team.import_(archive) == (0, 0)
    assert team.people() == ["eileen", "Grace Hopper"]


def test_a_large_import_lets_others_write_and_is_finished_by_running_it_again(team, location, monkeypatch):
    def read_crop(*arguments):
        if team.count_photos() == 1 and "newcomer" not in team.people():
            with Gallery(location) as other:
                other.add_person("newcomer")
        if team.count_photos() == 2:
            raise StoreError("the disk is full")
        return real_crop(*arguments)

    archive, real_crop = exported(team), ArchiveReader.crop
    team.remove_everyone()
    monkeypatch.setattr("sidelight.gallery.transfer.PHOTOS_A_TRANSACTION", 1)
    with monkeypatch.context() as patch:
        patch.setattr(ArchiveReader, "crop", read_crop)
        with pytest.raises(StoreError, match=r"full.*import it again"):
            team.import_(archive)
    assert contents(team) == {"grace": 2, "newcomer": 0}
    assert team.import_(archive) == (1, 1)


def test_a_fault_at_the_end_of_a_large_archive_adds_nobody(file, files, monkeypatch):
    monkeypatch.setattr("sidelight.gallery.transfer.PHOTOS_A_TRANSACTION", 1)
    with pytest.raises(ArchiveError, match="manifest says"):
        Gallery(file).import_(zipped(DAMAGE["manifest says 5"](files)), force=True)
    assert Gallery(file).people() == []


def test_a_namesake_who_is_someone_else_needs_force(file, files, collins):
    gallery = Gallery(file)
    gallery.enroll("grace", collins[0])
    with pytest.raises(DifferentPersonError, match="'grace'"):
        gallery.import_(zipped(files))
    assert contents(gallery) == {"grace": 1}
    assert gallery.import_(zipped(files), force=True) == (1, 1)


def test_an_archive_that_was_unpacked_and_zipped_again_still_imports(file, files):
    again = {
        "__MACOSX/backup/._manifest.json": b"\0",
        **{f"backup/{name}": data for name, data in files.items()},
    }
    assert Gallery(file).import_(zipped(again, zipfile.ZIP_DEFLATED)) == (2, 1)


def edited(files, name, path, value):
    parent = document = json.loads(files[name])
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return {**files, name: json.dumps(document)}


def with_crop(files, content):
    return {name: content if name.endswith(".png") else data for name, data in files.items()}


DAMAGE = {
    "not a sidelight archive": lambda files: {"holiday.jpg": b"x"},
    "newer version": lambda files: edited(files, "manifest.json", ["version"], 2),
    "people/3.json is missing": lambda files: edited(files, "manifest.json", ["people"], 10**12),
    "manifest says 5": lambda files: edited(files, "manifest.json", ["photos"], 5),
    "repeats a name": lambda files: edited(files, "people/2.json", ["name"], "grace"),
    "control characters": lambda files: edited(files, "people/2.json", ["name"], "a\0"),
    "photos.0.id": lambda files: edited(files, PERSON, ["photos", 0, "id"], "../../x"),
    "fall together": lambda files: edited(files, PERSON, ["photos", 0, "crop_landmarks"], [[9, 9]] * 5),
    "not a PNG": lambda files: with_crop(files, saved(Image.new("RGB", (192, 192)), "JPEG")),
    "is not 192x192": lambda files: with_crop(files, saved(Image.new("1", (4000, 4000)), "PNG")),
    "past the limit": lambda files: with_crop(files, random.Random(0).randbytes(300_000)),
    "unpacks to far more": lambda files: {**files, "filler": bytes(5_000_000)},
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_archive_names_its_fault_and_adds_nobody(file, files, cause):
    gallery = Gallery(file)
    with pytest.raises(ArchiveError, match=cause):
        gallery.import_(zipped(DAMAGE[cause](files), zipfile.ZIP_DEFLATED))
    assert gallery.people() == []


def test_limits_on_size_and_packing(file, files, monkeypatch):
    gallery = Gallery(file)
    with pytest.raises(ArchiveError, match="past the limit of 1,000,"):
        gallery.import_(zipped(files), max_bytes=1000)
    with pytest.raises(ArchiveError, match="deflate"):
        gallery.import_(zipped(files, zipfile.ZIP_BZIP2))
    monkeypatch.setattr("sidelight.gallery.archive.MAX_JSON_BYTES", 1000)
    with pytest.raises(ArchiveError, match="more files"):
        gallery.import_(zipped({str(number): b"" for number in range(1000)}), max_bytes=200_000)


def test_a_date_to_come_cannot_outlast_retention(file, files):
    gallery = Gallery(file)
    gallery.import_(zipped(edited(files, PERSON, ["photos", 0, "enrolled_at"], "9999-12-31T23:59:59-23:00")))
    assert gallery.remove_older_than(datetime.now(UTC)) == (1, 1)


def mutated_bytes(files, chance):
    content = bytearray(zipped(files, chance.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])).getvalue())
    for _ in range(chance.randint(1, 4)):  # the headers are near both ends
        content[chance.randint(-900, 90)] = chance.choice([0, 255, chance.randrange(256)])
    return io.BytesIO(content[: chance.choice([None, None, None, chance.randrange(len(content))])])


def mutated_field(files, chance):
    name = chance.choice(["manifest.json", PERSON, PERSON, PERSON])
    path, node = [], json.loads(files[name])
    while isinstance(node, dict | list) and (not path or chance.random() < 0.9):
        path.append(chance.choice(list(node) if isinstance(node, dict) else range(len(node))))
        node = node[path[-1]]
    odd = [
        None,
        True,
        -1,
        0,
        380,
        1e8,
        1e308,
        10**40,
        float("nan"),
        "",
        "\ud800",
        "\0",
        [],
        {},
        "0001-01-01T00:00:00+23:00",
    ]
    return zipped(edited(files, name, path, chance.choice(odd)))


def mutated_crop(files, chance):
    crop = bytearray(next(data for name, data in files.items() if name.endswith(".png")))
    crop[chance.choice([chance.randrange(60), chance.randrange(len(crop))])] = chance.randrange(256)
    return zipped(with_crop(files, crop[: chance.choice([None, chance.randrange(len(crop))])]))


@pytest.mark.parametrize(
    ("mutate", "rounds"), [(mutated_bytes, 150), (mutated_field, 150), (mutated_crop, 50)]
)
def test_a_fuzzed_archive_imports_whole_or_not_at_all(file, files, collins, mutate, rounds):
    gallery, refused = Gallery(file), 0
    for seed in range(rounds):
        try:
            gallery.import_(mutate(files, random.Random(seed)))
        except ArchiveError:
            refused += 1
            assert gallery.people() == [], seed
        else:
            assert sorted(contents(gallery).values()) == [0, 1], seed
            assert not gallery.identify(collins[0])[0], seed
            gallery.remove_everyone()
    assert refused > rounds / 2


def test_the_commands_move_a_gallery(team, location, tmp_path, capsys):
    archive, copy = tmp_path / "backup.zip", tmp_path / "copy.db"
    team.rebuild(method="rings")
    assert main(["export", str(archive), "--person", "grace", "--gallery", str(location)]) == 0
    assert "1 person and 2 photos" in capsys.readouterr().out
    assert main(["import", str(archive), "--gallery", str(copy), "--json"]) == 0

    assert json.loads(capsys.readouterr().out) == {"people": 1, "photos": 2}
    assert (Gallery(copy).method_name, Gallery(copy).people()) == ("rings", ["grace"])
    assert archive.stat().st_mode & 0o777 == 0o600


def test_the_commands_spoil_nothing_when_given_the_wrong_file(file, tmp_path, grace, capsys):
    Gallery(file).add_person("grace")
    assert main(["export", str(file), "--gallery", str(file)]) == 2
    assert main(["import", str(grace), "--gallery", str(tmp_path / "new.db")]) == 2

    assert grace.name in capsys.readouterr().err
    assert Gallery(file).people() == ["grace"]
    assert not (tmp_path / "new.db").exists()


def test_a_failed_export_keeps_the_last_backup(file, tmp_path, hopper):
    def interrupt(done, total):
        raise KeyboardInterrupt

    gallery, backup = Gallery(file), tmp_path / "backups" / "backup.zip"
    backup.parent.mkdir()
    gallery.enroll("grace", hopper[0])
    gallery.export(backup)
    before = backup.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        gallery.export(backup, progress=interrupt)
    assert (backup.read_bytes(), list(backup.parent.iterdir())) == (before, [backup])
