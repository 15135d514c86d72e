"""Asks an RTSP server about a stream. OpenCV never says why one fails, and FFmpeg follows any redirect."""

import base64
import hashlib
import re
import secrets
import socket
from contextlib import ExitStack
from http.client import HTTPException, parse_headers
from urllib.request import parse_http_list, parse_keqv_list

from sidelight.urls import SecretUrl, tls_context, why_unreachable
from sidelight.vision.feeds.connection import STALL_SECONDS, CameraError


def describe_status(url: SecretUrl) -> int | None:
    """The status that the server gives to DESCRIBE, or None if it does not answer as RTSP does."""
    try:
        with ExitStack() as stack:
            server = stack.enter_context(socket.create_connection((url.host, url.port), STALL_SECONDS))
            if url.uses_tls:
                server = stack.enter_context(tls_context().wrap_socket(server, server_hostname=url.host))
            return _converse(server, url)
    except OSError as error:
        raise CameraError(why_unreachable(error)) from None


def _converse(server: socket.socket, url: SecretUrl) -> int | None:
    status, authorization = None, ""
    with server.makefile("rb") as answers:
        for number in (1, 2):
            request = f"DESCRIBE {url.bare} RTSP/1.0\r\nCSeq: {number}\r\nAccept: application/sdp\r\n"
            try:
                server.sendall(f"{request}{authorization}\r\n".encode())
                first_line = re.match(rb"RTSP/\S+ (\d{3})", answers.readline(1000))
                if first_line is None:
                    break
                status, headers = int(first_line[1]), parse_headers(answers)
                if status != 401 or not url.user:
                    break
                answers.read(min(int(headers.get("content-length", 0)), 65_536))
                authorization = f"Authorization: {_login(url, headers.get_all('www-authenticate', []))}\r\n"
            except (HTTPException, ValueError, IndexError, ConnectionError):
                break
    return status


def _login(url: SecretUrl, challenges: list[str]) -> str:
    """Digest (RFC 2617) where the server offers it, and otherwise Basic."""
    digests = [each[7:] for each in challenges if each.lower().startswith("digest ")]
    if not digests:
        return "Basic " + base64.b64encode(f"{url.user}:{url.password}".encode()).decode()
    asked = parse_keqv_list(parse_http_list(min(digests, key=lambda each: "SHA-256" in each)))
    realm, nonce, ours = asked.get("realm", ""), asked.get("nonce", ""), secrets.token_hex(8)
    counted = ("00000001", ours, "auth") if "qop" in asked else ()
    proof = _md5(_md5(url.user, realm, url.password), nonce, *counted, _md5("DESCRIBE", url.bare))
    fields = {"username": url.user, "realm": realm, "nonce": nonce, "uri": url.bare, "response": proof}
    login = ", ".join(f'{name}="{value}"' for name, value in fields.items())
    return f"Digest {login}" + (f', qop=auth, nc=00000001, cnonce="{ours}"' if counted else "")


def _md5(*parts: str) -> str:
    return hashlib.md5(":".join(parts).encode(), usedforsecurity=False).hexdigest()
