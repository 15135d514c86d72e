"""A stand-in for the model hub, on the loopback interface."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import sface_weights_folder


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        name = self.path.rsplit("/", 1)[1]
        if hub.behaviour == "silent":
            hub.closing.wait()
        elif hub.behaviour == "refusing":
            self.send_error(403)
        elif "/resolve/" in self.path:  # as the real hub does
            self.send_response(302)
            self.send_header("Location", f"/storage/{name}")
            self.end_headers()
        else:
            content = (sface_weights_folder() / name).read_bytes()
            if hub.behaviour == "login page":
                content = b"<html>Please log in</html>"
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:5000] if hub.behaviour == "hanging up" else content)

    def log_message(self, *arguments): ...


@contextmanager
def loopback_hub(monkeypatch, cache, behaviour="working"):
    """Makes this a machine that has no weights yet and knows only this hub."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.behaviour, hub.requests, hub.closing = behaviour, [], threading.Event()
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SIDELIGHT_CACHE", str(cache))
        monkeypatch.delenv("SIDELIGHT_MODELS", raising=False)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()
