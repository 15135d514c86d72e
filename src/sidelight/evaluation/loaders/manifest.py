"""A manifest: a table with a row for each photo."""

import unicodedata
from pathlib import Path

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout, Role
from sidelight.evaluation.loaders.table import Row, read_sheet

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
_ROLES = {
    **dict.fromkeys(("reference", "enroll", "enrol", "enrolled", "enrollment", "enrolment"), Role.REFERENCE),
    **dict.fromkeys(("gallery", "ref", "train"), Role.REFERENCE),
    **dict.fromkeys(("probe", "test", "query"), Role.PROBE),
}
_NO_VALUE = {"", "-", "n/a", "#n/a", "null", "nan"}


def read_manifest(file: Path) -> DataSet:
    rows, other_headings = read_sheet(file, _COLUMNS, needed=("path", "person"))
    if not rows:
        raise DataSetError(f"{file} has a header but lists no photos.")
    notes = [f"These columns are not used: {', '.join(other_headings)}."] if other_headings else []
    in_words = {column for column in ("angle", "light") if _is_in_words(column, rows, notes)}
    for column in (*in_words, "group"):
        _spell_alike(column, rows)

    photos: dict[Path, tuple[LabelledPhoto, int]] = {}
    for line, cells in rows:
        try:
            photo = _photo(cells, file.parent, in_words)
            first, first_line = photos.setdefault(photo.path, (photo, line))
            if first != photo:
                raise DataSetError(f"{cells['path']} is also on line {first_line}, with other values")
        except DataSetError as error:
            raise DataSetError(f"{file}, line {line}: {error}.") from None
    dataset = DataSet(file, Layout.MANIFEST, tuple(photo for photo, _ in photos.values()), notes=tuple(notes))
    _refuse_two_spellings(dataset)
    return dataset


def _is_in_words(column: str, rows: list[Row], notes: list[str]) -> bool:
    """One word, or a light of 500 lux, makes the whole column labels rather than degrees."""
    filled = [(line, cells[column]) for line, cells in rows if _has_value(cells.get(column, ""))]
    words = [(line, cell) for line, cell in filled if _degrees(cell) is None]
    if 0 < len(words) < len(filled):
        line, cell = words[0]
        notes.append(
            f"The {column} column is read as labels, not as degrees, since line {line} has {cell!r}."
        )
    return bool(words)


def _spell_alike(column: str, rows: list[Row]) -> None:
    """'Night' and 'night' are one label."""
    spellings: dict[str, str] = {}
    for _, cells in rows:
        if column in cells:
            cells[column] = spellings.setdefault(_tidy(cells[column]).casefold(), cells[column])


def _photo(cells: dict[str, str], folder: Path, in_words: set[str]) -> LabelledPhoto:
    for needed in ("path", "person"):
        if not cells[needed]:
            raise DataSetError(f"the {needed} is empty; fill it in, or delete the row")
    given = {column: _tidy(cell) for column, cell in cells.items() if _has_value(cell)}
    role = given.get("role")
    if role and role.casefold() not in _ROLES:
        raise DataSetError(f"the role is {role!r}; write 'reference' or 'probe', or leave it empty")
    words = {column: given.pop(column) for column in in_words if column in given}
    pan, tilt, azimuth, elevation = (_degrees(given.get(c)) for c in ("angle", "tilt", "light", "elevation"))
    for column, degrees in (("tilt", tilt), ("elevation", elevation)):
        if column in given and degrees is None:
            raise DataSetError(f"the {column} is {given[column]!r}; write degrees, from -180 to 180")
    return LabelledPhoto(
        path=_existing_file(cells["path"], folder),
        person=_tidy(cells["person"]),
        role=_ROLES[role.casefold()] if role else None,
        pan=pan,
        tilt=tilt,
        azimuth=azimuth,
        elevation=elevation,
        angle=words.get("angle"),
        light=words.get("light"),
        group=given.get("group"),
    )


def _has_value(cell: str) -> bool:
    return cell.casefold() not in _NO_VALUE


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
