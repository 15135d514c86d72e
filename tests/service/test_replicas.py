"""Two services on one database: what happens on either holds for the next request on the other."""

from collections import Counter
from contextlib import ExitStack

import pytest

from tests.service.calls import enroll, fail_five_times, problem, verify
from tests.service.running import at_once, running

pytestmark = pytest.mark.usefixtures("clock")  # so that no lockout runs out on a slow machine


@pytest.fixture
def replicas(location, photos):
    with ExitStack() as stack:
        pair = [stack.enter_context(running(location)) for _ in range(2)]
        pair[0].gallery.enroll("grace", photos.front)
        key = pair[0].key("admin")
        for replica in pair:
            replica.admin = replica.http(key)
        yield pair


def test_enrollment_erasure_lockout_and_revocation_hold_at_once(replicas, photos):
    one, other = (replica.admin for replica in replicas)
    assert verify(other, photos.stranger, person="eileen").status_code == 404
    enroll(one, "eileen", photos.stranger)
    assert verify(other, photos.stranger, person="eileen").json()["accepted"]
    one.delete("/v1/person?name=eileen")
    assert verify(other, photos.stranger, person="eileen").status_code == 404
    assert [each["person"] for each in other.get("/v1/attempts").json()["attempts"]] == [None] * 3

    fail_five_times(one, photos)
    assert verify(other, photos.door).status_code == 429
    one.delete("/v1/lockouts?person=grace")
    assert verify(other, photos.door).json()["accepted"]

    for days in (30, 60, None):
        one.put("/v1/settings", json={"retention_days": days})
        assert other.get("/v1/settings").json()["retention_days"] == days

    replicas[0].access.keys.revoke("admin")
    assert problem(verify(other, photos.door)) == (401, "key_unknown")


def test_parallel_guesses_get_five_answers(replicas, photos):
    statuses = at_once(16, replicas, lambda replica: verify(replica.admin, photos.stranger).status_code)
    assert Counter(statuses) == {200: 5, 429: 11}


def test_a_challenge_and_a_link_are_used_once(replicas, photos):
    challenge = replicas[0].admin.post("/v1/challenges").json()["id"]
    statuses = at_once(
        8, replicas, lambda each: verify(each.admin, photos.door, challenge=challenge).status_code
    )
    assert Counter(statuses) == {200: 1, 400: 7}

    link = {"secret": replicas[0].access.sessions.create_link()}
    statuses = at_once(8, replicas, lambda each: each.admin.post("/v1/session", json=link).status_code)
    assert Counter(statuses) == {201: 1, 401: 7}


def test_a_run_of_failures_survives_restarts(location, photos):
    with running(location) as site:
        site.gallery.enroll("grace", photos.front)
        key = site.key()
        assert all(verify(site.http(key), photos.stranger).is_success for _ in range(3))
    with running(location) as site:
        assert all(verify(site.http(key), photos.stranger).is_success for _ in range(2))
    with running(location) as site:
        assert verify(site.http(key), photos.door).status_code == 429
