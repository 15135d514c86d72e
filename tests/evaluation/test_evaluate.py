"""Whole evaluations, with the real networks."""

import csv
import json
import re
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.cli import main
from sidelight.errors import MixedPeopleError
from sidelight.evaluation import extraction
from sidelight.evaluation.datasets import LabelledPhoto, Role
from sidelight.evaluation.files import csv_text
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.protocols import build_protocol, open_set_trials
from sidelight.evaluation.report import write_report
from sidelight.evaluation.report.wording import cautions, percent
from sidelight.evaluation.results import Options
from sidelight.evaluation.run import evaluate
from sidelight.methods import METHOD_NAMES

HOSTILE = "=1+1<script>alert(1)</script>"


def gallery_of(trial, location, **settings):
    gallery = Gallery(location, engine="sface", **settings)
    for person, references in trial.references.items():
        gallery.enroll(person, [photo.path for photo in references])
    return gallery


@pytest.fixture(scope="module")
def untidy(studio_people, grace):
    """The first person's references include a copy of one, and a photo of someone else."""
    dataset = load_dataset(studio_people)
    roles = {"1": Role.REFERENCE, "2": Role.REFERENCE, "3": Role.REFERENCE, "4": Role.PROBE, "5": Role.PROBE}
    first, *rest = (replace(photo, role=roles[photo.path.stem]) for photo in dataset.photos)
    copy = replace(first, path=first.path.resolve())
    return replace(dataset, photos=(first, copy, LabelledPhoto(grace, first.person, Role.REFERENCE), *rest))


@pytest.fixture(scope="module")
def every_method(untidy):
    return evaluate(untidy, Options(METHOD_NAMES, "sface"))


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_scores_are_those_of_a_gallery(untidy, every_method, method, tmp_path):
    (result,) = (each for each in every_method.protocols[0].methods if each.method == method)
    (trial,) = build_protocol("custom", untidy).trials
    assert len(result.attempts) == 16
    with gallery_of(trial, tmp_path / "team.db", method=method) as gallery:
        for attempt in result.attempts:
            scores = gallery.scores(attempt.probe.path)
            assert attempt.score == pytest.approx(scores.pop(attempt.probe.person), abs=1e-3)
            assert attempt.rival_score == pytest.approx(max(scores.values()), abs=1e-3)
            assert attempt.rival_score == pytest.approx(scores[attempt.rival], abs=1e-3)


def test_a_reference_of_someone_else_is_reported(every_method, grace):
    assert {photo.path: why.cause for photo, why in every_method.refusals.items()} == {grace: "someone else"}


def test_references_that_a_gallery_refuses_as_mixed_enroll_nobody(untidy, tmp_path):
    first, _, stray, *rest = untidy.photos
    mixed = replace(untidy, photos=(first, stray, *rest))
    with Gallery(tmp_path / "team.db") as gallery, pytest.raises(MixedPeopleError):
        gallery.enroll(first.person, [photo.path for photo in mixed.photos[:4]])
    refusals = evaluate(mixed, Options(engine="sface")).refusals
    assert Counter(why.cause for why in refusals.values()) == {"mixed people": 3, "someone else": 1}


def test_the_papers_methods_come_with_a_caution(every_method):
    assert sum("for study" in caution for caution in cautions(every_method)) == 1


def test_open_set_counts_are_those_of_identify(studio_people, tmp_path):
    dataset = load_dataset(studio_people)
    dataset, loose = dataset.only(dataset.people[:4]), {"fmr": 0.9, "fpir": 0.9}
    (setting, *_) = (
        evaluate(dataset, Options(engine="sface", **loose)).protocols[0].methods[0].open_set.settings
    )
    strangers_named = missed = 0
    for number, trial in enumerate(open_set_trials(*build_protocol("custom", dataset).trials)):
        with gallery_of(trial, tmp_path / f"{number}.db", **loose) as gallery:
            for probe in trial.probes:
                (decision,) = gallery.identify(probe.path, face="largest")
                strangers_named += probe.person not in trial.references and decision.accepted
                missed += probe.person in trial.references and decision.person != probe.person
    assert strangers_named > 0
    assert (setting.fpir.count, setting.fnir.count, setting.fpir.total) == (strangers_named, missed, 16)


