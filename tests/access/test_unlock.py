import base64
import logging
import socket
import subprocess
import sys
import threading
import time

import pytest

from sidelight.errors import InvalidArgumentError, StoreError
from tests.access.relays import Relay, logged, only_sqlite


@pytest.fixture
def hurry(relay, monkeypatch):
    monkeypatch.setattr("sidelight.access.referee.UNLOCK_SECONDS", 0.3)


def test_the_unlock_goes_once_and_only_after_its_row(access, front, relay, hopper, collins):
    seen = []
    relay.answer = lambda request: (seen.extend(logged(access, "outcome", "unlock")), request.reply(200))
    answer = front.verify("grace", hopper[1])
    assert (answer.unlocked, answer.attempt.unlock) == (True, "sent")
    assert seen == [("match", "unknown")]
    assert front.verify("grace", collins[0]).unlocked is None
    assert [(each.command, each.path) for each in relay.requests] == [("GET", "/relay/0?turn=on")]
    assert logged(access, "unlock") == [("sent",), (None,)]


@only_sqlite
def test_a_relay_that_refuses_redirects_or_is_down_is_a_failure_and_not_tried_again(
    access, front, relay, hopper
):
    for status in (500, 302):
        relay.answer = lambda request, status=status: request.reply(status, Location="/elsewhere")
        assert front.verify("grace", hopper[1]).unlocked is False
    assert len(relay.requests) == 2
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        access.doors.change("front", unlock_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/")
        assert front.verify("grace", hopper[1]).unlocked is False
    causes = [
        "The relay answered with status 500.",
        "The relay answered with status 302.",
        "The relay cannot be reached.",
    ]
    assert logged(access, "unlock", "unlock_error") == [("failed", cause) for cause in causes]


@only_sqlite
def test_a_proxy_in_the_environment_is_not_used(front, relay, hopper, monkeypatch):
    with Relay() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert front.verify("grace", hopper[1]).unlocked
    assert (len(relay.requests), proxy.requests) == (1, [])


@only_sqlite
@pytest.mark.usefixtures("hurry")
def test_an_answer_that_drips_in_for_ever_is_a_failure(access, front, relay, hopper):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not relay.closing.wait(0.02):
            request.wfile.write(b"a")

    relay.answer = drip
    assert front.verify("grace", hopper[1]).unlocked is False
    assert "three seconds" in access.log.page()[0].unlock_error


@only_sqlite
@pytest.mark.usefixtures("hurry")
def test_a_name_that_resolves_too_late_is_never_called(access, front, relay, hopper, monkeypatch):
    answered, look_up = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *args, **more: answered.wait() and look_up(*args, **more)
    )
    access.doors.change("front", unlock_url=f"http://localhost:{relay.server_port}/")
    assert front.verify("grace", hopper[1]).unlocked is False
    answered.set()
    for thread in threading.enumerate():
        if thread.name == "sidelight-unlock":
            thread.join()
    assert relay.requests == []


@only_sqlite
def test_a_request_that_waited_too_long_unlocks_nothing(access, relay, hopper):
    answer = access.checkpoint(door="front", arrived=time.monotonic() - 61).verify("grace", hopper[1])
    assert (answer.unlocked, relay.requests) == (False, [])
    assert logged(access, "unlock", "unlock_error") == [
        ("failed", "It could not be sent within three seconds.")
    ]


def test_nobody_gets_in_when_the_row_cannot_be_written(access, front, relay, hopper):
    with access.gallery.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE attempts RENAME TO gone")
    with pytest.raises(StoreError):
        front.verify("grace", hopper[1])
    assert relay.requests == []


def test_a_process_killed_in_an_unlock_leaves_a_row_that_claims_nothing(access, relay, location, grace):
    relay.answer = lambda request: relay.closing.wait()
    program = (
        "import sys; from sidelight import Gallery; from sidelight.access import Access, referee;"
        "referee.UNLOCK_SECONDS = 600;"
        "Access(Gallery(sys.argv[1])).checkpoint(door='front').verify('grace', sys.argv[2])"
    )
    with subprocess.Popen([sys.executable, "-c", program, location, grace]) as process:
        called = relay.called.wait(300)
        process.kill()
    access.sweep()
    assert called
    assert len(relay.requests) == 1
    assert logged(access, "outcome", "unlock") == [("match", "unknown")]


@only_sqlite
def test_a_password_reaches_the_relay_and_nothing_else(access, front, relay, hopper, file, caplog):
    caplog.set_level(logging.INFO)
    url = f"http://door:hunter%402@127.0.0.1:{relay.server_port}/hunter/open?key=hunter"
    door = access.doors.change("front", unlock_url=url, unlock_method="POST")
    relay.answer = lambda request: request.reply(401)
    answer = front.verify("grace", hopper[1])
    (request,) = relay.requests
    assert (request.command, request.headers["Authorization"]) == (
        "POST",
        f"Basic {base64.b64encode(b'door:hunter@2').decode()}",
    )
    assert "hunter" not in repr((door, answer, access.changes.page(), caplog.text))
    access.doors.remove("front")
    assert not any(b"hunter" in path.read_bytes() for path in file.parent.glob("gallery.db*"))


@only_sqlite
def test_a_relay_that_asks_for_a_digest_gets_one(access, front, relay, hopper):
    def answer(request):
        if request.headers["Authorization"].startswith('Digest username="door"'):
            return request.reply(200)
        return request.reply(
            401, WWW_Authenticate='Digest realm="relay", nonce="1", qop="auth", algorithm=SHA-256'
        )

    relay.answer = answer
    access.doors.change("front", unlock_url=f"http://door:secret@127.0.0.1:{relay.server_port}/")
    assert front.verify("grace", hopper[1]).unlocked


@only_sqlite
def test_a_url_that_cannot_be_right_is_refused_without_being_repeated(access):
    urls = ["ftp://u:hunter@relay/", "u:hunter@relay", "http://u:12/hunter@relay/", "http://u:hunter#@relay/"]
    for url in [*urls, "http://relay:99999/hunter", "http://***@relay/hunter", "", 7]:
        with pytest.raises(InvalidArgumentError) as refusal:
            access.doors.change("front", unlock_url=url)
        assert "hunter" not in str(refusal.value)
