"""Keys, roles, browser sessions and other websites."""

import re
import time
import uuid

import pytest

from sidelight.access import sessions
from sidelight.access.sessions import LINK_SECONDS, SESSION_SECONDS
from sidelight.errors import InvalidArgumentError
from sidelight.service import Settings, gate
from tests.service.calls import enroll, failure, problem, verify
from tests.service.running import CALLS, running

ELSEWHERE = "https://elsewhere.example"


def test_every_call_but_health_needs_a_key(site):
    nobody, guesser = site.http(), site.http("00000000-0000-0000-0000-000000000002")
    documented = {path for path in nobody.get("/openapi.json").json()["paths"] if "{" not in path}
    assert documented - {path for _, path in CALLS} == {"/health", "/v1/sign-in", "/v1/kiosk/pair"}
    assert nobody.get("/health").json() == {"status": "ok"}
    for method, path in CALLS:
        if path.startswith("/api/"):
            assert failure(nobody.request(method, path)) == ((404, 10) if "static" in path else (400, 20))
            assert failure(guesser.request(method, path)) == (404, 10)
        elif re.match("/v1/(kiosk|invitation)(/|$)", path):
            assert (
                nobody.request(method, path).status_code
                == site.admin.request(method, path).status_code
                == 401
            )
        else:
            assert problem(nobody.request(method, path)) == (401, "key_missing")
            assert problem(guesser.request(method, path)) == (401, "key_unknown")


def test_a_client_can_only_verify_identify_and_detect(site):
    allowed = {
        path.rpartition("/")[2]
        for method, path in CALLS
        if "static" not in path and site.client.request(method, path).status_code not in (401, 403)
    }
    assert allowed == {
        "verify",
        "identify",
        "recognize",
        "detect",
        "preview",
        "challenges",
        "session",
        "config",
        "status",
    }
    picture = f"/api/v1/static/{site.key('client')}/images/{site.gallery.photos()[0].id}"
    assert site.admin.get(picture).status_code == 403
    assert site.gallery.people() == ["grace"]


def test_a_metrics_key_can_do_nothing_else(site):
    key = site.key("metrics")
    prometheus = site.http(key)
    answers = {
        path: prometheus.request(method, path.replace("static/" + str(uuid.UUID(int=7)), f"static/{key}"))
        for method, path in CALLS
    }
    assert {path for path, answer in answers.items() if answer.status_code not in (401, 403)} == {"/metrics"}
    assert "sidelight_queue" in answers["/metrics"].text
    assert site.http().post("/v1/session", json={"secret": key}).status_code == 401


def test_a_key_works_as_a_bearer_token_and_in_upper_case(site):
    key = site.key("admin")
    assert site.http().get("/metrics", headers={"authorization": f"Bearer {key.upper()}"}).is_success
    assert problem(site.http("secret").get("/metrics")) == (401, "key_malformed")


def test_no_secret_is_stored_or_listed(site, tmp_path):
    key, link = site.key("admin"), site.access.sessions.create_link()
    browser = site.signed_in(key)
    kept = b"".join(file.read_bytes() for file in tmp_path.iterdir()) + browser.get("/v1/keys").content
    for secret in (key, link, browser.headers["x-session-token"], *browser.cookies.values()):
        assert secret.encode() not in kept
    assert uuid.UUID(key).bytes not in kept


def test_a_link_signs_one_admin_in(site, photos):
    earlier, link = site.access.sessions.create_link(), site.access.sessions.create_link()
    assert site.http(link).get("/v1/people").status_code == 401
    browser = site.signed_in(link)
    enroll(browser, "eileen", photos.stranger)
    assert site.gallery.photos("eileen")[0].source == "web page, key browser"
    for spent in (link, earlier):
        assert problem(site.http().post("/v1/session", json={"secret": spent})) == (401, "key_unknown")


def test_links_and_sessions_expire(site, monkeypatch):
    browser, link, now = site.signed_in(site.key("admin")), site.access.sessions.create_link(), time.time()
    cookie = {"cookie": "; ".join(map("=".join, browser.cookies.items()))}  # kept past its own expiry
    monkeypatch.setattr(time, "time", lambda: now + LINK_SECONDS + 1)
    assert site.http().post("/v1/session", json={"secret": link}).status_code == 401
    assert browser.get("/v1/people", headers=cookie).is_success
    monkeypatch.setattr(time, "time", lambda: now + SESSION_SECONDS + 1)
    assert problem(browser.get("/v1/people", headers=cookie)) == (401, "key_unknown")


def test_a_stolen_session_can_neither_outlive_itself_nor_set_an_address(site, monkeypatch):
    site.access.doors.add("front")
    browser, relay = site.signed_in(site.access.sessions.create_link()), {"unlock_url": f"{site.url}/health"}
    monkeypatch.setattr(gate, "FRESH_SECONDS", 0)
    guarded = [
        ("POST", "/v1/keys", {"label": "mine"}),
        ("POST", "/v1/kiosk-links", {"door": "front"}),
        ("POST", "/v1/doors", {"name": "back", **relay}),
        ("PATCH", "/v1/door?name=front", relay),
        ("PATCH", "/v1/keys/2", {"door": "front"}),
    ]
    for method, path, body in guarded:
        assert problem(browser.request(method, path, json=body)) == (403, "fresh_sign_in_needed")
    assert browser.patch("/v1/door?name=front", json={"unlock_url": None, "fmr": 1e-5}).is_success
    monkeypatch.undo()
    assert all(browser.request(method, path, json=body).is_success for method, path, body in guarded)


def test_admin_keys_are_not_made_changed_or_revoked_over_http(site):
    for new in ({"role": "admin"}, {"role": "kiosk"}, {"may_erase_everyone": True}):
        assert site.admin.post("/v1/keys", json={"label": "mine", **new}).status_code == 422
    admin, client = (f"/v1/keys/{key.id}" for key in site.access.keys.all())
    assert site.admin.patch(client, json={"role": "admin"}).status_code == 422
    assert site.admin.patch(admin, json={"rate_limit": 1e-9}).status_code == 403
    assert site.admin.delete(admin).status_code == 403
    assert site.admin.delete(client).status_code == 204
    assert site.client.get("/v1/session").status_code == 401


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
    browser = site.signed_in(site.key("client", "kiosk"))
    assert verify(browser, photos.door).json()["accepted"]
    assert browser.get("/v1/people").status_code == 403
    site.access.keys.revoke("kiosk")
    assert verify(browser, photos.door).status_code == 401


def test_signing_out_ends_the_session_on_the_server(site):
    browser = site.signed_in(site.key("admin"))
    copy = site.http(cookies=dict(browser.cookies))
    copy.headers.update(browser.headers)
    assert copy.get("/v1/session").is_success
    assert browser.delete("/v1/session").status_code == 204
    assert copy.get("/v1/session").status_code == 401


def test_a_key_cannot_pile_up_sessions(site, monkeypatch):
    monkeypatch.setattr(sessions, "SESSIONS_A_KEY", 2)
    key = site.key()
    browsers = [site.signed_in(key) for _ in range(3)]
    assert [each.get("/v1/session").status_code for each in browsers] == [401, 200, 200]
    assert site.http(key).get("/v1/session").is_success


def test_another_website_is_refused_even_with_a_session_or_a_key(site):
    browser = site.signed_in(site.key("admin"))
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
