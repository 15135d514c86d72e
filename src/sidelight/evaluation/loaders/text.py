"""Reads the text files that describe a data set."""

from pathlib import Path

from charset_normalizer import from_bytes

from sidelight.errors import DataSetError

MAX_BYTES = 64 * 2**20


def read_text(file: Path) -> str:
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise DataSetError(f"{file} is larger than {MAX_BYTES // 2**20} MB, the limit for a list of photos.")
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Nearly any bytes are valid cp1252, and a few names are too little text for the library's own ranking.
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None or "\0" in str(text):
        raise DataSetError(f"{file} is not text. From a spreadsheet, save it as CSV UTF-8.")
    return str(text)
