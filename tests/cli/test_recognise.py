import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.vision import video
from sidelight.vision.draw import ACCEPTED_COLOUR, REFUSED_COLOUR
from tests.pictures import rgb, stored_sideways, write_video


@pytest.mark.parametrize(
    ("images", "status", "outcome"),
    [
        ("door.jpg", 0, "match"),
        ("stranger.jpg", 1, "no_match"),
        ("group.jpg", 1, "several_faces"),
        ("group.jpg --face central", 1, "no_match"),
        ("black.png", 1, "too_dark"),
        ("black.png door.jpg left.jpg", 0, "match"),
        ("door.jpg --fmr 1e-300", 1, "no_match"),
    ],
)
def test_verify(sidelight, images, status, outcome):
    Image.new("RGB", (64, 64)).save("black.png")
    result = sidelight(f"verify grace {images} --json")
    assert (result.status, result.json["outcome"], result.json["accepted"]) == (status, outcome, status == 0)
    assert sidelight(f"verify grace {images}").out.startswith("Not accepted" if status else "Accepted: grace")


def test_json_holds_the_librarys_decision(sidelight):
    shown = sidelight("verify grace door.jpg --json").json
    with Gallery("sidelight.db") as gallery:
        decision = gallery.verify("grace", "door.jpg")
    assert (shown["score"], shown["threshold"]) == pytest.approx((decision.score, 4))
    assert shown["face"]["box"] == pytest.approx(decision.face.box._asdict())
    assert shown["face"]["light"]["side"] == decision.face.light.side


def test_identify_answers_for_each_face(sidelight):
    result = sidelight("identify group.jpg")
    assert result.status == 0
    assert sorted(line.split(" (")[0] for line in result.out.splitlines()) == [
        "group.jpg: grace",
        "group.jpg: no match",
    ]
    assert sidelight("identify stranger.jpg").status == 1
    assert sidelight("identify door.jpg --fpir 1e-300").status == 1


def test_a_bad_file_is_reported_and_the_rest_go_on(sidelight):
    Path("people/eileen/0.jpg").touch()
    result = sidelight("identify people --json")
    broken, *rest = result.json
    assert (result.status, "empty" in broken["error"]) == (2, True)
    assert [each["faces"][0]["person"] for each in rest] == [None] * 3 + ["grace"] * 3


def test_a_file_name_cannot_command_the_terminal(sidelight):
    name = os.fsdecode(b"a\x1b[2J\n\xff.jpg")
    shutil.copy("door.jpg", name)
    assert sidelight("identify", name).out.startswith(r"a\x1b[2J\n\udcff.jpg: grace")


def test_labelled_copies_are_upright_and_show_each_answer(sidelight):
    Path("phone.jpg").write_bytes(stored_sideways(rgb("group.jpg"), 6))
    (entry,) = sidelight("identify phone.jpg --draw out/new --json").json
    copy = np.asarray(rgb("out/new/phone.labelled.jpg")).astype(int)
    assert copy.shape[1::-1] == rgb("group.jpg").size
    assert len(entry["faces"]) == 2
    for each in entry["faces"]:
        box = each["face"]["box"]
        tag = copy[round(box["bottom"]) + 1, round(box["left"]) + 8]
        assert tag == pytest.approx(ACCEPTED_COLOUR if each["accepted"] else REFUSED_COLOUR, abs=40)


def test_labelled_copies_overwrite_neither_originals_nor_each_other(sidelight):
    originals = {path: path.read_bytes() for path in Path("people").rglob("*.jpg")}
    for _ in range(2):
        assert len(sidelight("identify people --draw people/grace --json").json) == 6
    assert len(list(Path("people/grace").glob("*.labelled.jpg"))) == 6
    assert all(path.read_bytes() == content for path, content in originals.items())


def test_a_video_given_as_a_picture_is_called_a_video(sidelight):
    write_video("door.mp4", [rgb("door.jpg")])
    assert "is a video" in sidelight("verify grace door.mp4").err
    assert "--video" in sidelight("identify door.mp4").err


def test_the_limits_of_a_papers_method_are_told_when_they_are_met(sidelight):
    assert "until 4 people are enrolled; so far 1" in sidelight("rebuild --method rings").err
    assert "at least 4 people" in sidelight("verify grace door.jpg").err
    assert "so far 2" in sidelight("enroll b left.jpg").err
    sidelight("enroll c people/eileen/2.jpg")
    assert "--fmr 0.01" in sidelight("enroll d people/eileen/3.jpg").err
    assert "--fmr 0.01" in sidelight("verify grace stranger.jpg").err
    assert "--fpir" in sidelight("identify stranger.jpg").err
    assert sidelight("verify grace stranger.jpg --fmr 0.01").err == ""
    assert sidelight("rebuild --method adaptive").err == sidelight("verify grace stranger.jpg").err == ""


def test_a_video_gives_one_line_for_each_appearance(sidelight):
    grace, eileen = (rgb(name).crop((0, 0, 384, 384)) for name in ("door.jpg", "stranger.jpg"))
    write_video("door.mp4", [eileen] * 10 + [grace] * 10, rate=10)
    result = sidelight("identify --video door.mp4 --json")
    events = [json.loads(line) for line in result.out.splitlines()]
    assert (result.status, [(each["seconds"], each["person"]) for each in events]) == (
        0,
        [(0, None), (1, "grace")],
    )
    first_second = sidelight("identify --video door.mp4 --seconds 1")
    assert (first_second.status, first_second.out.split(" (")[0]) == (1, "0:00:00.0  no match")


@pytest.mark.parametrize(("ending", "status"), [("Ctrl-C", 1), ("unplugged", 2)])
def test_however_a_camera_ends_the_faces_in_view_are_reported(sidelight, monkeypatch, ending, status):
    def camera_frames(camera, seconds):
        for number in range(100):
            yield video.Frame(number / 10, np.asarray(rgb("stranger.jpg")))
            if number == 5 and ending == "Ctrl-C":
                signal.raise_signal(signal.SIGINT)
            elif number >= 5:
                raise video.CameraError(f"camera {camera} stopped giving frames")

    monkeypatch.setattr(video, "camera_frames", camera_frames)
    result = sidelight("identify --video 3")
    assert (result.status, result.out.count("no match")) == (status, 1)
    assert ("camera 3" in result.err) == (ending == "unplugged")
