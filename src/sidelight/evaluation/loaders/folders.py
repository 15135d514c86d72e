"""Folders of photos: one for each person, or a public set's own layout."""

import re
from collections.abc import Callable
from pathlib import Path

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout
from sidelight.vision.formats import pictures_in, visible_entries


def _yaleb(path: Path) -> LabelledPhoto | None:
    if name := re.fullmatch(r"(yaleB\d+)_P00A([+-]\d+)E([+-]\d+)", path.stem):
        return LabelledPhoto(path, name[1], azimuth=float(name[2]), elevation=float(name[3]))
    return None


def _pointing04(path: Path) -> LabelledPhoto | None:
    if name := re.fullmatch(r"personn?e?(\d\d)([12])\d\d([+-]\d+)([+-]\d+)", path.stem):
        return LabelledPhoto(
            path, f"Person{name[1]}", series=int(name[2]), tilt=float(name[3]), pan=float(name[4])
        )
    return None


_LONDON_VIEWS = ("left_profile", "left_3quarter", "front", "right_3quarter", "right_profile")
_LONDON_NAME = re.compile(rf"(neutral|smiling)_({'|'.join(_LONDON_VIEWS)})")


def _london(path: Path) -> LabelledPhoto | None:
    if name := _LONDON_NAME.fullmatch(path.stem):
        person = path.parent.name
    elif (name := _LONDON_NAME.fullmatch(path.parent.name)) and re.fullmatch(r"\d{3}_\d\d", path.stem):
        person = path.stem[:3]  # As its authors publish it: a folder for each view.
    else:
        return None
    return LabelledPhoto(
        path, person, series=1 if name[1] == "neutral" else 2, angle=name[2].replace("_", " ")
    )


def _lfw(path: Path) -> LabelledPhoto | None:
    if re.fullmatch(rf"{re.escape(path.parent.name)}_\d{{4}}", path.stem):
        return LabelledPhoto(path, path.parent.name)
    return None


_PUBLIC_SETS: dict[Layout, Callable[[Path], LabelledPhoto | None]] = {
    Layout.YALEB: _yaleb,
    Layout.POINTING04: _pointing04,
    Layout.LONDON: _london,
    Layout.LFW: _lfw,
}
# Public sets come with strays, such as Yale B's ambient frames.
_SHARE_NAMED_AS_IN_THE_SET = 0.9


def read_folder(folder: Path, *, has_pairs: bool = False) -> DataSet:
    paths = _photo_files(folder)
    for layout, parse in _PUBLIC_SETS.items():
        photos = [photo for path in paths if (photo := parse(path))]
        # LFW has no strays, and a user's own files may well be named as its are.
        share = 1 if layout is Layout.LFW else _SHARE_NAMED_AS_IN_THE_SET
        if photos and len(photos) >= share * len(paths):
            # Pointing'04 repeats its frontal photos in a folder of their own.
            once = {(photo.person, photo.path.name): photo for photo in photos}
            return _dataset(
                folder, layout, list(once.values()), len(paths), f"repeated, or not named as in {layout}"
            )
    parts = [(path, path.relative_to(folder).parts) for path in paths]
    photos = [LabelledPhoto(path, names[0]) for path, names in parts if len(names) > 1]
    if has_pairs and paths and not photos:
        return DataSet(folder, Layout.PAIRS, tuple(LabelledPhoto(path, path.name) for path in paths))
    if not photos:
        raise DataSetError(
            f"{folder} has no photos in subfolders. Give each person a folder, as in "
            f"{folder / 'grace' / 'front.jpg'}, or name a CSV manifest."
        )
    return _dataset(folder, Layout.FOLDERS, photos, len(paths), "not in a person's folder")


def _dataset(
    folder: Path, layout: Layout, photos: list[LabelledPhoto], files: int, why_left_out: str
) -> DataSet:
    notes = (f"Left out {files - len(photos):,} of {files:,} photos: {why_left_out}.",)
    return DataSet(folder, layout, tuple(photos), notes=notes if len(photos) < files else ())


def _photo_files(folder: Path) -> list[Path]:
    """The photos at any depth, 2.jpg before 10.jpg. A person's folder may be a link."""
    linked = [entry for entry in visible_entries(folder) if entry.is_symlink() and entry.is_dir()]
    return sorted((path for top in (folder, *linked) for path in pictures_in(top)), key=_natural_order)


def _natural_order(path: Path) -> list[str]:
    names = (*path.parent.parts, path.stem)
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
