"""Reads the text files that describe a data set."""

from pathlib import Path

from bs4 import UnicodeDammit

from sidelight.errors import DataSetError

MAX_BYTES = 64 * 2**20


def read_text(file: Path) -> str:
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise DataSetError(f"{file} is larger than {MAX_BYTES // 2**20} MB, the limit for a list of photos.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        raise DataSetError(f"{file} is not readable text. From a spreadsheet, save it as CSV UTF-8.")
    return text
