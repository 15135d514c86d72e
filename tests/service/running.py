"""Runs the real service on a free loopback port: in a thread, or as `sidelight serve`."""

import re
import socket
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx

from sidelight import Gallery
from sidelight.service import Settings, create_app, native
from sidelight.service.compreface import faces, recognition, subjects
from sidelight.service.gate import SignInRoute
from sidelight.service.server import Listener, Server
from tests.support import wait_for

CALLS = [
    (method, re.sub(r"\{.*?\}", str(uuid.UUID(int=7)), route.path))
    for router in (*native.ROUTERS, faces.router, recognition.router, subjects.router)
    for route in router.routes
    for method in route.methods
    if not isinstance(route, SignInRoute)
]


class Running:
    def __init__(self, url, app, cleanup):
        self.url = url
        self.app = app
        self.service = app.state.service
        self.gallery = self.service.gallery
        self.access = self.service.access
        self._cleanup = cleanup

    def key(self, role="client", label=None, **options):
        return self.access.keys.create(label or role, role, **options)[1]

    def log(self, limit=50):
        """Newest first."""
        return self.access.log.page(limit=limit)

    def signed_in(self, secret):
        browser = self.http()
        browser.headers["x-session-token"] = browser.post("/v1/session", json={"secret": secret}).json()[
            "token"
        ]
        return browser

    def http(self, key=None, **options):
        """An HTTP client that sends the key, if one is given."""
        return self._cleanup.enter_context(http(self.url, key, **options))


def http(url, key=None, **options):
    # Not checking certificates saves loading the authorities' list, which plain HTTP never uses.
    options = {"timeout": 120, "trust_env": False, "verify": False, **options}
    return httpx.Client(base_url=url, headers={"x-api-key": key} if key else {}, **options)


@contextmanager
def running(location, **settings):
    with ExitStack() as cleanup:
        app = create_app(cleanup.enter_context(Gallery(location)), Settings(**settings))
        listener, ready = Listener("127.0.0.1", 0), threading.Event()
        server = Server(app, listener, ready.set)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        cleanup.callback(thread.join)
        cleanup.callback(setattr, server, "should_exit", True)
        assert ready.wait(120), "the service did not start"
        yield Running(listener.url, app, cleanup)


def open_door(site, liveness="off", **options):
    """A door that allows grace, and an HTTP client with its key."""
    site.access.groups.add("staff", "grace")
    site.access.doors.add("front", allow=["staff"], liveness=liveness, **options)
    return site.http(site.key(label="reader", door="front"))


class Command:
    """`sidelight serve` as its own process. `stop()` returns all that it printed."""

    def __init__(self, location, *arguments):
        serve = [sys.executable, "-m", "sidelight", "serve", "--port", "0", "--gallery", str(location)]
        self.process = subprocess.Popen(
            [*serve, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.printed = ""
        for line in self.process.stdout:
            self.printed += line
            if line.startswith(("Sign in", "To sign")):
                break
        started = re.search(r" at (https?://\S+)", self.printed)
        assert started, self.printed
        self.url = started[1]

    def stop(self):
        if not self.process.stdout.closed:
            self.process.terminate()
            with self.process.stdout as rest:
                self.printed += rest.read()
            self.process.wait()
        return self.printed

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


@contextmanager
def unfinished_request(url, key, length, content_type="text/plain"):
    """A connection on which a verification's headers were sent, and none of its body."""
    address = httpx.URL(url)
    headers = {"host": "localhost", "x-api-key": key, "content-type": content_type, "content-length": length}
    lines = ["POST /v1/verify HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    with socket.create_connection((address.host, address.port), timeout=120) as connection:
        connection.sendall("\r\n".join(lines).encode())
        yield connection


def at_once(count, targets, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, targets * (count // len(targets))))


def wait_for_queue(admin, length):
    wait_for(lambda: f"\nsidelight_queue {length}.0" in admin.get("/metrics").text)
