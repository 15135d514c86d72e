"""Answers that a browser saves as a file."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from anyascii import anyascii
from fastapi.responses import Response, StreamingResponse


def download(chunks: Iterable[bytes] | Iterable[str], name: str, media_type: str) -> StreamingResponse:
    """The name is given twice: in plain letters for simple clients, and whole for the others (RFC 6266)."""
    plain = re.sub(r"[^\w .-]", "_", anyascii(name), flags=re.ASCII)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return StreamingResponse(chunks, headers={"Content-Disposition": disposition}, media_type=media_type)


def file_answer(media_type: str) -> dict[str, Any]:
    """The options of a route that answers with a file and not with JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}
