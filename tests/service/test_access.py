"""Keys, roles, browser sessions and other websites."""

import re
import time
import uuid

import pytest

from sidelight.errors import InvalidArgumentError
from sidelight.service import Settings, native
from sidelight.service.compreface import faces, recognition, subjects
from sidelight.store import access_keys
from sidelight.store.access_keys import LINK_SECONDS, SESSION_SECONDS
from tests.service.calls import enroll, failure, problem, verify
from tests.service.running import running

ELSEWHERE = "https://elsewhere.example"
CALLS = [
    (method, re.sub(r"\{.*?\}", str(uuid.UUID(int=7)), route.path))
    for router in (*native.ROUTERS, faces.router, recognition.router, subjects.router)
    for route in router.routes
    for method in route.methods
    if route.name != "sign_in"
]


def signed_in(site, secret, **options):
    browser = site.http(**options)
    browser.headers["x-session-token"] = browser.post("/v1/session", json={"secret": secret}).json()["token"]
    return browser


def test_every_call_but_health_needs_a_key(site):
    nobody, guesser = site.http(), site.http("00000000-0000-0000-0000-000000000002")
    documented = {path for path in nobody.get("/openapi.json").json()["paths"] if "{" not in path}
    assert documented - {path for _, path in CALLS} == {"/health"}
    assert nobody.get("/health").json() == {"status": "ok"}
    for method, path in CALLS:
        if path.startswith("/api/"):
            assert failure(nobody.request(method, path)) == ((404, 10) if "static" in path else (400, 20))
            assert failure(guesser.request(method, path)) == (404, 10)
        else:
            assert problem(nobody.request(method, path)) == (401, "key_missing")
            assert problem(guesser.request(method, path)) == (401, "key_unknown")


def test_a_client_can_only_verify_identify_and_detect(site):
    allowed = {
        path.rpartition("/")[2]
        for method, path in CALLS
        if "static" not in path and site.client.request(method, path).status_code != 403
    }
    assert allowed == {
        "verify",
        "identify",
        "recognize",
        "detect",
        "challenges",
        "session",
        "config",
        "status",
    }
    picture = f"/api/v1/static/{site.key('client')}/images/{site.gallery.photos()[0].id}"
    assert site.admin.get(picture).status_code == 403
    assert site.gallery.people() == ["grace"]


def test_a_key_works_as_a_bearer_token_and_in_upper_case(site):
    key = site.key("admin")
    assert site.http().get("/metrics", headers={"authorization": f"Bearer {key.upper()}"}).is_success
    assert problem(site.http("secret").get("/metrics")) == (401, "key_malformed")


def test_no_secret_is_stored_or_listed(site, tmp_path):
    key, link = site.key("admin"), site.service.keys.create_link()
    browser = signed_in(site, key)
    kept = b"".join(file.read_bytes() for file in tmp_path.iterdir()) + browser.get("/v1/keys").content
    for secret in (key, link, browser.headers["x-session-token"], *browser.cookies.values()):
        assert secret.encode() not in kept
    assert uuid.UUID(key).bytes not in kept


def test_a_link_signs_one_admin_in(site, photos):
    earlier, link = site.service.keys.create_link(), site.service.keys.create_link()
    assert site.http(link).get("/v1/people").status_code == 401
    browser = signed_in(site, link)
    enroll(browser, "eileen", photos.stranger)
    assert site.gallery.photos("eileen")[0].source == "web page, key browser"
    for spent in (link, earlier):
        assert problem(site.http().post("/v1/session", json={"secret": spent})) == (401, "key_unknown")


def test_links_and_sessions_expire(site, monkeypatch):
    browser, link, now = signed_in(site, site.key("admin")), site.service.keys.create_link(), time.time()
    cookie = {"cookie": "; ".join(map("=".join, browser.cookies.items()))}  # kept past its own expiry
    monkeypatch.setattr(time, "time", lambda: now + LINK_SECONDS + 1)
    assert site.http().post("/v1/session", json={"secret": link}).status_code == 401
    assert browser.get("/v1/people", headers=cookie).is_success
    monkeypatch.setattr(time, "time", lambda: now + SESSION_SECONDS + 1)
    assert problem(browser.get("/v1/people", headers=cookie)) == (401, "key_unknown")


