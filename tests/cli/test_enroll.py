import shutil
from pathlib import Path

import pytest

from sidelight import Gallery
from tests.pictures import rgb, write_video


def photo_counts(sidelight):
    return {person["name"]: person["photos"] for person in sidelight("people --json").json}


def test_it_says_what_it_stored_skipped_and_still_lacks(sidelight):
    result = sidelight("enroll grace left.jpg front.jpg absent.jpg group.jpg --consent 'form 12'")
    assert result.status == 0
    summary, lacking = result.out.splitlines()
    assert summary == "grace: 1 photo added, 1 already enrolled, 2 skipped."
    assert "turned left" in lacking
    assert ["absent.jpg" in result.err, "group.jpg" in result.err] == [True, True]
    with Gallery("sidelight.db") as gallery:
        assert gallery.photos("grace")[-1].consent == "form 12"


def test_someone_else_needs_force(sidelight):
    refused = sidelight("enroll grace stranger.jpg")
    assert (refused.status, "force" in refused.err, photo_counts(sidelight)) == (2, True, {"grace": 1})
    assert sidelight("enroll grace stranger.jpg --force --json").json["added"] == 1


def test_one_of_several_faces_can_be_chosen(sidelight):
    assert sidelight("enroll x group.jpg").status == 2
    assert sidelight("enroll x group.jpg --face central").status == 0
    assert sidelight("verify x stranger.jpg").status == 0


def test_a_folder_of_one_persons_photos_and_a_video(sidelight):
    write_video("turn.mp4", [rgb("stranger.jpg")] * 3)
    assert sidelight("enroll eileen people/eileen turn.mp4 --json").json["added"] == 4


def test_a_folder_may_hold_subfolders_files_and_clutter(sidelight):
    for name in ("Dr. Hopper", "Zoë O'Neil.JPG", "J. R. Doe.jpeg", ".hidden.jpg", "Thumbs.db"):
        shutil.copy("door.jpg", Path("people", name))
    Path("people/readme.txt").write_text("Staff")
    Path("people/grace/0.jpg").touch()
    result = sidelight("enroll --folder people --force")
    assert (result.status, result.err.count("\n"), "0.jpg" in result.err) == (0, 1, True)
    assert photo_counts(sidelight) == {
        "Dr. Hopper": 1,
        "J. R. Doe": 1,
        "Zoë O'Neil": 1,
        "eileen": 3,
        "grace": 3,
    }


def test_a_person_with_no_usable_photo_is_reported_and_the_rest_go_on(sidelight):
    Path("people/ada.jpg").write_text("not a photo")
    result = sidelight("enroll --folder people --json")
    assert result.status == 2
    assert ["error" in entry for entry in result.json] == [True, False, False]
    assert list(photo_counts(sidelight)) == ["eileen", "grace"]


@pytest.mark.parametrize(
    "name", ["[red]x[/]", "a/b\\c", "100% _x_", "\"; DROP --'", "格蕾丝", "-x", ":smile:", "y" * 200]
)
def test_any_name_is_listed_whole_and_can_be_removed(sidelight, name):
    assert sidelight("enroll --", name, "stranger.jpg").status == 0
    assert f"\n{name}  " in sidelight("people").out
    assert sidelight("remove --", name).out == f"Removed {name}.\n"
    assert photo_counts(sidelight) == {"grace": 1}


def test_one_mistyped_name_removes_nobody(sidelight):
    assert sidelight("remove grace garce").status == 2
    assert photo_counts(sidelight) == {"grace": 1}


def test_rebuild_switches_the_engine(sidelight):
    assert sidelight("rebuild --engine dlib --json").json == {
        "photos": 1,
        "engine": "dlib",
        "method": "adaptive",
    }
    assert sidelight("verify grace door.jpg --engine dlib").status == 0
