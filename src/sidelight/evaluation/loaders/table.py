"""Finds the table in a CSV file, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sidelight.errors import DataSetError
from sidelight.evaluation.loaders.text import read_text

_LINES_ABOVE_THE_HEADER = 50


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


class Sheet(NamedTuple):
    rows: list[Row]
    other_headings: list[str]
    """Of the columns that were not asked for."""


def read_sheet(
    file: Path,
    columns: Mapping[str, Sequence[str]],
    needed: Sequence[str],
    headless: re.Pattern[str] | None = None,
) -> Sheet:
    """`columns` gives each column's possible headings; where a file has several, the first there counts.

    A line that starts with needed cells which all hold `headless` is data: the columns come in their order.
    """
    lines = io.StringIO(read_text(file), newline=None).readlines()
    try:
        # The header is the first line that names the needed columns; whatever parts them is the delimiter.
        for number, line in enumerate(lines[:_LINES_ABOVE_THE_HEADER], start=1):
            for delimiter in ",;\t| " if headless else ",;\t|":
                header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                start = number
                if headless and sum(bool(headless.search(cell)) for cell in header[: len(needed)]) == len(
                    needed
                ):
                    header, start = list(columns), number - 1
                if all(set(_simplified(header)) & set(columns[column]) for column in needed):
                    places = _places(file, columns, _simplified(header))
                    rows = [
                        Row(line_number, {column: cells[at] for column, at in places.items()})
                        for line_number, cells in _rows(file, lines, start, delimiter, header)
                    ]
                    others = [name.strip() for at, name in enumerate(header) if at not in places.values()]
                    return Sheet(rows, list(filter(None, others)))
    except csv.Error as error:
        raise DataSetError(f"{file} is not a CSV file: {error}.") from error
    raise DataSetError(f"{file} has no header row with the columns {' and '.join(map(repr, needed))}.")


def _simplified(headings: list[str]) -> list[str]:
    """Without case, spacing or a unit in brackets."""
    return [re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold()) for heading in headings]


def _places(file: Path, columns: Mapping[str, Sequence[str]], headings: list[str]) -> dict[str, int]:
    places = {}
    for column, names in columns.items():
        if name := next((name for name in names if name in headings), None):
            if headings.count(name) > 1:
                raise DataSetError(f"{file} has two columns named {name!r}; rename one.")
            places[column] = headings.index(name)
    return places


def _rows(
    file: Path, lines: list[str], start: int, delimiter: str, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The filled rows under the header, each at least as long as it. A repeated header is skipped."""
    headings = _simplified(header)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    end = start
    for row in reader:
        line, end, cells = end + 1, start + reader.line_num, [cell.strip() for cell in row]
        if end > line and not _is_well_quoted(lines[line - 1 : end], delimiter):
            raise DataSetError(f"{file}, line {line}: a quote is not closed, and hides the lines below it.")
        if any(cells[len(header) :]):
            raise DataSetError(
                f"{file}, line {line}: more cells than headings. Quote a value that holds {delimiter!r}."
            )
        if any(cells) and _simplified(cells) != headings:
            yield line, cells + [""] * (len(header) - len(cells))


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
