"""A wrong argument gets one of sidelight's errors, which never repeats it at length."""

import inspect
import io
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
import pytest

import sidelight
from sidelight import Gallery, SidelightError
from sidelight.errors import InvalidArgumentError

SECRET = "hunter2"
WRONG = [
    None,
    7,
    -1.5,
    object(),
    b"\xff" * 5000,
    [None],
    [[1, 2, 3]],
    {"a": 1},
    np.zeros(3),
    io.StringIO(),
    "data:image/jpeg;base64," + "A" * 5000,
    f"rtsp://admin:{SECRET}@camera/" + "a" * 200,
    "a\0b",
]
CALLS = [name for name, _ in inspect.getmembers(Gallery, inspect.isfunction) if not name.startswith("_")]


@pytest.fixture(scope="module")
def shared(tmp_path_factory, hopper):
    with Gallery(tmp_path_factory.mktemp("arguments") / "gallery.db") as gallery:
        yield gallery


def try_wrong_values(call, right):
    parameters = inspect.signature(call).parameters
    needed = {name: right[name] for name, each in parameters.items() if each.default is each.empty}
    for name in parameters:
        for value in WRONG:
            try:
                result = call(**{**needed, name: value})
                messages = (
                    [str(each[1]) for each in result if isinstance(each[1], Exception)]
                    if isinstance(result, Iterator)
                    else []
                )
            except SidelightError as error:
                messages = [str(error)]
            assert all(len(each) < 600 and SECRET not in each for each in messages), (name, messages)


@pytest.mark.parametrize("call", sorted(set(CALLS) - {"close"}))
def test_every_call_of_a_gallery(shared, hopper, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (photo, *_) = shared.photos() or shared.enroll("grace", hopper[0]).added
    right = {
        **dict.fromkeys(["name", "new_name"], "grace"),
        **dict.fromkeys(["image", "images", "reference", "probes"], hopper[0]),
        **dict.fromkeys(["file", "target"], "out"),
        "people": {"grace": hopper[0]},
        "photo_id": photo.id,
        "photo_ids": [],
        "moment": datetime(2000, 1, 1, tzinfo=UTC),
        "decision": shared.verify("grace", hopper[0]),
        "samples": hopper[:1],
        "liveness": "auto",
    }
    try_wrong_values(getattr(shared, call), right)


def test_opening_and_comparing(hopper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try_wrong_values(Gallery, {"location": "gallery.db"})
    try_wrong_values(sidelight.compare, {"a": hopper[0], "b": hopper[0]})


def test_a_word_is_no_switch_and_the_calendar_has_ends(shared, collins):
    with pytest.raises(InvalidArgumentError, match="force must be True or False, not 'no'"):
        shared.enroll("grace", collins[0], force="no")
    assert shared.remove_older_than(datetime.min) == shared.remove_inactive_since(datetime.min) == (0, 0)
    assert shared.inactive_since(datetime.max) == shared.people()


@pytest.mark.parametrize("location", [":memory:", "file::memory:?cache=shared", f"host=db password={SECRET}"])
def test_what_only_looks_like_a_path_makes_no_file(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidArgumentError, match=r"memory|postgresql://"):
        Gallery(location)
    assert not list(tmp_path.iterdir())
