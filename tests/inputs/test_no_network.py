"""With the weights in place, recognition opens no socket: not from Python, a library or a child process."""

import os
import shutil
import subprocess
import sys

import pytest

from sidelight.engines.weights import cache_folder
from tests.hub import loopback_hub
from tests.pictures import use_spoofing_weights

RECOGNISE = """
import sys
from sidelight import Gallery
for engine in ("sface", "dlib"):
    with Gallery(f"{engine}.db", engine=engine) as gallery:
        gallery.enroll("grace", sys.argv[1])
        assert gallery.verify("grace", sys.argv[1]).liveness.checked
"""
# Refuses, and tells of it even if the caller swallows the error or is a forked child.
AUDIT = """
import os, sys
def refuse(event, arguments):
    if event.startswith("socket.") or event in ("os.fork", "os.system", "subprocess.Popen"):
        os.write(1, f"{event}\\n".encode())
        raise PermissionError(event)
sys.addaudithook(refuse)
"""
OPEN_A_SOCKET = "import contextlib, socket\nwith contextlib.suppress(OSError): socket.socket()"
OPEN_A_NATIVE_SOCKET_IN_A_CHILD = (
    "import subprocess, sys;"
    "subprocess.run([sys.executable, '-c', 'import ctypes; ctypes.CDLL(None).socket(2, 1, 0)'])"
)


@pytest.fixture
def run(monkeypatch, tmp_path, faces, grace):
    """Runs a script as a new user who has opted out of nothing; OpenVINO keeps quiet when CI is set."""

    def run(script, under=()):
        command = [*under, sys.executable, "-c", script, grace]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with loopback_hub(monkeypatch, cache_folder()):
        use_spoofing_weights(monkeypatch, faces, tmp_path)
        kept = ("PATH", "SYSTEMROOT", "HF_ENDPOINT", "SIDELIGHT_CACHE", "SIDELIGHT_MODELS")
        environment = {name: os.environ[name] for name in kept if name in os.environ}
        environment |= {"HOME": str(tmp_path)}
        yield run


def test_python_opens_no_socket_and_starts_no_process(run):
    assert "socket" in run(AUDIT + OPEN_A_SOCKET)
    assert run(AUDIT + RECOGNISE) == ""


@pytest.mark.skipif(not shutil.which("strace"), reason="install strace to watch native code too")
def test_the_kernel_sees_no_socket(run, tmp_path):
    trace = tmp_path / "trace"
    strace = ["strace", "-f", "-qq", "-o", trace, "-e", "trace=socket", "-e", "inject=socket:error=EACCES"]
    if subprocess.run([*strace, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let strace trace")
    run(OPEN_A_NATIVE_SOCKET_IN_A_CHILD, under=strace)
    assert "AF_INET" in trace.read_text()
    run(RECOGNISE, under=strace)
    assert "AF_INET" not in trace.read_text()
