import json
import shutil

import pytest
from PIL import Image

from sidelight.cli import main

SUBSETS = {
    "yaleb": (6, "*.pgm"),
    "pointing04": (3, "person??[12]??+0*.jpg"),
    "london": (3, "*.jpg"),
}


@pytest.fixture(scope="module")
def sets(faces, tmp_path_factory):
    """A few people from each set, with Pointing'04 at tilt 0 only."""
    root = tmp_path_factory.mktemp("sets")
    for name, (count, pattern) in SUBSETS.items():
        for person in sorted(path for path in (faces / name).iterdir() if path.is_dir())[:count]:
            (root / name / person.name).mkdir(parents=True)
            for photo in person.glob(pattern):
                shutil.copyfile(photo, root / name / person.name / photo.name)
    Image.new("RGB", (384, 288), "grey").save(next((root / "pointing04").rglob("*+0+45.jpg")))
    (root / "empty").mkdir()
    return root


def table(study, key):
    found = next(table for table in study["tables"] if table["key"] == key)
    return {row[0]: dict(zip(found["header"], row, strict=True)) for row in found["rows"]}


def test_a_folder_of_sets_gives_every_table_and_figure(sets, tmp_path, capsys):
    assert main(["reproduce", str(sets), "--out", str(tmp_path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["studies"] == json.loads((tmp_path / "papers.json").read_text())["studies"]
    rings, angle, london = printed["studies"]

    recognition = table(rings, "recognition")
    paper, beyond = recognition["Paper: six rings"], recognition["Beyond: the same in 8 arcs (`rings`)"]
    assert paper["Published"] == 61.6
    assert beyond["Paper's protocol"] > max(61.6, paper["Paper's protocol"])
    assert beyond["Unseen images"] > paper["Unseen images"]
    both = table(rings, "tables-6-9")["6, here"]
    assert paper["Paper's protocol"] == pytest.approx((both["Rings, left"] + both["Rings, right"]) / 2)
    assert rings["claims"][1]["holds"] == (paper["Paper's protocol"] >= 61.6)

    assert "1 with no face found" in angle["description"]
    best = table(angle, "equal-error")["Beyond: edge directions, cosine (`angle-mlp`)"]
    assert best["Paper's protocol"] < 10
    assert "With pitch" not in best
    figures = [plot["key"].removeprefix("figure-") for plot in angle["plots"]]
    assert figures == ["4a", "4b", "5", "10a", "10b", "11", "12"]
    darkest = {name: row["80% darker"] for name, row in table(angle, "darkness").items()}
    assert darkest["System II"] < darkest["Plain"]
    assert len(table(london, "equal-error")) == len(table(angle, "equal-error"))

    page = (tmp_path / "papers.html").read_text()
    assert page.count("<img") == 12
    assert 'src="http' not in page


def test_one_set_prints_markdown_tables(sets, tmp_path, capsys):
    assert main(["reproduce", str(sets / "yaleb"), "--out", str(tmp_path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.startswith("## ")] == ["## Ring averaging on Yale B"]
    assert any(line.startswith("| Paper: six rings ") and "| 61.6 " in line for line in lines)


@pytest.mark.parametrize("name", SUBSETS)
def test_one_person_is_too_few(name, sets, tmp_path, capsys):
    assert main(["reproduce", str(min((sets / name).iterdir())), "--out", str(tmp_path / "out")]) == 2
    assert "two or more people" in capsys.readouterr().err


def test_other_photos_are_sent_to_evaluate(grace, tmp_path, capsys):
    (tmp_path / "grace").mkdir()
    shutil.copy(grace, tmp_path / "grace")
    assert main(["reproduce", str(tmp_path), "--out", str(tmp_path / "out")]) == 2
    assert "sidelight evaluate" in capsys.readouterr().err
    assert main(["reproduce", str(tmp_path / "missing")]) == 2
    assert "is not a folder" in capsys.readouterr().err
