"""A CSV manifest, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet, Layout, Photo, Role
from sidelight.evaluation.loaders.text import read_text

_COLUMNS = {
    "path": ("path", "file", "filename", "filepath", "image", "imagepath", "photo"),
    "person": ("person", "subject", "identity", "name"),
    "role": ("role",),
    "angle": ("angle", "pan", "yaw"),
    "tilt": ("tilt", "pitch"),
    "light": ("light", "azimuth"),
    "elevation": ("elevation",),
    "group": ("group",),
}
"""Each column's headings; where a file has several, the first here counts."""
_ROLES = {
    **dict.fromkeys(("reference", "enroll", "enrol", "enrolled", "enrollment", "enrolment"), Role.REFERENCE),
    **dict.fromkeys(("gallery", "train"), Role.REFERENCE),
    **dict.fromkeys(("probe", "test", "query"), Role.PROBE),
}
_NO_VALUE = {"", "-", "n/a", "#n/a", "null", "nan"}
_LINES_ABOVE_THE_HEADER = 50


def read_manifest(file: Path) -> DataSet:
    photos: dict[Path, tuple[Photo, int]] = {}
    for line, cells in _rows(file):
        try:
            photo = _photo(cells, file.parent)
            first, first_line = photos.setdefault(photo.path, (photo, line))
            if first != photo:
                raise DataSetError(f"{cells['path']} is also on line {first_line}, with other values")
        except DataSetError as error:
            raise DataSetError(f"{file}, line {line}: {error}.") from None
    if not photos:
        raise DataSetError(f"{file} has a header but lists no photos.")
    dataset = DataSet(file, Layout.MANIFEST, tuple(photo for photo, _ in photos.values()))
    _refuse_two_spellings(dataset)
    return dataset


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each filled row under the header, by column, with its line number."""
    lines = io.StringIO(read_text(file), newline=None).readlines()
    try:
        start, delimiter, headings = _find_header(file, lines)
        columns = _columns(file, headings)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        for row in reader:
            cells = [cell.strip() for cell in row]
            line = start + reader.line_num
            if any(cells[len(headings) :]):
                raise DataSetError(
                    f"{file}, line {line}: more cells than headings. Quote a value that holds {delimiter!r}."
                )
            if any(cells) and _headings(cells) != headings:
                yield line, {column: "".join(cells[at : at + 1]) for column, at in columns.items()}
    except csv.Error as error:
        raise DataSetError(f"{file} is not a CSV file: {error}.") from error


def _find_header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header is the first line that names a path and a person; whatever parts them is the delimiter."""
    for number, line in enumerate(lines[:_LINES_ABOVE_THE_HEADER], start=1):
        for delimiter in ",;\t|":
            headings = _headings(next(csv.reader([line], delimiter=delimiter)))
            if all(set(headings) & set(_COLUMNS[needed]) for needed in ("path", "person")):
                return number, delimiter, headings
    raise DataSetError(
        f"{file} has no header row with the columns 'path' and 'person'. "
        "The optional ones are role, angle, tilt, light, elevation and group."
    )


def _headings(cells: list[str]) -> list[str]:
    """Headings without case, spacing or a unit in brackets."""
    return [re.sub(r"\(.*\)|[\W_]", "", cell.casefold()) for cell in cells]


def _columns(file: Path, headings: list[str]) -> dict[str, int]:
    columns = {}
    for column, names in _COLUMNS.items():
        if name := next((name for name in names if name in headings), None):
            if headings.count(name) > 1:
                raise DataSetError(f"{file} has two columns named {name!r}; rename one.")
            columns[column] = headings.index(name)
    return columns


def _photo(cells: dict[str, str], folder: Path) -> Photo:
    for needed in ("path", "person"):
        if not cells[needed]:
            raise DataSetError(f"the {needed} is empty")
    given = {column: _tidy(cell) for column, cell in cells.items() if cell.casefold() not in _NO_VALUE}
    role = given.get("role")
    if role and role.casefold() not in _ROLES:
        raise DataSetError(f"the role is {role!r}; write 'reference' or 'probe', or leave it empty")
    pan, tilt, azimuth, elevation = (_degrees(given.get(c)) for c in ("angle", "tilt", "light", "elevation"))
    for column, degrees in (("tilt", tilt), ("elevation", elevation)):
        if column in given and degrees is None:
            raise DataSetError(f"the {column} is {given[column]!r}; write degrees, from -180 to 180")
    return Photo(
        path=_existing_file(cells["path"], folder),
        person=_tidy(cells["person"]),
        role=_ROLES[role.casefold()] if role else None,
        pan=pan,
        tilt=tilt,
        azimuth=azimuth,
        elevation=elevation,
        angle=given.get("angle") if pan is None else None,
        light=given.get("light") if azimuth is None else None,
        group=given.get("group"),
    )


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _degrees(cell: str | None) -> float | None:
    """The angle in a cell; None if the cell holds anything else."""
    # No angle reaches a thousand, so a comma can only be a decimal mark.
    number = (cell or "").replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("°")
    try:
        degrees = float(number)
    except ValueError:
        return None
    return degrees if abs(degrees) <= 180 else None


def _existing_file(cell: str, folder: Path) -> Path:
    # Windows parts folders with backslashes, and macOS spells accents in file names its own way.
    spellings = [cell, *(unicodedata.normalize(form, cell.replace("\\", "/")) for form in ("NFC", "NFD"))]
    for spelling in spellings:
        if (folder / spelling).is_file():
            return folder / spelling
    raise DataSetError(f"there is no file {cell!r} (paths start from the manifest's folder)")


def _refuse_two_spellings(dataset: DataSet) -> None:
    """One person under two names would be counted as their own impostor."""
    spellings: dict[str, str] = {}
    for person in dataset.people:
        if (first := spellings.setdefault(person.casefold(), person)) != person:
            raise DataSetError(
                f"{dataset.source} names both {first!r} and {person!r}. "
                "Spell one person one way, and two people apart."
            )
