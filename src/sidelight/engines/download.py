"""Fetches one file over HTTP. It retries a busy server, and gives up soon on one that is out of reach."""

import logging
import os
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 20.0
"""The longest wait for a server that has been reached, whether it is slow or has asked us to come back."""
RETRIES = 4
FIRST_PAUSE_SECONDS = 0.25
_TRIES_AT_THE_BODY = 3
_BUSY = (408, 429, 500, 502, 503, 504)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}

_log = logging.getLogger(__name__)


def hub_address() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def fetch(url: str, size: int) -> bytes:
    """At most `size` bytes of the file. Every failure is an OSError that names its cause."""
    download = _Download(url, size)
    download.start()
    while download.is_alive() and (left := download.deadline - time.monotonic()) > 0:
        download.join(left)
    if download.content is None:
        raise OSError(download.cause or "the download did not start")
    return download.content


class _Download(threading.Thread):
    """A thread, because neither a name look-up nor the pause that a server asks for has a time limit."""

    def __init__(self, url: str, size: int) -> None:
        super().__init__(name=__name__, daemon=True)
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub.utils import get_token, http_stream_backoff  # type: ignore[attr-defined]

        logging.getLogger(http_stream_backoff.__module__).addFilter(_from_another_thread)
        token = get_token() if url.startswith(f"{hub_address()}/") else None
        self._request: Callable[[], Any] = lambda: http_stream_backoff(
            "GET",
            url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=SILENCE_SECONDS,
            max_retries=RETRIES,
            base_wait_time=FIRST_PAUSE_SECONDS,
            max_wait_time=16 * FIRST_PAUSE_SECONDS,
            retry_on_status_codes=_BUSY,
            extensions={"trace": self._trace},
        )
        self._name_of_file, self._size = url.rsplit("/", 1)[1], size
        self._host = urlsplit(url).hostname
        self.content: bytes | None = None
        self.cause = ""
        self.deadline = time.monotonic() + CONNECT_SECONDS

    def run(self) -> None:
        for _ in range(_TRIES_AT_THE_BODY):
            answered = False
            try:
                with self._request() as response:
                    if answered := response.is_success:
                        self.content = self._body(response)
                    return
            except Exception as error:  # noqa: BLE001 - which HTTP library raises depends on the release
                if not answered:
                    self.cause = self.cause or str(error)
                    return
                self.cause = f"the file from {self._host} was cut off"

    def _body(self, response: Any) -> bytes:
        _log.info("Downloading %s from %s (%.1f MB)", self._name_of_file, self._host, self._size / 1e6)
        content = bytearray()
        for chunk in response.iter_bytes():
            self._keep_waiting(f"{self._host} stopped sending")
            content += chunk
            if len(content) >= self._size:
                break
        return bytes(content[: self._size])

    def _trace(self, step: str, details: dict[str, Any]) -> None:
        """Follows each try, so that the cause is known even if the wait ends between two of them."""
        if step.endswith("connect_tcp.started"):
            self._host = details["host"]  # it may be a proxy, or the target of a redirect
            self.cause = f"{self._host} cannot be reached"
        elif step.endswith(("connect_tcp.failed", "start_tls.failed")):
            self.cause = f"{self._host} cannot be reached ({details['exception']})"
        elif step.endswith("send_request_headers.started"):
            self._keep_waiting(f"{self._host} gave no answer")
        elif step == "http11.receive_response_headers.complete":
            status = details["return_value"][1]
            self.cause = f"{self._host} answered {status} {_PHRASES.get(status, '')}".rstrip()

    def _keep_waiting(self, cause: str) -> None:
        self.cause, self.deadline = cause, time.monotonic() + SILENCE_SECONDS


def _from_another_thread(record: logging.LogRecord) -> bool:
    """The library warns of every retry. Our callers say once what went wrong."""
    return record.threadName != __name__
