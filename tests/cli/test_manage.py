"""The commands that compare, rename, merge, export and back up."""

import json
import zipfile
from pathlib import Path

import pytest
from sqlalchemy import text

from sidelight import Gallery
from sidelight.liveness import NO_WEIGHTS


def test_compare_needs_no_gallery(sidelight):
    Path("sidelight.db").unlink()
    same = sidelight("compare front.jpg door.jpg")
    assert (same.status, same.out.startswith("Accepted: the same person")) == (0, True)
    assert sidelight("compare front.jpg stranger.jpg --json").json["outcome"] == "no_match"
    others = [
        "stranger.jpg group.jpg --face central",
        "front.jpg group.jpg",
        "front.jpg absent.jpg",
        "a --help",
    ]
    assert [sidelight(f"compare {each}").status for each in others] == [0, 1, 2, 2]
    assert not Path("sidelight.db").exists()


def test_verify_says_whether_liveness_was_checked(sidelight):
    assert f"Liveness was not checked. {NO_WEIGHTS}" in sidelight("verify grace door.jpg").out
    required = sidelight("verify grace door.jpg --liveness required --json")
    assert (required.status, required.json["outcome"], required.json["liveness"]["checked"]) == (
        1,
        "not_live",
        False,
    )


def test_a_face_with_two_names_is_refused_or_merged(sidelight):
    refused = sidelight("enroll hopper door.jpg")
    assert (refused.status, "'grace'" in refused.err, "sidelight enroll grace" in refused.err) == (
        2,
        True,
        True,
    )
    assert sidelight("enroll hopper door.jpg --force").status == 0
    assert [
        sidelight(each).status for each in ("rename hopper grace", "merge hopper gracie", "merge grace grace")
    ] == [2, 2, 2]
    assert sidelight("merge hopper grace").out == "Merged hopper into grace.\n"
    assert sidelight("rename grace Grace --json").json == {"person": "Grace"}
    assert [(each["name"], each["photos"]) for each in sidelight("people --json").json] == [("Grace", 2)]


def test_a_backup_is_a_gallery_and_one_persons_archive_has_their_name(sidelight):
    assert sidelight("backup copy.db --json").json == {"people": 1, "photos": 1}
    assert sidelight("verify grace door.jpg --gallery copy.db").status == 0
    assert (sidelight("export").status, sidelight("export --person grace").status) == (2, 0)
    assert Path("grace.zip").exists()


def test_verify_keeps_out_someone_who_is_suspended_or_not_allowed_at_a_door(sidelight):
    sidelight("groups add staff grace")
    sidelight("doors add front --allow staff --liveness off")
    sidelight("doors add vault --liveness off")
    assert [sidelight(f"verify grace door.jpg --door {each}").status for each in ("front", "vault", "x")] == [
        0,
        1,
        2,
    ]
    sidelight("suspend grace")
    assert sidelight("verify grace door.jpg").status == 1


def test_changes_from_the_command_line_and_the_library_are_logged(sidelight):
    for line in (
        "rename grace hopper",
        "export all.zip",
        "backup copy.db",
        "import all.zip --gallery new.db",
        "remove hopper",
    ):
        assert sidelight(line).status == 0
    with Gallery("sidelight.db") as gallery, gallery.database.reading() as connection:
        logged = connection.execute(text("SELECT action, via, person_id FROM changes ORDER BY id")).all()
    by_command = [(action, "command line", None) for action in ("renamed", "exported", "backed_up", "erased")]
    assert logged == [("enrolled", "library", None), *by_command]


def test_one_persons_archive_holds_their_attempts_and_imports(sidelight):
    sidelight("doors add front --liveness off")
    sidelight("verify grace door.jpg --door front")
    sidelight("export --person grace")
    with zipfile.ZipFile("grace.zip") as archive:
        (attempt,) = json.loads(archive.read("people/1/attempts.json"))
    assert (attempt["door"], attempt["outcome"]) == ("front", "not_allowed")
    assert sidelight("import grace.zip --gallery new.db --json").json == {"people": 1, "photos": 1}


@pytest.mark.parametrize(
    "line",
    [
        "backup a {}",
        "verify grace {}",
        "enroll x {}",
        "enroll --folder {}",
        "import {}",
        "export {}",
        "verify grace door.jpg --fmr {}",
    ],
)
def test_no_error_repeats_a_password_or_a_photo(sidelight, line):
    for given in ("rtsp://admin:hunter2@camera/stream", "data:image/jpeg;base64," + "A" * 5000):
        result = sidelight(line.format(given))
        assert (result.status, "hunter2" in result.err, len(result.err) < 600) == (2, False, True), (
            result.err[:600]
        )
