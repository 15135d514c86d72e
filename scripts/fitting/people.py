"""The face sets, and which of their people the shipped parameters may learn from."""

from pathlib import Path

from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout, Role
from sidelight.evaluation.loaders import load_dataset

SETS = ("lfw", "london", "pointing04", "yaleb")
SEALED_SETS = ("lfw-singles", "mfr2", "nuaa")


def held_out(people: list[str]) -> set[str]:
    """Every third person of a set, by name. No network trains on them, so they can confirm a figure."""
    return set(sorted(people)[2::3])


def sealed(people: list[str]) -> set[str]:
    """The third of `lfw-singles`, `mfr2` and `nuaa` that nothing is fitted, tuned or chosen on."""
    return set(sorted(people)[1::3])


def face_set(folder: Path, name: str) -> tuple[DataSet, set[str]]:
    """A set, and its people who are held out or sealed. In `mfr2`, every masked photo is a probe."""
    if name == "lfw-singles":
        photos = [LabelledPhoto(path, path.stem[:-5]) for path in sorted((folder / name).glob("*.jpg"))]
        data = DataSet(folder / name, Layout.LFW, tuple(photos))
    elif name == "mfr2":
        photos = [
            LabelledPhoto(path, path.parent.name, Role.PROBE if "masked" in path.name else None)
            for path in sorted((folder / name).glob("*/*.png"))
        ]
        data = DataSet(folder / name, Layout.FOLDERS, tuple(photos))
    else:
        data = load_dataset(folder / ("nuaa/live" if name == "nuaa" else name))
    return data, (sealed if name in SEALED_SETS else held_out)(list(data.people))
