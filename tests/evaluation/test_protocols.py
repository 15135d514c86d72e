from collections import Counter

import numpy as np
import pytest

from sidelight.errors import DataSetError, InvalidArgumentError
from sidelight.evaluation.comparisons import compare
from sidelight.evaluation.datasets import Layout
from sidelight.evaluation.intervals import Resampler
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.protocols import build_protocol, choose_protocols, open_set_trials
from sidelight.evaluation.verification import pair_accuracy
from tests.evaluation.synthetic import touch, trial_of


def names(photos):
    return [photo.path.name for photo in photos]


@pytest.mark.parametrize(
    ("folder", "name", "people", "first_references", "probes"),
    [
        ("yaleb", "light", 23, ["yaleB01_P00A+000E+00.pgm"], [1438]),
        ("pointing04", "angle-1", 15, ["person01146+0+0.jpg"], [1395, 1395]),
        (
            "pointing04",
            "angle-7",
            15,
            [f"person011{46 + n}+0{15 * n:+}.jpg" for n in range(-3, 4)],
            [1395] * 2,
        ),
        ("london", "studio", 51, ["neutral_front.jpg"], [255]),
        ("lfw", "lfw", 1184, ["Aaron_Peirsol_0001.jpg"], [1813]),
    ],
)
def test_the_built_in_protocols(faces, folder, name, people, first_references, probes):
    protocols = choose_protocols(load_dataset(faces / folder), (), None)
    (protocol,) = (each for each in protocols if each.name == name)
    assert [len(trial.probes) for trial in protocol.trials] == probes
    assert names(next(iter(protocol.trials[0].references.values()))) == first_references
    assert protocol.face == ("central" if name == "lfw" else None)
    for trial in protocol.trials:
        enrolled = {photo for own in trial.references.values() for photo in own}
        assert len(enrolled) == people * len(first_references)
        assert not enrolled & set(trial.probes)
        assert not {photo.series for photo in enrolled} & {probe.series for probe in trial.probes} - {None}


def test_yale_b_as_published_has_ambient_frames(tmp_path):
    flashes = [f"CroppedYale/yaleB01/yaleB01_P00A{azimuth:+04}E-20.pgm" for azimuth in range(-50, 50, 5)]
    strays = ["CroppedYale/yaleB01/yaleB01_P00_Ambient.pgm", "CroppedYale/yaleB01/yaleB01_P00.info"]
    dataset = load_dataset(touch(tmp_path, *flashes, *strays))
    assert (dataset.layout, dataset.people) == (Layout.YALEB, ("yaleB01",))
    assert {(p.azimuth, p.elevation) for p in dataset.photos} == {(a, -20) for a in range(-50, 50, 5)}
    assert "Left out 1 of 21" in dataset.notes[0]


def test_pointing04_as_published_repeats_its_frontal_photos(tmp_path):
    files = [
        "Front/personne03146+0+0.jpg",
        "Personne03/personne03146+0+0.jpg",
        "Personne03/personne03212-60+75.jpg",
    ]
    photos = load_dataset(touch(tmp_path, *files)).photos
    assert [(p.person, p.series, p.tilt, p.pan) for p in photos] == [
        ("Person03", 1, 0, 0),
        ("Person03", 2, -60, 75),
    ]


def test_london_as_published_has_a_folder_for_each_view(tmp_path):
    dataset = load_dataset(touch(tmp_path, "neutral_front/001_03.jpg", "smiling_left_profile/001_06.jpg"))
    assert [(p.person, p.series, p.angle) for p in dataset.photos] == [
        ("001", 1, "front"),
        ("001", 2, "left profile"),
    ]


def test_a_folder_for_each_person(tmp_path):
    files = ["ann/10.JPG", "ann/2.png", "ann/may/1.heic", "ann/notes.txt", "ann/._2.png", "loose.jpg"]
    folder = touch(tmp_path / "people", *files)
    (folder / "bo").symlink_to(touch(tmp_path / "elsewhere", "1.jpg"))
    dataset = load_dataset(folder)
    assert "Left out 1 of 5" in dataset.notes[0]
    (trial,) = build_protocol("custom", dataset, enroll=2).trials
    enrolled = {person: names(own) for person, own in trial.references.items()}
    assert enrolled == {"ann": ["2.png", "10.JPG"], "bo": ["1.jpg"]}
    assert names(trial.probes) == ["1.heic"]


def test_roles_hold_and_a_person_with_only_probes_is_a_stranger(tmp_path):
    rows = ["1,ann,", "2,ann,reference", "3,bo,probe", "4,cy,probe", "5,cy,", "6,cy,"]
    (touch(tmp_path, *"123456") / "faces.csv").write_text("\n".join(["path,person,role", *rows]))
    (trial,) = build_protocol("custom", load_dataset(tmp_path / "faces.csv")).trials
    assert {person: names(own) for person, own in trial.references.items()} == {"ann": ["2"], "cy": ["5"]}
    assert names(trial.probes) == ["1", "3", "4", "6"]


