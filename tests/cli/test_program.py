"""What holds for every command."""

import os
import subprocess
import sys

import pytest

from sidelight import Gallery
from tests.hub import loopback_hub

PROGRAM = [sys.executable, "-m", "sidelight"]


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True)
    imported = {line.rsplit(b"|")[-1].strip().decode() for line in done.stderr.splitlines()}
    assert (done.returncode, b"verify" in done.stdout, "typer" in imported) == (0, True, True)
    assert not imported & {"numpy", "cv2", "PIL", "sqlalchemy", "openvino", "fastapi", "pydantic", "rich"}


@pytest.mark.parametrize("line", ["--gallery a.db --json people", "people --gallery a.db --json"])
def test_shared_options_go_before_or_after_the_command(sidelight, monkeypatch, line):
    Gallery("a.db").close()
    monkeypatch.setenv("SIDELIGHT_GALLERY", "sidelight.db")
    assert sidelight(line).json == []


def test_the_gallery_may_come_from_the_environment(sidelight, monkeypatch):
    Gallery("a.db").close()
    monkeypatch.setenv("SIDELIGHT_GALLERY", "a.db")
    assert sidelight("people").out == "Nobody is enrolled.\n"


@pytest.mark.parametrize(
    "line", ["verify grace door.jpg", "identify door.jpg", "people", "remove x", "rebuild"]
)
def test_a_mistyped_gallery_is_not_created(sidelight, tmp_path, line):
    result = sidelight(f"{line} --gallery taem.db")
    assert (result.status, result.out) == (2, "")
    assert "taem.db" in result.err
    assert not list(tmp_path.glob("taem*"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("verify nobody door.jpg", "nobody"),
        ("verify grace absent.jpg", "absent.jpg"),
        ("verify grace", "IMAGE"),
        ("verify grace door.jpg --fmr 1", "fmr"),
        ("verify grace door.jpg --fmr nan", "fmr"),
        ("verify grace door.jpg --face nicest", "largest"),
        ("verify grace door.jpg --engine dlib", "sidelight rebuild"),
        ("verify grace door.jpg --gallery door.jpg", "door.jpg"),
        ("identify", "IMAGE"),
        ("identify door.jpg --video 0", "or else"),
        ("identify door.jpg --seconds 1", "--seconds"),
        ("identify --video door.jpg", "not a video"),
        ("identify door.jpg --draw door.jpg", "door.jpg"),
        ("enroll grace", "IMAGE"),
        ("enroll Grace Hopper front.jpg", '"Grace Hopper"'),
        ("enroll front.jpg left.jpg", "NAME first"),
        ("enroll grace door.jpg --folder people", "or else"),
        ("enroll --folder absent", "absent"),
        ("enroll '' door.jpg", "name"),
        ("rebuild --method magic", "adaptive"),
        ("fly", "fly"),
        ("enrol", "'enroll'? See"),
    ],
)
def test_errors_exit_with_2_and_are_json_on_request(sidelight, line, cause):
    result = sidelight(f"{line} --json")
    assert result.status == 2
    assert cause in result.json["error"]
    assert result.err == f"Error: {result.json['error']}\n"


@pytest.mark.parametrize("failure", [ZeroDivisionError(), EOFError(), SystemExit(1)])
def test_a_crash_is_neither_an_acceptance_nor_a_refusal(sidelight, monkeypatch, failure):
    def crash(*arguments, **options):
        raise failure

    monkeypatch.setattr(Gallery, "verify", crash)
    assert sidelight("verify grace door.jpg").status == 2


@pytest.mark.parametrize("name", ["--help", "-h", "-hh", "--version", "--json", "--fmr=0.99", "--"])
def test_a_name_that_looks_like_an_option_opens_no_door(sidelight, name):
    assert sidelight("verify", name, "stranger.jpg").status == 2
    assert sidelight("verify --help").status == 0


def test_a_closed_pipe_is_an_error_without_a_traceback(sidelight):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "people"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, b"")


def test_a_terminal_that_cannot_show_a_name_does_not_change_the_answer(sidelight):
    sidelight("rename grace 格蕾丝")
    command = [*PROGRAM, "verify", "格蕾丝", "door.jpg"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_demo_accepts_one_and_refuses_the_other_and_keeps_nothing(sidelight, tmp_path, engine_name):
    before = sorted(tmp_path.iterdir())
    result = sidelight(f"demo --json --engine {engine_name}")
    assert (result.status, [each["accepted"] for each in result.json["attempts"]]) == (0, [True, False])
    assert sorted(tmp_path.iterdir()) == before


def test_without_the_hub_a_new_gallery_takes_dlib_and_says_so_in_one_line(sidelight, monkeypatch, tmp_path):
    with loopback_hub(monkeypatch, tmp_path / "cache", "refusing"):
        result = sidelight("demo")
    assert result.status == 0
    assert "with the dlib engine" in result.out
    (line,) = result.err.splitlines()
    assert "sidelight rebuild --engine sface" in line
