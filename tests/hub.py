"""A stand-in for the model hub, on the loopback interface."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sidelight.engines import download
from tests.support import sface_weights_folder


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        hub.headers.append(self.headers)
        name = self.path.rsplit("/", 1)[1]
        behaviour = hub.at_first.pop(0) if hub.at_first else hub.behaviour
        files = [folder / name for folder in hub.folders if (folder / name).is_file()]
        if behaviour == "silent":
            hub.closing.wait()
        elif behaviour == "refusing":
            self.send_error(403)
        elif behaviour in ("busy", "busy for an hour"):
            self._answer(429, {"Retry-After": "3600"} if "hour" in behaviour else {})
        elif "/resolve/" in self.path:  # as the real hub does
            hub.closing.wait(hub.slow_seconds if behaviour == "slow" else 0)
            self._answer(302, {"Location": f"/storage/{name}"})
        elif not files:
            self.send_error(404)
        else:
            content = b"<html>Please log in</html>" if behaviour == "login page" else files[0].read_bytes()
            self._answer(200, {"Content-Length": str(len(content))})
            self.wfile.write(content[:5000] if behaviour == "hanging up" else content)

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments): ...


@contextmanager
def loopback_hub(monkeypatch, cache, behaviour="working"):
    """Makes this a machine that has no weights yet and knows only this hub.

    It serves the files in `folders`, and meets its first requests with the behaviours in `at_first`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.behaviour, hub.at_first, hub.folders = behaviour, [], [sface_weights_folder()]
        hub.requests, hub.headers, hub.closing = [], [], threading.Event()
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0.001)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(cache / "no-token"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SIDELIGHT_CACHE", str(cache))
        for name in ("SIDELIGHT_MODELS", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()