@pytest.mark.parametrize(
    ("files", "protocols", "enroll", "message"),
    [
        (["1.jpg"], [], None, "no photos in subfolders"),
        (["all/ann/1.jpg", "all/bo/1.jpg"], [], None, "one person, 'all'"),
        (["ann/1.jpg", "bo/1.jpg"], [], None, "Nobody in .* has a photo to enroll and another to try"),
        (["ann/1.jpg", "bo/1.jpg"], ["light"], None, "needs the yaleb layout"),
        (["ann/1.jpg", "bo/1.jpg"], ["light"], 3, "only custom takes a number"),
        (["ann/1.jpg", "bo/1.jpg"], ["dusk"], None, "no protocol 'dusk'; choose from light"),
        (["ann/1.jpg", "bo/1.jpg"], [], 0, "at least one photo"),
    ],
)
def test_a_set_that_cannot_be_evaluated_says_why(tmp_path, files, protocols, enroll, message):
    with pytest.raises((DataSetError, InvalidArgumentError), match=message):
        choose_protocols(load_dataset(touch(tmp_path, *files)), protocols, enroll)


@pytest.mark.parametrize("people", [2, 3, 4, 11])
def test_each_probe_is_once_a_stranger_and_once_enrolled(people):
    whole = trial_of(people, [*range(people + 1)] * 2)
    tries = Counter(
        (p, p.person in trial.references) for trial in open_set_trials(whole) for p in trial.probes
    )
    for probe in whole.probes:
        assert (tries[probe, False], tries[probe, True]) == (1, probe.person in whole.references)


@pytest.fixture
def lfw(tmp_path):
    return touch(
        tmp_path / "lfw", *(f"{name}/{name}_000{n}.jpg" for name in ("Al", "Bo", "Cy") for n in (1, 2, 3))
    )


def test_listed_pairs_alone_are_compared(lfw):
    (lfw.parent / "pairs.txt").write_text("2\t1\nAl\t1\t2\nAl\t3\tBo\t1\nBo 1 3\nCy 1 Al 2\nDi 1 2\n")
    dataset = load_dataset(lfw)
    assert "Left out 1 of the 5 pairs" in dataset.notes[0]
    assert [pair.fold for pair in dataset.pairs] == [0, 0, 1, 1]
    _, protocol = choose_protocols(dataset, (), None)

    listed = {
        ("Al_0001", "Al_0002"): 9,
        ("Al_0003", "Bo_0001"): 1,
        ("Bo_0001", "Bo_0003"): 4,
        ("Cy_0001", "Al_0002"): 2,
    }
    matrices = [
        [
            [listed.get((own[0].path.stem, p.path.stem), 99) for own in trial.references.values()]
            for p in trial.probes
        ]
        for trial in protocol.trials
    ]
    comparisons = compare(protocol, map(np.array, matrices))
    assert sorted(comparisons.genuine[comparisons.mated]) == [4, 9]
    assert comparisons.impostors.scores.tolist() == [2, 1]
    assert ErrorRates(comparisons).eer() == 0
    # The first fold's threshold is 5, which turns away the second fold's 4.
    assert pair_accuracy(comparisons, protocol.trials, Resampler(3)).value == 3 / 4


@pytest.mark.parametrize(
    "text",
    [
        "1\t1\r\nAl\t1\t2\r\nAl\t3\tBo\t1\r\n",
        '"1";"1";;\n"Al";"1";"2";\n"Al";"3";"Bo";"1"\n',
        "name,imagenum1,imagenum2,\nAl,1,2,\nAl,3,Bo,1\n",
    ],
)
def test_a_pairs_file_may_have_been_through_a_spreadsheet(lfw, text):
    (lfw / "mine.csv").write_text(text, newline="")
    pairs = [names([pair.reference, pair.probe]) for pair in load_dataset(lfw, lfw / "mine.csv").pairs]
    assert pairs == [["Al_0001.jpg", "Al_0002.jpg"], ["Al_0003.jpg", "Bo_0001.jpg"]]


def test_a_pairs_file_is_never_passed_over_in_silence(lfw):
    (touch(lfw, "Al/holiday.jpg") / "mine.txt").write_text("Al 1 2\n")
    with pytest.raises(DataSetError, match="needs the lfw layout"):
        load_dataset(lfw, lfw / "mine.txt")


def test_a_damaged_pairs_file_names_the_line(lfw):
    (lfw / "mine.txt").write_text("1\nAl 1 2\nAl one two\n")
    with pytest.raises(DataSetError, match=r"mine\.txt, line 3"):
        load_dataset(lfw, lfw / "mine.txt")


def test_a_part_of_a_known_set_that_its_protocols_cannot_use_is_a_folder_of_people(tmp_path):
    touch(tmp_path, *(f"p{n}/person0{n}1{46 + pan // 15}+0{pan:+}.jpg" for n in (1, 2) for pan in (0, 15)))
    assert [protocol.name for protocol in choose_protocols(load_dataset(tmp_path), (), None)] == ["custom"]
