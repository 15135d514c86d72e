"""Real servers for the tests and benchmarks, each listening on loopback alone."""

import json
import math
import select
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler
from urllib.parse import quote

import numpy as np
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support import wait_for

USER, PASSWORD = "viewer", "pa#ss@w0rd!"
LOGIN = f"{USER}:{PASSWORD}@"
ESCAPED_LOGIN = f"{USER}:{quote(PASSWORD)}@"
SECRET_PART = "w0rd"


def program(name):
    return (
        shutil.which(name)
        or shutil.which(name, path="/usr/sbin")
        or pytest.skip(f"{name} is not on the path")
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def process(*command, port=None):
    def listens():
        assert child.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([program(command[0]), *map(str, command[1:])], **quiet) as child:
        try:
            if port:
                wait_for(listens)
            yield child
        finally:
            child.kill()


def ffmpeg(*arguments, given=None):
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], input=given, check=True)


def encode(path, frames, *options, rate=10, codec="libx264"):
    """A video with a keyframe each second, as a camera makes."""
    frames = np.stack([np.asarray(frame) for frame in frames])
    raw = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{frames.shape[2]}x{frames.shape[1]}", "-r", rate)
    quick = ("-preset", "ultrafast", "-x265-params", "log-level=none") if codec.startswith("libx26") else ()
    coding = ("-c:v", codec, *quick, "-pix_fmt", "yuv420p", "-g", rate, "-bf", 0)
    ffmpeg(*raw, "-i", "-", *coding, *options, path, given=frames.tobytes())
    return path


def certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    outputs = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([program("openssl"), *request.split(), *outputs], check=True, capture_output=True)
    return files


class RtspServer:
    def __init__(self, port, tls_port):
        self.port, self.tls_port = port, tls_port

    def url(self, path, login=LOGIN, port=None):
        return f"rtsp://{login}127.0.0.1:{port or self.port}/{path}"

    def playing(self, path, video):
        """Streams a video over and over, in real time."""
        looped = ("-re", "-stream_loop", -1, "-i", video, "-c", "copy")
        return process("ffmpeg", *looped, "-f", "rtsp", "-rtsp_transport", "tcp", self.url(path, login=""))


@contextmanager
def rtsp_server(folder, *, login_method="digest", tls=None):
    """MediaMTX, which lets anyone publish and only USER watch. The path `moved` redirects to `door`."""
    server = RtspServer(free_port(), free_port())
    settings = {
        **dict.fromkeys(("api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt"), False),
        "rtspTransports": ["tcp"],
        "readTimeout": "10m",  # or a publisher that a busy machine holds up is dropped
        "rtspAddress": f"127.0.0.1:{server.port}",
        "rtspsAddress": f"127.0.0.1:{server.tls_port}",
        "rtspAuthMethods": [login_method],
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
        ],
        "paths": {
            "moved": {"source": "redirect", "sourceRedirect": server.url("door", "")},
            "all_others": {},
        },
    }
    if tls:
        settings |= {
            "rtspEncryption": "optional",
            "rtspServerCert": str(tls[0]),
            "rtspServerKey": str(tls[1]),
        }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with process("mediamtx", folder / "mediamtx.yml", port=server.port):
        yield server


@contextmanager
def web_server(answer):
    """Gives `host:port`. `answer(request)` handles each GET and POST."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                answer(self)

        do_POST = do_GET

        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with _serving(Handler) as port:
        yield f"127.0.0.1:{port}"


class MjpegCamera:
    """Shows `jpeg` ten times a second. While that is None it stalls, and `drop` ends each connection."""

    def __init__(self, jpeg):
        self.jpeg = jpeg
        self.viewers = []
        self.url = None

    def drop(self):
        self.viewers.clear()

    def answer(self, request):
        request.reply(200, content_type="multipart/x-mixed-replace; boundary=frame")
        self.viewers.append(request)
        try:
            while request in self.viewers:
                if jpeg := self.jpeg:
                    request.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + b"\r\n")
                time.sleep(0.1)
        finally:
            with suppress(ValueError):
                self.viewers.remove(request)


@contextmanager
def mjpeg_camera(jpeg):
    camera = MjpegCamera(jpeg)
    with web_server(camera.answer) as address:
        camera.url = f"http://{LOGIN}{address}/video?token={SECRET_PART}"
        try:
            yield camera
        finally:
            camera.drop()


@contextmanager
def mqtt_broker(folder, port, *, tls=None):
    """Mosquitto, which lets only USER in."""
    passwords = folder / "passwords"
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", passwords, USER, PASSWORD], check=True)
    # Started as root it would become another user, who cannot read this folder.
    settings = ["user root", f"password_file {passwords}", f"listener {port} 127.0.0.1"]
    if tls:
        settings += [f"certfile {tls[0]}", f"keyfile {tls[1]}"]
    (folder / "mosquitto.conf").write_text("\n".join(settings) + "\n")
    with process("mosquitto", "-c", folder / "mosquitto.conf", port=port):
        yield


class Subscriber:
    """Collects every message on a broker."""

    def __init__(self):
        self.messages = []

    def on(self, topic):
        return [message.payload.decode() for message in self.messages if message.topic == topic]

    def events(self, place):
        return [json.loads(payload) for payload in self.on(f"sidelight/{place}/event")]


@contextmanager
def subscribed(port):
    """It has all the retained messages by the time that it is given."""
    heard, client, marker = Subscriber(), Client(CallbackAPIVersion.VERSION2), f"marker/{free_port()}"
    client.username_pw_set(USER, PASSWORD)
    client.on_connect = lambda *_: (client.subscribe("#"), client.publish(marker, "1"))
    client.on_message = lambda _, __, message: heard.messages.append(message)
    client.connect("127.0.0.1", port)
    client.loop_start()
    try:
        wait_for(lambda: heard.on(marker))
        yield heard
    finally:
        client.disconnect()
        client.loop_stop()


class Cable:
    """Passes connections on to a port. It cuts each after `cut_after` bytes; none flow while `stalled`."""

    def __init__(self, port):
        self.port = port
        self.cut_after = math.inf
        self.cuts = 0
        self.stalled = False


@contextmanager
def cable_to(port):
    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
                other, passed = {server: self.request, self.request: server}, 0
                while passed < cable.cut_after:
                    (end, *_), *_ = select.select(list(other), [], [])
                    if not (data := end.recv(65_536)):
                        return
                    passed += len(data)
                    if not cable.stalled:
                        other[end].sendall(data)
                cable.cuts += 1

    with _serving(Handler) as listening:
        cable = Cable(listening)
        yield cable


@contextmanager
def _serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
