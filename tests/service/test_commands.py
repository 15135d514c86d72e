"""`sidelight keys` and `sidelight serve`."""

import json
import re
import shutil
import socket
import ssl
import subprocess
import sys
import uuid

import httpx
import pytest

from sidelight import Gallery
from sidelight.access import DEFAULT_RATE_LIMIT
from sidelight.service.links import link_command
from tests.service.calls import images, verify
from tests.service.running import Command, http, running, unfinished_request, wait_for_queue
from tests.support import wait_for


def test_keys_are_created_listed_and_revoked_beside_a_running_service(site, run, photos):
    key = run("keys", "create", "door")
    assert key == str(uuid.UUID(key))
    assert verify(site.http(key), photos.door).json()["accepted"]
    assert site.http(key).get("/v1/people").status_code == 403

    run("keys", "create", "gate", "--role", "admin", "--require-challenge", "--rate-limit", 5)
    *_, door, gate = json.loads(run("keys", "list", "--json"))
    assert (gate["role"], gate["require_challenge"], gate["rate_limit"]) == ("admin", True, 5)
    assert door["rate_limit"] == DEFAULT_RATE_LIMIT
    assert f"[default: {DEFAULT_RATE_LIMIT:g}]" in " ".join(run("keys", "create", "--help").split())

    run("keys", "revoke", "door")
    assert verify(site.http(key), photos.door).status_code == 401
    listed = run("keys", "list")
    assert (
        len(re.findall(r"\d{4}-\d\d-\d\d", next(line for line in listed.splitlines() if "door" in line))) == 2
    )
    assert key not in listed


def test_keys_commands_say_what_is_wrong(run):
    assert "no gallery" in run("keys", "list", status=2)
    key, _ = run("keys", "create", "door"), run("keys", "create", "door")
    assert "1, 2" in run("keys", "revoke", "door", status=2)
    assert key not in run("keys", "revoke", key, status=2)
    assert "Revoked key 2" in run("keys", "revoke", 2)
    assert "label" in run("keys", "create", "a\nb", status=2)
    assert "rate limit" in run("keys", "create", "x", "--rate-limit", "nan", status=2)
    assert "--role" in run("keys", "create", "x", "--role", "root", status=2)


def test_a_link_from_the_command_line_signs_in(site, run):
    page, _, secret = run("keys", "link", "--url", site.url).partition("#sign-in=")
    assert page == f"{site.url}/"
    assert site.http().post("/v1/session", json={"secret": secret}).json()["key"]["role"] == "admin"


def test_serve_says_why_it_cannot_start(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in run("serve", "--port", taken.getsockname()[1], status=2)
    (tmp_path / "cert.pem").write_text("not a certificate")
    assert "PEM" in run("serve", "--tls-cert", tmp_path / "cert.pem", status=2)
    assert "No such file" in run("serve", "--tls-cert", tmp_path / "missing.pem", status=2)
    assert "--tls-cert" in run("serve", "--tls-key", tmp_path / "cert.pem", status=2)
    assert "retention" in run("serve", "--port", 0, "--retention-days", -1, status=2)


def test_serve_from_first_start_to_sigterm(tmp_path, run, photos):
    location, key = tmp_path / "gallery.db", run("keys", "create", "me", "--role", "admin")
    with Gallery(location) as gallery:
        photo = gallery.enroll("Grace Hopper", photos.front).added[0].id
    with Command(location, "--access-log") as server, http(server.url, key) as admin:
        assert server.url.startswith("http://127.0.0.1:")
        link = re.search(r"#sign-in=(\S+)", server.printed)[1]
        assert admin.post("/v1/session", json={"secret": link}).status_code == 201
        assert admin.get(f"/api/v1/static/{key}/images/{photo}").content
        admin.get(f"/{key}?name=Grace Hopper")
        admin.get(f"/{key}", headers={"connection": "upgrade", "upgrade": "websocket"})

        request = httpx.Request(
            "POST", server.url, data={"person": "Grace Hopper"}, files=images(photos.door)
        )
        body = request.read()
        with unfinished_request(server.url, key, len(body), request.headers["content-type"]) as connection:
            wait_for_queue(admin, 1)
            server.process.terminate()
            wait_for(lambda: refuses_connections(server.url))
            connection.sendall(body)
            assert b'"accepted":true' in connection.makefile("rb").read()
        assert server.process.wait(120) == 0
    assert "verify 200" in server.printed
    assert key not in server.printed
    assert "Hopper" not in server.printed


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")
def test_tls_and_a_link_only_while_nobody_can_sign_in(tmp_path):
    certificate, private = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=door -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", private], check=True, capture_output=True)
    with Command(tmp_path / "gallery.db", "--retention-days", 30) as server:
        assert "#sign-in=" in server.printed
    with Command(tmp_path / "gallery.db", "--tls-cert", certificate, "--tls-key", private) as server:
        link = re.search(r"https://\S+#sign-in=(\S+)", server.printed)[1]
        with http(server.url, verify=ssl.create_default_context(cafile=certificate)) as browser:
            answer = browser.post("/v1/session", json={"secret": link}, headers={"origin": server.url})
        assert "Secure" in answer.headers["set-cookie"]
    with Command(tmp_path / "gallery.db") as server:
        assert "#sign-in=" not in server.printed
        assert server.printed.count("after 30 days") == 2


def test_serve_leaves_the_fallback_engine_and_its_sign_in_hint_works_as_typed(tmp_path, monkeypatch):
    with monkeypatch.context() as offline:
        offline.setenv("SIDELIGHT_MODELS", str(tmp_path))
        with running(tmp_path / "a gallery.db") as site:
            key = site.key("admin")
            assert "To move" in site.http(key).get("/v1/session").json()["engine_notice"]
    with Command(tmp_path / "a gallery.db") as server, http(server.url, key) as browser:
        assert "moves from the dlib engine to sface" in server.printed
        assert browser.get("/v1/session").json()["engine_notice"] is None

        command = browser.get("/v1/sign-in").json()["command"]
        link = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
        assert link.startswith(f"{server.url}/#sign-in=")
        assert browser.post("/v1/session", json={"secret": link}).status_code == 201
        for elsewhere in ({"x-forwarded-for": "192.0.2.7"}, {"host": "192.0.2.1"}):
            assert "/" not in browser.get("/v1/sign-in", headers=elsewhere).json()["command"].split("http")[0]
            assert "a gallery" not in browser.get("/v1/sign-in", headers=elsewhere).text


def test_under_uv_the_hint_uses_uv(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.chdir(tmp_path)
    assert (
        link_command("http://[::1]:81", "sidelight.db")
        == "uv run sidelight keys link --url 'http://[::1]:81'"
    )


def refuses_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) != 0
