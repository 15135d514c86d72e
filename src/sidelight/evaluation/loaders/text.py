"""Reads the text files that describe a data set."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from sidelight.errors import DataSetError

MAX_BYTES = 64 * 2**20


def read_text(file: Path) -> str:
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise DataSetError(f"{file} is larger than {MAX_BYTES // 2**20} MB, the limit for a list of photos.")
    # Valid UTF-8 is UTF-8, however much more like a language it reads as Windows-1252.
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    text = str(max(readings, key=lambda reading: reading.multi_byte_usage, default="\0"))
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        raise DataSetError(f"{file} is not readable text. From a spreadsheet, save it as CSV UTF-8.")
    return text
