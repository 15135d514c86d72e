"""Lists of pairs for any folder, several engines in one report, and the file of every score."""

import csv
import json
import shutil

import pytest

from sidelight.cli import main
from sidelight.errors import DataSetError
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.protocols import choose_protocols
from tests.evaluation.synthetic import touch


@pytest.fixture
def people(tmp_path):
    return touch(tmp_path / "people", "Zoë/1.jpg", "Zoë/2.jpg", "bo/1.png")


def with_pairs(folder, text):
    (folder.parent / "pairs.csv").write_text(text, encoding="utf-8", newline="")
    return load_dataset(folder, folder.parent / "pairs.csv")


@pytest.mark.parametrize(
    "text",
    [
        "Zoë/1.jpg,Zoë/2.jpg\nZoë/1.jpg,bo/1.png\n",
        "Zoë/1.jpg Zoë/2.jpg 1\nZoë/1.jpg bo/1.png 0\n",
        "reference,probe,same\nZoë/1.jpg,Zoë/2.jpg,1.0\nZoë/1.jpg,bo/1.png,0.0\n",
        "Trial\r\nFile 1;File 2;Same\r\nZoë\\1.jpg;Zoë\\2.jpg;TRUE\r\n;;\r\nZoë\\1.jpg;bo\\1.png;no\r\n",
        "probe,note,reference\npeople/Zoë/2.jpg,,people/Zoe\u0308/1.jpg\n./bo/1.png,dim,Zoë/1.jpg\n",
    ],
)
def test_a_list_of_paths_is_read_however_it_was_typed(people, text):
    dataset = with_pairs(people, text)
    found = [(pair.reference.path, pair.probe.path) for pair in dataset.pairs]
    assert found == [
        (people / "Zoë/1.jpg", people / "Zoë/2.jpg"),
        (people / "Zoë/1.jpg", people / "bo/1.png"),
    ]
    assert [protocol.name for protocol in choose_protocols(dataset, (), None)] == ["pairs"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Zoë/1.jpg,gone.jpg,0", "no photo 'gone.jpg'"),
        ("Zoë/1.jpg,bo/1.png,1", "says one person"),
        ("Zoë/1.jpg,bo/1.png,0.5", "write 1"),
    ],
)
def test_a_wrong_line_is_named(people, line, message):
    with pytest.raises(DataSetError, match=f"line 2: .*{message}"):
        with_pairs(people, f"Zoë/1.jpg,Zoë/2.jpg,1\n{line}\n")


@pytest.mark.parametrize("text", ["", "reference,probe,same\n"])
def test_a_list_with_no_pairs_says_so(people, text):
    with pytest.raises(DataSetError, match="names no picture files"):
        with_pairs(people, text)


def test_in_one_folder_the_genuine_pairs_say_who_is_who(tmp_path):
    folder = touch(tmp_path / "flat", "a.jpg", "b.jpg", "c.jpg", "d.jpg")
    dataset = with_pairs(folder, "a.jpg,b.jpg,1\nb.jpg,c.jpg,1\nc.jpg,d.jpg,0\n")
    a, b, c, d = (photo.person for photo in dataset.photos)
    assert a == b == c != d
    with pytest.raises(DataSetError, match="needs a column 'same'"):
        with_pairs(folder, "a.jpg,b.jpg\n")
    with pytest.raises(DataSetError, match="line 3: this says two people"):
        with_pairs(folder, "a.jpg,b.jpg,1\nb.jpg,c.jpg,1\na.jpg,c.jpg,0\n")


def evaluated(folder, out, *options):
    assert main(["evaluate", str(folder), "--scores", "--out", str(out), *map(str, options)]) == 0
    with (out / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return json.loads((out / "results.json").read_text()), list(csv.DictReader(file))


@pytest.fixture
def three_people(studio_people, tmp_path):
    for person in sorted(studio_people.iterdir())[:3]:
        shutil.copytree(person, tmp_path / "three" / person.name, ignore=shutil.ignore_patterns("[235].jpg"))
    return tmp_path / "three"


def test_engines_stand_side_by_side_with_the_scores_that_each_gives_alone(three_people, tmp_path):
    results, scores = evaluated(three_people, tmp_path / "both", "--engine", "sface", "--engine", "dlib")
    assert (
        [each["label"] for each in results["protocols"][0]["methods"]]
        == results["engines"]
        == ["sface", "dlib"]
    )
    _, alone = evaluated(three_people, tmp_path / "alone", "--engine", "dlib")
    assert (len(scores), scores[9:]) == (18, alone)
    assert sum(int(row["genuine"]) for row in alone) == 3
    assert all((float(row["score"]) > 3) == (row["genuine"] == "1") for row in scores[:9])


def test_only_listed_pairs_are_scored(three_people, tmp_path):
    first, second, _ = sorted(person.name for person in three_people.iterdir())
    listed = [(f"{first}/4.jpg", f"{first}/1.jpg"), (f"{first}/1.jpg", f"{second}/4.jpg")]
    (tmp_path / "pairs.txt").write_text("\n".join(map("\t".join, listed)))
    _, scores = evaluated(three_people, tmp_path / "out", "--pairs", tmp_path / "pairs.txt")
    assert [(row["reference"], row["path"]) for row in scores] == listed
