"""`sidelight engines`, on a few of LFW's people. benchmarks/own_engine.py fits on all of them."""

import contextlib
import io
import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from sidelight import Gallery
from sidelight.cli import main
from sidelight.engines import engine_names, load_engine, read_record, record
from sidelight.engines.catalogue import added_engines_folder
from sidelight.engines.weights import cache_folder
from sidelight.errors import ModelError, NotEnoughDataError
from sidelight.evaluation.loaders import load_dataset
from sidelight.fitting import adding, people
from sidelight.methods.adaptive import fitting
from tests.engines.own_networks import arcface_style, projection
from tests.pictures import rgb
from tests.postgres import empty_database, server_url
from tests.support import sface_weights_folder


def sidelight(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, arguments)))
    return status, out.getvalue() + err.getvalue()


@contextlib.contextmanager
def models_in(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIDELIGHT_MODELS", str(folder))
        patch.setattr(fitting, "LEAST_PEOPLE", 30)
        patch.setattr(people, "LEAST_PEOPLE", 30)
        patch.setattr(people, "LEAST_HELD_OUT", 10)
        patch.setattr(adding, "LEAST_HELD_OUT", 20)
        yield


@pytest.fixture(scope="module")
def few_people(faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for person in sorted((faces / "lfw").glob("*/"))[:54]:
        (folder / person.name).mkdir()
        for photo in sorted(person.iterdir())[:2]:
            (folder / person.name / photo.name).symlink_to(photo)
    return folder


@pytest.fixture(scope="module")
def fitted(few_people, tmp_path_factory):
    """A models folder that holds the engine `wide`, and what the command said of it."""
    folder = shutil.copytree(sface_weights_folder(), tmp_path_factory.mktemp("fitted") / "models")
    file = arcface_style(folder.with_name("wide.onnx"))
    with models_in(folder):
        status, said = sidelight("engines", "add", "wide", file, "--faces", few_people, "--channels", "bgr")
    assert status == 0, said
    file.unlink()
    return folder, said


@pytest.fixture
def replica(fitted, tmp_path):
    """Another machine, to which the folder was copied."""
    with models_in(shutil.copytree(fitted[0], tmp_path / "copied")):
        yield added_engines_folder() / "wide"


@pytest.fixture
def models(tmp_path):
    with models_in(shutil.copytree(sface_weights_folder(), tmp_path / "models")):
        yield


@pytest.fixture
def door(grace):
    return rgb(grace).resize((256, 300)).rotate(10).point(lambda value: 0.6 * value)


def test_an_onnx_embedder_is_fitted_and_measured_beside_sface(fitted, replica):
    assert "--size 112 --layout nchw --channels bgr --mean 127.5 --scale 128" in fitted[1]
    assert "on 18 other people" in fitted[1]
    lines = [line.split() for line in fitted[1].splitlines()]
    assert ["wide", "sface"] in lines
    rejections = next(line for line in lines if "default" in line)[-2:]
    assert all(float(figure.rstrip("%")) < 30 for figure in rejections)
    listed = json.loads(sidelight("engines", "list", "--json")[1])
    assert [(each["name"], each["width"]) for each in listed] == [
        ("sface", 128),
        ("dlib", 128),
        ("wide", 512),
    ]


@pytest.mark.skipif("SIDELIGHT_TEST_MOBILEFACENET" not in os.environ, reason="see .ci/run for MobileFaceNet")
def test_mobilefacenet_needs_no_option(models, few_people, grace, eileen, door, tmp_path):
    file = os.environ["SIDELIGHT_TEST_MOBILEFACENET"]
    status, said = sidelight("engines", "add", "mobile", file, "--faces", few_people, "--json")
    assert status == 0, said
    added = json.loads(said)
    assert (added["width"], added["input"]["channels_first"], added["input"]["mean"]) == (192, False, [127.5])
    assert list(added["errors"]) == ["mobile", "sface"]
    with Gallery(tmp_path / "g.db", engine="mobile") as gallery:
        gallery.enroll("grace", grace)
        assert [bool(gallery.verify("grace", photo)) for photo in (door, eileen)] == [True, False]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_gallery_moves_to_an_added_engine(database, replica, grace, eileen, door, tmp_path):
    place = empty_database(server_url()) if database == "postgres" else contextlib.nullcontext(tmp_path / "g")
    with place as location:
        with Gallery(location, engine="sface") as gallery:
            gallery.enroll("grace", grace)
        assert sidelight("rebuild", "--engine", "wide", "--gallery", location)[0] == 0
        with Gallery(location) as gallery:
            assert np.asarray(gallery.embedding(door)).shape == (512,)
            assert [gallery.identify(photo)[0].person for photo in (door, eileen)] == ["grace", None]


def refit(folder):
    replace(read_record(folder.name), margin=0.2).write()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda folder: sidelight("engines", "remove", "wide"), "no engine 'wide'"),
        (lambda folder: (folder / "calibration.npz").unlink(), "changed or damaged"),
        (lambda folder: (folder / "engine.json").write_text("[]"), "changed or damaged"),
        (lambda folder: projection(folder / "network/embedder.onnx", width=512), "changed or damaged"),
        (refit, "changed"),
    ],
)
def test_a_gallery_whose_engine_is_missing_or_changed_accepts_nobody(change, cause, replica, grace, tmp_path):
    gallery = ("--gallery", tmp_path / "g.db")
    assert sidelight("enroll", "grace", grace, "--engine", "wide", *gallery)[0] == 0
    change(replica)
    status, said = sidelight("verify", "grace", grace, *gallery)
    assert (status, cause in said) == (2, True), said
    assert sidelight("engines", "list")[0] == 0
    assert sidelight("rebuild", "--engine", "sface", *gallery)[0] == 0
    assert sidelight("verify", "grace", grace, *gallery)[0] == 0