def test_a_session_needs_both_its_cookie_and_its_token(site):
    browser = site.http()
    answer = browser.post("/v1/session", json={"secret": site.key("admin")})
    assert {"HttpOnly", "SameSite=strict"} <= set(answer.headers["set-cookie"].split("; "))
    token = {"x-session-token": answer.json()["token"]}
    assert browser.get("/v1/people").status_code == 401
    assert browser.get("/v1/people", headers={"x-session-token": "guess"}).status_code == 401
    assert site.http().get("/v1/people", headers=token).status_code == 401
    assert browser.get("/v1/people", headers=token).is_success


def test_a_session_has_its_keys_role_and_ends_with_it(site, photos):
    browser = signed_in(site, site.key("client", "kiosk"))
    assert verify(browser, photos.door).json()["accepted"]
    assert browser.get("/v1/people").status_code == 403
    site.service.keys.revoke("kiosk")
    assert verify(browser, photos.door).status_code == 401


def test_signing_out_ends_the_session_on_the_server(site):
    browser = signed_in(site, site.key("admin"))
    copy = site.http(cookies=dict(browser.cookies))
    copy.headers.update(browser.headers)
    assert copy.get("/v1/session").is_success
    assert browser.delete("/v1/session").status_code == 204
    assert copy.get("/v1/session").status_code == 401


def test_a_key_cannot_pile_up_sessions(site, monkeypatch):
    monkeypatch.setattr(access_keys, "SESSIONS_A_KEY", 2)
    key = site.key()
    browsers = [signed_in(site, key) for _ in range(3)]
    assert [each.get("/v1/session").status_code for each in browsers] == [401, 200, 200]
    assert site.http(key).get("/v1/session").is_success


def test_another_website_is_refused_even_with_a_session_or_a_key(site):
    browser = signed_in(site, site.key("admin"))
    for origin in (ELSEWHERE, "null", "http://127.0.0.1:1"):
        for http in (browser, site.admin):
            assert http.delete("/v1/person?name=grace", headers={"origin": origin}).status_code == 403
        asking = {"origin": origin, "access-control-request-method": "POST"}
        preflight = site.http().options("/api/v1/recognition/recognize", headers=asking)
        assert "access-control-allow-origin" not in preflight.headers
    assert browser.delete("/v1/person?name=grace", headers={"origin": site.url}).status_code == 204


def test_a_rebound_name_opens_neither_page_nor_session_but_a_key_works_under_any(site):
    key, rebound = site.key("admin"), {"host": "elsewhere.example"}
    assert site.http().get("/", headers=rebound).status_code == 403
    assert site.http().post("/v1/session", json={"secret": key}, headers=rebound).status_code == 403
    assert site.http(key).get("/v1/people", headers=rebound).is_success
    for own in ("localhost:8000", "[::1]:8000", "192.168.1.5"):
        assert site.http().get("/", headers={"host": own}).is_success


def test_the_page_cannot_be_framed_or_load_outside_code(site):
    policy = site.http().get("/").headers["content-security-policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy


def test_behind_a_proxy_and_with_an_allowed_origin(tmp_path):
    public = "https://door.example.org"
    with running(tmp_path / "gallery.db", public_url=f"{public}:443/", allowed_origins=(ELSEWHERE,)) as site:
        key, proxied = site.key("admin"), {"host": "door.example.org", "origin": public}
        answer = site.http().post("/v1/session", json={"secret": key}, headers=proxied)
        assert "Secure" in answer.headers["set-cookie"].split("; ")

        def preflight(header):
            asking = {"access-control-request-method": "GET", "access-control-request-headers": header}
            return site.http().options("/v1/people", headers={"origin": ELSEWHERE, **asking})

        assert preflight("x-api-key").is_success
        assert not preflight("x-session-token").is_success
        for http, status in ((site.http(key), 200), (site.http(), 401)):
            answer = http.get("/v1/people", headers={"origin": ELSEWHERE})
            assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (status, ELSEWHERE)
            assert "access-control-allow-credentials" not in answer.headers


@pytest.mark.parametrize("origin", ["*", "https://*.example.org", "example.org", "https://example.org/page"])
def test_an_origin_must_be_one_website(origin):
    with pytest.raises(InvalidArgumentError, match="scheme and host"):
        Settings(allowed_origins=(origin,))
