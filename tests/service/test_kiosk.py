import time

import pytest

from tests.service.calls import images, problem
from tests.service.running import CALLS, open_door, running


def pair(site):
    link = site.admin.post("/v1/kiosk-links", json={"door": "front"}).json()
    tablet = site.http()
    assert tablet.post("/v1/kiosk/pair", json={"secret": link["url"]}).json()["door"] == "front"
    return tablet, link


def show(tablet, photo, visit=None):
    return tablet.post("/v1/kiosk/visits", data={"visit": visit or ""}, files=images(photo)).json()


@pytest.fixture
def tablet(site):
    open_door(site)
    return pair(site)[0]


def test_a_link_pairs_one_tablet_and_says_where_it_will_not_work(site):
    open_door(site)
    _, link = pair(site)
    assert link["qr"].startswith("data:image/svg+xml")
    assert "only on this computer" in link["warning"]
    for path in ("/v1/kiosk/pair", "/v1/session"):
        assert problem(site.http().post(path, json={"secret": link["url"]})) == (401, "key_unknown")


def test_a_kiosk_can_do_nothing_but_its_doors_visits(site, tablet):
    (secret,) = tablet.cookies.values()
    opened = {
        path for method, path in CALLS if tablet.request(method, path).status_code not in (400, 401, 404)
    }
    assert {path.removeprefix("/v1/kiosk") for path in opened} == {"", "/visits", "/detect", "/challenges"}
    assert site.http(secret).get("/v1/session").status_code == 401
    assert site.http().post("/v1/session", json={"secret": secret}).status_code == 401
    assert (
        tablet.post("/v1/kiosk/challenges", headers={"origin": "https://elsewhere.example"}).status_code
        == 403
    )


def test_only_an_admin_ends_a_pairing(site, tablet, monkeypatch):
    tablet.delete("/v1/session")
    tablet.post("/v1/session", json={"secret": "guess"})
    tablet.post("/v1/kiosk/pair", json={"secret": "guess"})
    later = time.time() + 390 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    site.access.sweep()
    assert "Max-Age=34560000" in tablet.get("/v1/kiosk").headers["set-cookie"]
    *_, key = site.admin.get("/v1/keys").json()["keys"]
    site.admin.delete(f"/v1/keys/{key['id']}")
    assert problem(tablet.get("/v1/kiosk")) == (401, "key_unknown")


def test_pairing_signs_the_admin_out_of_that_browser(site):
    open_door(site)
    browser = site.signed_in(site.key("admin"))
    link, cookies = browser.post("/v1/kiosk-links", json={"door": "front"}).json(), dict(browser.cookies)
    browser.post("/v1/kiosk/pair", json={"secret": link["url"]})
    browser.cookies.update(cookies)
    assert browser.get("/v1/people").status_code == 401


def test_a_visit_is_one_row_and_one_unlock_across_replicas(location, photos, relay):
    with running(location) as site, running(location) as replica:
        site.gallery.enroll("grace", photos.front)
        site.admin = site.http(site.key("admin"))
        open_door(site, unlock_url=relay.url)
        tablet, _ = pair(site)
        behind_the_proxy = replica.http()
        behind_the_proxy.headers.update(
            {"host": site.url.removeprefix("http://"), "cookie": "=".join(*tablet.cookies.items())}
        )

        assert (show(tablet, photos.wall)["visit"], site.log()) == (None, [])
        first = show(tablet, photos.door)
        again = show(behind_the_proxy, photos.door, first["visit"])
        assert [(each["done"], each["decision"]["person"]) for each in (first, again)] == [
            (True, "grace")
        ] * 2
        assert (first["decision"]["unlocked"], len(relay.requests), len(site.log())) == (True, 1, 1)
        assert not show(tablet, photos.stranger, first["visit"])["decision"]["accepted"]
