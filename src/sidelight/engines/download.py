"""Fetches one file over HTTP, and gives up promptly when its server is out of reach."""

import logging
import os
import threading
import urllib.request
from concurrent.futures import Future
from http.client import HTTPException, HTTPResponse

ANSWER_SECONDS = 5.0
STALL_SECONDS = 20.0

_log = logging.getLogger(__name__)


def fetch(url: str, size: int) -> bytes:
    """At most `size` bytes of the file. Every failure is an OSError."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise OSError("HF_HUB_OFFLINE is set")
    try:
        with _answer(url) as response:
            _log.info("Downloading %s (%.1f MB)", url, size / 1e6)
            return response.read(size)
    except (HTTPException, ValueError) as error:
        raise OSError(repr(error)) from error


def _answer(url: str) -> HTTPResponse:
    """A socket's time-out does not cover name look-up and starts afresh for each address, hence a thread."""
    answer: Future[HTTPResponse] = Future()

    def ask() -> None:
        try:
            answer.set_result(urllib.request.urlopen(url, timeout=STALL_SECONDS))
        except (OSError, HTTPException, ValueError) as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(ANSWER_SECONDS)
    except TimeoutError:
        raise OSError(f"no answer within {ANSWER_SECONDS:g} seconds") from None
