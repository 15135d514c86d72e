"""A network relay on loopback, and ways to look at the log."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

only_sqlite = pytest.mark.parametrize("location", ["file"], indirect=True)


class Relay(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.called = threading.Event()
        self.closing = threading.Event()
        self.answer = lambda request: request.reply(200)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The caller hangs up on a relay that is too slow."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        self.server.called.set()
        self.server.answer(self)

    do_POST = do_GET

    def reply(self, status, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": "0", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, *_):
        pass


def logged(access, *fields):
    """The log, oldest first."""
    rows = reversed(access.log.page(limit=1000))
    return [tuple(getattr(row, field) for field in fields or ("person", "outcome")) for row in rows]