def test_each_photo_is_opened_once_for_all_protocols_and_methods(faces, monkeypatch):
    dataset = load_dataset(faces / "pointing04")
    photos = tuple(p for p in dataset.only(dataset.people[:4]).photos if p.tilt == 0 and p.pan in (0, 30))
    opened, real, steps = Counter(), extraction.open_picture, []
    monkeypatch.setattr(extraction, "open_picture", lambda path: opened.update([path]) or real(path))
    found = evaluate(
        replace(dataset, photos=photos), Options(["adaptive", "rings"]), lambda *s: steps.append(s)
    )
    assert [(each.protocol, len(each.methods)) for each in found.protocols] == [
        ("angle-1", 2),
        ("angle-7", 2),
    ]
    assert opened == Counter(photo.path for photo in photos)
    assert steps[:16] == [("Finding faces", done, 16) for done in range(1, 17)]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory, grace, eileen):
    folder = tmp_path_factory.mktemp("set")
    for name, portrait in (("grace", grace), ("eileen", eileen)):
        shutil.copy(portrait, folder / f"{name}.img")
        Image.open(portrait).convert("RGB").rotate(8).save(folder / f"{name}.jpg")
    shutil.copy(grace, folder / "copy.jpg")
    Image.open(eileen).convert("RGB").rotate(-8).save(folder / "mislabelled.jpg")
    Image.fromarray(np.full((200, 200), 128, np.uint8)).save(folder / "wall.png")
    (folder / "broken.jpg").write_bytes(b"not a picture")
    shutil.copy(folder / "wall.png", folder / "blank.png")
    Image.open(grace).rotate(-8).save(folder / "nobody.jpg")
    owners = {
        HOSTILE: ["grace.img", "grace.jpg", "copy.jpg", "mislabelled.jpg", "wall.png", "broken.jpg"],
        "eileen": ["eileen.img", "eileen.jpg"],
        "nobody": ["blank.png", "nobody.jpg"],
    }
    rows = [f"{file},{person},{person}" for person, files in owners.items() for file in files]
    (folder / "faces.csv").write_text("\n".join(["path,person,group", *rows]))
    return folder / "faces.csv"