def test_copying_an_engine_does_not_change_it(replica):
    before = read_record("wide").fingerprint
    file = replica / "engine.json"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    for stray in (".DS_Store", "LICENCE.txt", "network/._embedder.onnx"):
        (replica / stray).write_text("stray")
    assert read_record("wide").fingerprint == before
    assert load_engine("wide") is load_engine("wide")


def test_a_built_in_engine_is_refitted_under_a_new_name(models, few_people, grace, door, tmp_path):
    shipped = [read_record(name).fingerprint for name in ("sface", "dlib")]
    status, said = sidelight("engines", "add", "ours", "sface", "--faces", few_people)
    assert status == 0, said
    assert read_record("ours").fingerprint not in shipped
    with Gallery(tmp_path / "g.db", engine="ours") as gallery:
        gallery.enroll("grace", grace)
        assert gallery.verify("grace", door)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["wide", "noise.onnx", "--replace"], "noise.onnx is not a face embedder that can be used: in no"),
        (["new", "photo.jpg"], "not a whole ONNX or TFLite file"),
        (["new", "absent.onnx"], "neither a file nor one of sface, dlib, wide"),
        (["Wide", "sface"], "already an engine wide"),
        (["sface", "sface"], "built in"),
        (["../up", "sface"], "cannot name an engine"),
        (["new", "sface", "--size", "96"], "options are for a file"),
        (["new", "noise.onnx", "--scale", "0"], "--scale takes one positive number"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(arguments, cause, replica, few_people, grace, monkeypatch):
    monkeypatch.chdir(replica.parents[2])
    projection("noise.onnx")
    shutil.copy(grace, "photo.jpg")
    before = read_record("wide").fingerprint
    status, said = sidelight("engines", "add", *arguments, "--faces", few_people)
    assert (status, cause in said) == (2, True), said
    assert list(replica.parent.iterdir()) == [replica]
    assert read_record("wide").fingerprint == before


def test_too_few_faces_are_refused(faces):
    lfw = load_dataset(faces / "lfw")
    one_each = replace(lfw, photos=tuple({photo.person: photo for photo in lfw.photos}.values()))
    for few in (lfw.only(lfw.people[:259]), one_each):
        with pytest.raises(NotEnoughDataError, match=r"too few faces.*260 people, 180 of them with two"):
            people.split(few, 3000)


@pytest.mark.parametrize("photos", [1, 700, 3000])
def test_nobody_is_both_fitted_on_and_measured(faces, photos):
    known, unseen = people.split(load_dataset(faces / "lfw"), photos)
    assert not set(known.people) & set(unseen.people)
    assert len(known.people) >= people.LEAST_PEOPLE
    assert len(unseen.people) >= people.LEAST_HELD_OUT
    assert len(known.photos) + len(unseen.photos) <= max(photos, 560)


def test_only_added_engines_can_be_removed(replica):
    for name in ("sface", "..", "", "absent"):
        assert sidelight("engines", "remove", name)[0] == 2
    assert sidelight("engines", "remove", "wide")[0] == 0
    assert engine_names() == ["sface", "dlib"]
    with pytest.raises(ModelError, match="copy its folder"):
        load_engine("wide")


def test_added_engines_are_never_kept_in_the_cache(monkeypatch):
    monkeypatch.delenv("SIDELIGHT_MODELS")
    monkeypatch.delenv("SIDELIGHT_CACHE", raising=False)
    assert not added_engines_folder().is_relative_to(cache_folder())


def test_a_change_to_one_engines_parameters_leaves_the_other_as_it_is(monkeypatch):
    sface, dlib = read_record("sface"), read_record("dlib")
    before, file_hash = (sface.fingerprint, dlib.fingerprint), record.file_hash
    monkeypatch.setattr(
        record, "file_hash", lambda file: "new" if file == dlib.relighter else file_hash(file)
    )
    assert record.Record.read(sface.folder).fingerprint == before[0]
    assert record.Record.read(dlib.folder).fingerprint != before[1]
