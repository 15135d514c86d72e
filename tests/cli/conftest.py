import json
import shlex
import shutil
from typing import NamedTuple

import pytest

from sidelight import Gallery
from sidelight.cli import main
from tests.pictures import write_examples


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def examples(tmp_path_factory, grace, eileen):
    folder = tmp_path_factory.mktemp("examples")
    write_examples(folder, grace, eileen)
    with Gallery(folder / "sidelight.db") as gallery:
        gallery.enroll("grace", folder / "front.jpg")
    return folder


@pytest.fixture
def sidelight(examples, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of example photos, whose default gallery holds grace."""
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIDELIGHT_GALLERY", raising=False)

    def run(line, *more):
        status = main([*shlex.split(line), *more])
        return Result(status, *capsys.readouterr())

    return run
