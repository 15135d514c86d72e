import time

import pytest

from sidelight.access import Retention
from sidelight.store.access_tables import attempts
from sidelight.store.schema import activity
from tests.service.calls import problem, verify
from tests.service.running import running
from tests.support import wait_for


@pytest.fixture
def aged(site, photos):
    """Both people and one attempt are 100 days old, and grace has just matched."""
    site.gallery.enroll("eileen", photos.stranger)
    verify(site.client, photos.stranger)
    with site.gallery.database.writing() as connection:
        for table in (activity, attempts):
            connection.execute(table.update().values(at=time.time() - 100 * 86400))
    verify(site.client, photos.door)
    return site


def put(site, **settings):
    return site.admin.put("/v1/settings", json=settings)


def kept(site):
    return site.gallery.people(), len(site.log())


def test_retention_is_off_until_it_is_set(site):
    assert site.admin.get("/v1/settings").json()["retention_days"] is None
    for unusable in (0, -1, 1e9, True, "30"):
        assert put(site, retention_days=unusable).status_code == 422
    assert put(site, retention_days=30).json()["retention_days"] == 30
    assert put(site, log_retention_days=7).json()["retention_days"] is None
    assert site.access.retention.get() == Retention(log_days=7, face_days=30)


def test_settings_can_be_read_changed_and_sent_back_whole(site):
    for field, days, expected in (
        ("retention_days", 30, (30, 30)),
        ("log_retention_days", 7, (7, 30)),
        ("retention_days", 7, (7, 7)),
        ("retention_days", None, (None, None)),
    ):
        put(site, **site.admin.get("/v1/settings").json() | {field: days})
        assert site.access.retention.get() == Retention(*expected)


def test_each_period_first_says_what_it_would_erase(aged):
    answer = put(aged, log_retention_days=90, time_zone="Asia/Tokyo")
    assert problem(answer) == (409, "would_erase")
    assert answer.json()["would_erase"] == {
        "attempts": 1,
        "changes": 0,
        "photos": 0,
        "people": 0,
        "names": [],
    }
    assert (kept(aged), aged.access.settings.get("time_zone")) == ((["eileen", "grace"], 2), None)
    assert put(aged, log_retention_days=90, confirm=True).is_success
    assert kept(aged) == (["eileen", "grace"], 1)

    for field in ("face_retention_days", "retention_days"):
        assert put(aged, **{field: 90}).json()["would_erase"]["names"] == ["eileen"]
    assert put(aged, face_retention_days=90, confirm=True).is_success
    assert kept(aged) == (["grace"], 1)


def test_serve_erases_nobody_unasked(aged, run):
    for option in ("--retention-days", "--face-retention-days"):
        told = run("serve", "--port", 0, option, 90, status=2)
        assert "eileen" in told
        assert "--yes" in told
    assert (kept(aged), aged.access.retention.get()) == ((["eileen", "grace"], 2), Retention(None, None))


def test_retention_goes_on_while_the_service_runs(tmp_path, photos):
    with running(tmp_path / "gallery.db", sweep_seconds=0.05) as site:
        site.access.retention.set(Retention(log_days=None, face_days=1e-9))
        site.gallery.enroll("grace", photos.front)
        wait_for(lambda: not site.gallery.people())
