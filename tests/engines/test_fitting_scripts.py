"""Each script runs on a handful of faces, and what it writes is what the engines read."""

import numpy as np
import pytest

from scripts.fitting import prepare, quality_data, ranges, retouch_data
from scripts.fitting.people import SETS
from sidelight.engines import read_record
from sidelight.engines.fitted import PARAMETERS
from sidelight.evaluation.datasets import by_person
from sidelight.evaluation.loaders import load_dataset
from sidelight.quality import damage


@pytest.fixture(scope="module")
def few_faces(faces, tmp_path_factory):
    """Three people of each set, with their most frontal photo and one other."""
    folder = tmp_path_factory.mktemp("faces")
    for name in SETS:
        for photos in list(by_person(load_dataset(faces / name).photos).values())[:3]:
            photos.sort(key=lambda p: sum(abs(a or 0) for a in (p.pan, p.tilt, p.azimuth, p.elevation)))
            for photo in (photos[0], photos[len(photos) // 2]):
                link = folder / photo.path.relative_to(faces)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(photo.path)
    return folder


@pytest.fixture(scope="module")
def work(few_faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    prepare.main(few_faces, folder)
    return folder


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="install the `fitting` group to test the scripts that train")


def assert_like_shipped(made, shipped):
    made = np.load(made)
    shapes = {name: array.shape for name, array in np.load(shipped).items() if not name.startswith("ranges")}
    assert {name: made[name].shape for name in shapes} == shapes
    assert all(np.isfinite(array).all() for array in made.values())


def test_prepare_labels_the_faces(work):
    table = np.load(work / "training.npz")
    assert len(table["person"]) == 24
    assert table["held_out"].sum() == 8
    assert np.isfinite(table["landmarks"]).all(axis=(1, 2)).mean() > 0.9


def test_ranges(few_faces, tmp_path):
    for name in ("sface", "dlib"):
        (tmp_path / name).mkdir()
    assert ranges.main(few_faces, tmp_path) > 0.9
    assert_like_shipped(tmp_path / "sface/ranges.npz", PARAMETERS / "sface/ranges.npz")
    assert set(np.load(tmp_path / "dlib/relighter.npz")) == set(np.load(read_record("dlib").relighter))


def test_geometry(torch, work):
    from scripts.fitting import geometry, networks

    networks.export(geometry.fit(work, steps=(2, 2), batch=10), work / "geometry.npz")
    assert_like_shipped(work / "geometry.npz", PARAMETERS / "geometry.npz")


def test_relighter(torch, work, engine_name):
    from scripts.fitting import networks, relighter

    networks.export(relighter.fit(work, engine_name, steps=2, batch=2), work / "relighter.npz")
    assert_like_shipped(work / "relighter.npz", read_record(engine_name).relighter)


def test_tuning(torch, work):
    from scripts.fitting import tuning

    tuning.export(tuning.fit(work, steps=2, batch=6), work / "tuning.npz")
    assert_like_shipped(work / "tuning.npz", PARAMETERS / "dlib/tuning.npz")


@pytest.fixture(scope="module")
def damaged(faces, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    for name, count in (("lfw", 3), ("lfw-singles", 48), ("london", 16), ("pointing04", 2), ("yaleb", 2)):
        (folder / name).mkdir()
        for entry in sorted((faces / name).iterdir())[:count]:
            (folder / name / entry.name).symlink_to(entry)
    quality_data.main(folder, folder / "damaged.npz", recipes=3)
    return folder / "damaged.npz"


def test_quality_data_measures_each_recipe(damaged):
    views, losses, causes = np.load(damaged).values()
    assert views.shape[1:] == (96, 96, 3)
    assert not losses[causes < 0].any()
    assert len(np.unique(losses[causes >= 0], axis=0)) == 4  # three recipes, and what is no face


def test_quality(torch, damaged, tmp_path):
    from scripts.fitting import quality

    quality.main(damaged, tmp_path / "damage.npz", steps=30)
    assert_like_shipped(tmp_path / "damage.npz", damage.PARAMETERS)


@pytest.fixture(scope="module")
def retouched(damaged):
    retouch_data.main(damaged.parent, damaged.with_name("retouched.npz"), recipes=3)
    return damaged.with_name("retouched.npz")


def test_retouch_data_measures_each_recipe(retouched):
    views, losses = np.load(retouched).values()
    assert views.shape[1:] == (96, 96, 3)
    assert len(np.unique(losses, axis=0)) == 4  # three recipes, and what is not edited


def test_retouch(torch, retouched, tmp_path):
    from scripts.fitting import retouch

    retouch.main(retouched, tmp_path / "retouch.npz", steps=30)
    assert_like_shipped(tmp_path / "retouch.npz", damage.RETOUCH_PARAMETERS)
