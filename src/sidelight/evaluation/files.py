"""Writes a report's files."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sidelight.errors import SidelightError


class ReportError(SidelightError):
    """A report that cannot be written."""


def check_writable(folder: Path) -> None:
    """Lets a long run fail at its start rather than at its end. It makes nothing."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ReportError(f"Cannot write into {folder}: {nearest} is not a folder that you may write to.")


@contextmanager
def writing(file: Path) -> Iterator[IO[str]]:
    """Opens a text file, making its folder if need be."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            yield stream
    except OSError as error:
        raise ReportError(f"Cannot write {error.filename or file}: {error.strerror}.") from error


def write_files(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    for name, text in texts.items():
        with writing(folder / name) as file:
            file.write(text)
    return [folder / name for name in texts]


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV that a spreadsheet reads as UTF-8, and in which it finds no formula to run."""
    return "\N{BYTE ORDER MARK}" + csv_lines((header, *rows))


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    # Spreadsheets in many countries split at semicolons, whatever the file's own delimiter.
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", cell) if isinstance(cell, str) else cell
