"""Runs the application on uvicorn."""

import os
import signal
import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from sidelight.errors import SidelightError
from sidelight.service.state import Service

MAX_HEADER_BYTES = 65_536
GRACE_SECONDS = 30
"""How long running requests may take to finish after SIGTERM."""
KEEP_ALIVE_SECONDS = 130
"""Longer than clients and proxies keep an idle connection, or one could be closed as a request sets out."""


class ListenError(SidelightError):
    """An address or a certificate that cannot be served."""


@dataclass(frozen=True, slots=True)
class Tls:
    certificate: Path
    key: Path | None
    """None if the certificate's file holds it."""

    def __post_init__(self) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = " and ".join(str(file) for file in (self.certificate, self.key) if file)
            cause = "they must be a PEM certificate and its key, with no password"
            raise ListenError(
                f"cannot use {files} for TLS: {cause if isinstance(error, ssl.SSLError) else error.strerror}"
            ) from error


class Listener:
    """An open port. It is taken before the slow work of starting, so that a busy one is reported at once."""

    def __init__(self, host: str, port: int, tls: Tls | None = None) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family)
        except OSError as error:
            number = error.errno or 0
            cause = os.strerror(number) if number > 0 else "it is not this machine's address"
            raise ListenError(f"cannot listen on {host} port {port}: {cause}") from error
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.tls = tls
        bound, port = self.socket.getsockname()[:2]
        address = ip_address(bound)
        self.is_loopback = address.is_loopback
        if address.is_unspecified:
            host = "::1" if family is socket.AF_INET6 else "127.0.0.1"
        self.url = f"http{'s' if tls else ''}://{f'[{host}]' if ':' in host else host}:{port}"


class _BoundedHeaders(HttpToolsProtocol):
    """uvicorn's fast parser keeps headers of any length, and does so before a key is checked."""

    _bytes_outside_a_body = 0

    def data_received(self, data: bytes) -> None:
        self._bytes_outside_a_body += len(data)
        super().data_received(data)
        if self._bytes_outside_a_body > MAX_HEADER_BYTES:
            self.transport.close()

    def on_body(self, body: bytes) -> None:
        self._bytes_outside_a_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_outside_a_body = 0
        super().on_message_complete()


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, listener: Listener, on_ready: Callable[[], None]) -> None:
        tls = listener.tls
        super().__init__(
            uvicorn.Config(
                app,
                http=_BoundedHeaders,
                ssl_certfile=tls.certificate if tls else None,
                ssl_keyfile=tls.key if tls else None,
                timeout_graceful_shutdown=GRACE_SECONDS,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                lifespan="on",
                # uvicorn's own lines for requests and WebSockets hold addresses, and so keys and names.
                access_log=False,
                ws="none",
                log_level="error",
                proxy_headers=False,
                server_header=False,
            )
        )
        self._service: Service = app.state.service
        self._listener = listener
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([self._listener.socket])
        if self.started:
            self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.station.end_streams()  # they would otherwise use up all the time for finishing
        await super().shutdown(sockets)

    def run_until_stopped(self) -> None:
        """uvicorn raises the signal again once it has finished; ignoring that lets the gallery close."""
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, self.handle_exit)
        self.run()
