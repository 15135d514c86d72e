"""A list of pairs for any set of photos: two paths a row, and perhaps whether they show one person."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout, Pair
from sidelight.evaluation.loaders.lfw_pairs import with_lfw_pairs
from sidelight.evaluation.loaders.table import Row, read_sheet
from sidelight.evaluation.loaders.text import read_text
from sidelight.vision.formats import PICTURE_SUFFIXES

_STEMS = ("path", "file", "image", "img", "photo")
_COLUMNS = {
    "reference": ("reference", "first", *(stem + end for stem in _STEMS for end in "1ax")),
    "probe": ("probe", "second", *(stem + end for stem in _STEMS for end in "2by")),
    "same": ("same", "issame", "match", "genuine", "label", "decision"),
    "fold": ("fold",),
}
_SAME = dict.fromkeys(("1", "1.0", "yes", "true", "same"), True) | dict.fromkeys(
    ("0", "0.0", "no", "false", "different"), False
)
_PICTURE = re.compile(rf"({'|'.join(map(re.escape, PICTURE_SUFFIXES))})\b", re.IGNORECASE)


def with_pairs(dataset: DataSet, file: Path | None) -> DataSet:
    if file is None and dataset.layout is Layout.LFW:
        usual = (dataset.source / "pairs.txt", dataset.source.absolute().parent / "pairs.txt")
        file = next((path for path in usual if path.is_file()), None)
    if file is None:
        return dataset
    if not _PICTURE.search(read_text(file)):
        return with_lfw_pairs(dataset, file)

    rows = read_sheet(file, _COLUMNS, ("reference", "probe"), headless=_PICTURE).rows
    listed = _listed_photos(dataset, file, rows)
    stated = [_stated(file, row) for row in rows]
    if dataset.layout is Layout.PAIRS:
        photos = _with_people(file, listed, stated)
        listed = [(photos[reference], photos[probe]) for reference, probe in listed]
        dataset = replace(dataset, photos=tuple(photos.values()))
    folds: dict[str, int] = {}
    pairs = []
    for row, (reference, probe), same in zip(rows, listed, stated, strict=True):
        if same not in (None, reference.person == probe.person):
            witness = "the other pairs" if dataset.layout is Layout.PAIRS else dataset.source
            claim = "one person" if same else "two people"
            raise DataSetError(f"{file}, line {row.line}: this says {claim}, unlike {witness}.")
        pairs.append(Pair(reference, probe, folds.setdefault(row.cells.get("fold", ""), len(folds))))
    return replace(dataset, pairs=tuple(pairs))


def _listed_photos(
    dataset: DataSet, file: Path, rows: list[Row]
) -> list[tuple[LabelledPhoto, LabelledPhoto]]:
    """A path may start from the set's folder or from the list's."""
    photos = {_spelled_plainly(photo.path): photo for photo in dataset.photos}
    starts = (dataset.source if dataset.source.is_dir() else dataset.source.parent, file.parent)

    def photo_in(row: Row, column: str) -> LabelledPhoto:
        cell = row.cells[column]
        for start in starts:
            if photo := photos.get(_spelled_plainly(start / cell.replace("\\", "/"))):
                return photo
        raise DataSetError(f"{file}, line {row.line}: there is no photo {cell!r} in {dataset.source}.")

    return [(photo_in(row, "reference"), photo_in(row, "probe")) for row in rows]


def _spelled_plainly(path: Path) -> str:
    return unicodedata.normalize("NFC", os.path.normpath(path.absolute()))


def _stated(file: Path, row: Row) -> bool | None:
    cell = row.cells.get("same", "")
    if cell and cell.casefold() not in _SAME:
        raise DataSetError(f"{file}, line {row.line}: write 1 for one person or 0 for two, not {cell!r}.")
    return _SAME.get(cell.casefold())


def _with_people(
    file: Path, listed: list[tuple[LabelledPhoto, LabelledPhoto]], stated: list[bool | None]
) -> dict[LabelledPhoto, LabelledPhoto]:
    """Photos that are joined by genuine pairs are one person."""
    if None in stated:
        raise DataSetError(
            f"The photos are not in a folder for each person, so every pair in {file} needs a column "
            "'same', with 1 for one person and 0 for two."
        )
    people = DisjointSet(photo for pair in listed for photo in pair)
    for pair, same in zip(listed, stated, strict=True):
        if same:
            people.merge(*pair)
    return {photo: replace(photo, person=people[photo].person) for photo in people}