@pytest.fixture(scope="module")
def report(manifest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out") / "report"
    assert main(["evaluate", str(manifest), "--method", "adaptive,rings", "--out", str(folder)]) == 0
    return folder


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_refused_probes_and_enrollments_count_as_rejections(report):
    assert {row["path"]: row["outcome"] for row in rows_of(report / "attempts.csv")} == {
        "grace.jpg": "accepted",
        "copy.jpg": "accepted",
        "mislabelled.jpg": "rejected",
        "wall.png": "no face",
        "broken.jpg": "unreadable",
        "eileen.jpg": "accepted",
        "nobody.jpg": "not enrolled",
    }
    rates = {
        (r["measure"], r["at"]): (r["count"], r["total"])
        for r in rows_of(report / "results.csv")
        if not r["by"]
    }
    assert rates["fta", ""] == ("2", "7")
    assert rates["fte", ""] == ("1", "3")
    assert rates["frr_at_setting", "0.001"] == ("4", "7")
    assert rates["fnmr_at_setting", "0.001"] == ("1", "4")
    assert rates["fmr_at_setting", "0.001"] == ("2", "6")
    assert rates["frr_at_fmr", "0.001"] == ("", "")


def test_the_json_names_the_mistakes_and_what_was_left_out(report):
    (result,) = json.loads((report / "results.json").read_text())["protocols"]
    (method,) = result["methods"]
    assert [each["probe"]["path"] for each in method["false_rejections"]] == ["mislabelled.jpg"]
    matches = {(each["probe"]["path"], each["reference"]["path"]) for each in method["false_matches"]}
    assert matches == {("mislabelled.jpg", "eileen.img"), ("nobody.jpg", "grace.img")}
    assert re.search(r"copy\.jpg, a copy of .*rings was left out", " ".join(result["notes"]))


def test_the_page_stands_alone_and_names_stay_text(report):
    page = (report / "report.html").read_text()
    assert "<script" not in page
    assert "=1+1&lt;script&gt;" in page
    assert "too few pairs to measure an FMR of 0.1%" in page
    addresses = Counter(address.split(";")[0] for address in re.findall(r'(?:src|href)="([^"#]+)', page))
    assert addresses == {"data:image/svg+xml": 4, "data:image/jpeg": 8}
    assert {row["person"] for row in rows_of(report / "attempts.csv")} == {f"'{HOSTILE}", "eileen", "nobody"}


def test_json_output_and_a_page_without_faces(manifest, tmp_path, capsys):
    assert main(["evaluate", str(manifest), "--json", "--no-pictures", "--out", str(tmp_path)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed.pop("files")[0] == str(tmp_path / "report.html")
    assert printed == json.loads((tmp_path / "results.json").read_text())
    page = (tmp_path / "report.html").read_text()
    assert "image/jpeg" not in page
    assert "mislabelled.jpg" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--method", "rings"], "needs at least"),
        (["--fmr", "5"], "between 1e-12 and 1"),
        (["--pairs", "gone.txt"], "gone.txt"),
        (["--out", __file__], "not a folder"),
    ],
)
def test_an_error_names_its_cause_and_writes_nothing(
    manifest, options, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["evaluate", str(manifest), *options]) == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_no_cell_starts_a_formula_whatever_the_delimiter():
    text = csv_text(["a"], [["=A1", " +1", "@x", "a;=A1", "Anne-Marie", -1.5]])
    assert text.splitlines()[1] == """"'=A1","' +1","'@x","a;'=A1","Anne-Marie",-1.5"""


def test_a_small_rate_never_reads_as_zero_nor_a_large_one_as_all():
    shares = [0, 0.000012, 0.005, 0.0534, 0.9911, 0.99996, 1]
    assert list(map(percent, shares)) == ["0%", "0.0012%", "0.50%", "5.3%", "99.1%", "99.996%", "100%"]


def test_lfw_with_its_pairs_file(faces, tmp_path):
    people = sorted((faces / "lfw").iterdir())[:8]
    (tmp_path / "lfw").mkdir()
    for person in people:
        (tmp_path / "lfw" / person.name).symlink_to(person)
    names = [person.name for person in people]
    lines = [f"{name}\t1\t2\n{name}\t2\t{names[place - 1]}\t1" for place, name in enumerate(names)]
    (tmp_path / "pairs.txt").write_text("\n".join(["2\t4", *lines]))
    assert main(["evaluate", str(tmp_path / "lfw"), "--out", str(tmp_path)]) == 0
    found = json.loads((tmp_path / "results.json").read_text())
    assert (found["face"], [each["protocol"] for each in found["protocols"]]) == (
        "central",
        ["lfw", "lfw-pairs"],
    )
    (method,) = found["protocols"][1]["methods"]
    assert (method["verification"]["impostor_pairs"], method["open_set"]) == (8, None)
    assert method["pair_accuracy"]["total"] == 16
    assert method["pair_accuracy"]["count"] >= 14


def test_yale_b_gets_a_map_of_light_directions(faces, tmp_path):
    dataset = load_dataset(faces / "yaleb")
    photos = tuple(photo for photo in dataset.only(dataset.people[:2]).photos if photo.elevation in (0, 20))
    evaluation = evaluate(replace(dataset, photos=photos))
    _, by_light = evaluation.protocols[0].methods[0].maps
    assert {(c.x, c.y, c.attempts) for c in by_light.cells} == {
        (p.azimuth, p.elevation, 2) for p in photos
    } - {(0, 0, 2)}
    assert "beside the dots" in write_report(evaluation, tmp_path)[0].read_text()
