"""Calls the URL that unlocks a door: once, and never after its deadline."""

import socket
import struct
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    import ssl

    import httpx

UNLOCK_SECONDS = 3.0
_HIDDEN = "***"
_LONGEST_URL = 2000
_TOO_LATE = "It could not be sent within three seconds."
_NO_ANSWER = "The relay did not answer within three seconds. It may have got the request."

# Closing the socket then drops what it has not delivered, which the system would otherwise keep resending.
_NO_LINGER = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)


def check_url(text: str) -> str:
    """No message repeats the URL, since any part of it may be a password."""
    import httpx

    try:
        url = httpx.URL(text.strip())
        fit = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (AttributeError, ValueError, httpx.InvalidURL):
        fit = False
    # With one of these, a password that holds / or # would be read as the host.
    if not fit or "#" in text or b"@" in url.raw_path or len(text) > _LONGEST_URL:
        raise InvalidArgumentError(
            "an unlock URL is written like http://user:password@192.168.1.50/relay/0?turn=on, "
            "with %40 for @, %2F for /, %3F for ? and %23 for # in a password"
        )
    if _HIDDEN in text:
        raise InvalidArgumentError(f"this unlock URL has {_HIDDEN} for its hidden parts; write it in full")
    return str(url)


def shown_url(url: str) -> str:
    """Relays take their secrets as a password, in the query and in the path, so only the host is shown."""
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    return (
        f"{parts.scheme}://{user and _HIDDEN + '@'}{host}/{_HIDDEN if parts.path[1:] or parts.query else ''}"
    )


def send(method: str, url: str, deadline: float, report: Callable[[str | None], None]) -> None:
    """Report None if the relay confirms by the deadline, which is a `time.monotonic()`; else what went wrong.

    The report is made from inside the event loop, because closing that waits for a stalled name lookup.
    """
    import asyncio

    import httpx

    async def call() -> str | None:
        sent = False

        async def trace(event: str, _: object) -> None:
            nonlocal sent
            if event.endswith("send_request_headers.started"):
                if time.monotonic() >= deadline:  # as after a pause of the whole process
                    raise TimeoutError
                sent = True

        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                status = await _status_of(httpx.Request(method, url, extensions={"trace": trace}))
        except TimeoutError:
            return _NO_ANSWER if sent else _TOO_LATE
        except (httpx.HTTPError, OSError, NotImplementedError, LookupError) as error:
            if sent:
                return "The relay's answer broke off or could not be read. It may have got the request."
            certificate = "CERTIFICATE" in str(error)
            return (
                "The relay's certificate is not trusted." if certificate else "The relay cannot be reached."
            )
        return None if httpx.codes.is_success(status) else f"The relay answered with status {status}."

    async def call_and_report() -> None:
        report(await call())

    asyncio.run(call_and_report())


async def _status_of(request: "httpx.Request") -> int:
    """Through a bare transport, which follows no redirect, uses no proxy, retries nothing and logs no URL."""
    import httpx

    login = request.url.username, request.url.password
    if any(login):
        request = next(httpx.BasicAuth(*login).auth_flow(request))
    async with httpx.AsyncHTTPTransport(verify=_tls(), socket_options=[_NO_LINGER]) as transport:
        response = await transport.handle_async_request(request)
        asks_for_digest = response.headers.get("www-authenticate", "").lower().startswith("digest ")
        if response.status_code == httpx.codes.UNAUTHORIZED and asks_for_digest and any(login):
            response.request = request
            digest = httpx.DigestAuth(*login).auth_flow(request)
            next(digest)
            response = await transport.handle_async_request(digest.send(response))
        return response.status_code


@cache
def _tls() -> "ssl.SSLContext":
    import ssl

    return ssl.create_default_context()
