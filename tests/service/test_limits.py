import socket
import tempfile
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from sidelight.access import DEFAULT_RATE_LIMIT
from sidelight.service.rates import RateLimits
from tests.pictures import saved
from tests.service.calls import RECOGNITION, failure, identify, problem, upload, verify
from tests.service.running import running, unfinished_request, wait_for_queue


def test_a_large_body_is_refused_before_it_is_sent(site):
    for key, status in ((site.key(), b"413"), ("", b"401")):
        with unfinished_request(site.url, key, 25_000_001) as connection:
            assert connection.recv(100).split()[1] == status


def test_a_body_of_unstated_size_is_cut_off(tmp_path):
    with running(tmp_path / "gallery.db", max_body_bytes=1000) as site:
        client = site.http(site.key())
        assert problem(client.post("/v1/verify", content=iter([bytes(600)] * 2))) == (413, "too_large")
        assert failure(upload(client, f"{RECOGNITION}/recognize", bytes(1000))) == (413, 0)
        assert site.http().post("/v1/session", json={"secret": "x" * 5000}).status_code == 413


@pytest.mark.parametrize(
    "start", [b"", b"transfer-encoding: chunked\r\n\r\n0\r\n"], ids=["header", "trailer"]
)
def test_an_endless_header_is_cut_off(site, start):
    with socket.create_connection(("127.0.0.1", site.client.base_url.port), timeout=120) as connection:
        connection.sendall(b"POST /v1/verify HTTP/1.1\r\n" + start + b"x-padding: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 30_000_000)
    assert all(site.client.get("/health", headers={"x-padding": "a" * 30_000}).is_success for _ in range(4))


def test_too_many_pixels_or_images_are_refused(site, photos):
    huge = saved(Image.new("1", (12_000, 10_000)), "PNG")
    assert problem(verify(site.client, huge)) == (413, "too_large")
    assert failure(upload(site.client, f"{RECOGNITION}/recognize", huge)) == (413, 0)
    assert problem(verify(site.client, *[photos.wall] * 33)) == (413, "too_large")


def test_a_full_queue_refuses_work_while_health_and_admins_get_through(tmp_path, photos):
    with running(tmp_path / "gallery.db", max_queue=2) as site:
        site.gallery.enroll("grace", photos.front)
        key = site.key("admin")
        admin = site.http(key)
        with unfinished_request(site.url, key, 10), unfinished_request(site.url, key, 10):
            wait_for_queue(admin, 2)
            refused = verify(admin, photos.door)
            assert (problem(refused), refused.headers["retry-after"]) == ((503, "overloaded"), "1")
            assert failure(upload(admin, f"{RECOGNITION}/recognize", photos.door)) == (503, 0)
            assert site.http().get("/health").is_success
        wait_for_queue(admin, 0)
        assert verify(admin, photos.door).json()["accepted"]


def test_a_stalled_body_gives_up_its_place(tmp_path):
    with (
        running(tmp_path / "gallery.db", body_seconds=0.05) as site,
        unfinished_request(site.url, site.key(), 10) as connection,
    ):
        assert connection.recv(100).split()[1] == b"408"


def test_each_key_has_its_own_rate_limit(site):
    slow = site.http(site.key(rate_limit=0.001))
    assert slow.get("/v1/session").is_success
    refused = slow.get("/v1/session")
    assert problem(refused) == (429, "rate_limited")
    assert 0 < int(refused.headers["retry-after"]) <= 1000
    assert failure(slow.get("/api/v1/config")) == (429, 0)
    assert site.client.get("/v1/session").is_success


@pytest.fixture
def no_refill(monkeypatch):
    monkeypatch.setattr("sidelight.service.rates.time", SimpleNamespace(monotonic=lambda: 0))


@pytest.mark.usefixtures("no_refill")
def test_the_rate_limit_counts_embeddings(site, photos):
    guess, slow = list(site.gallery.embedding(photos.stranger).values), site.http(site.key(rate_limit=20))
    example = site.gallery.photos()[0].id

    def ways(count):
        yield slow.post(f"{RECOGNITION}/embeddings/recognize", json={"embeddings": [guess] * count})
        yield slow.post(
            f"{RECOGNITION}/embeddings/faces/{example}/verify", json={"embeddings": [guess] * count}
        )
        yield slow.post(
            "/api/v1/verification/embeddings/verify", json={"source": guess, "targets": [guess] * count}
        )

    assert [each.status_code for each in ways(101)] == [429] * 3
    assert site.log() == []
    assert [each.status_code for each in ways(45)] == [200, 200, 429]
    assert [each.tries for each in site.log()] == [45, 45]


@pytest.mark.usefixtures("no_refill")
def test_the_rate_limit_counts_faces_and_frames(site, photos):
    for attempt in (
        lambda http: verify(http, photos.wall, photos.door),
        lambda http: identify(http, photos.group),
        lambda http: upload(http, f"{RECOGNITION}/recognize", photos.group),
    ):
        slow = site.http(site.key(rate_limit=0.8))
        assert [attempt(slow).status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(("per_second", "share"), [(4 * 60, 1), (10 * DEFAULT_RATE_LIMIT, 0.125)])
def test_the_usual_limit_passes_cameras_and_holds_a_flood(per_second, share, monkeypatch):
    moments = iter(np.arange(0, 20, 1 / per_second))
    monkeypatch.setattr("sidelight.service.rates.time", SimpleNamespace(monotonic=lambda: next(moments)))
    limits = RateLimits()
    waits = [limits.take(1, DEFAULT_RATE_LIMIT) for _ in range(int(20 * per_second))]
    assert waits.count(0) / len(waits) == pytest.approx(share, abs=0.001)


def test_an_address_in_place_of_an_image_is_never_fetched(site, grace):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for address in (f"http://127.0.0.1:{listener.getsockname()[1]}/grace.jpg", str(grace)):
            assert (
                site.client.post("/v1/verify", data={"person": "grace", "image": address}).status_code == 422
            )
            assert verify(site.client, address.encode()).status_code == 400
            assert site.client.post(f"{RECOGNITION}/recognize", json={"file": address}).status_code == 400
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_large_upload_never_touches_the_disk(site, photos, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/nonexistent")
    assert verify(site.client, photos.door + bytes(3_000_000)).json()["accepted"]


def test_an_attempt_that_cannot_be_counted_accepts_nobody(location, photos, caplog):
    def rename_table(old, new):
        with site.gallery.database.writing() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    with running(location) as site:
        site.gallery.enroll("grace", photos.front)
        client = site.http(site.key())
        rename_table("attempts", "elsewhere")
        answer = verify(client, photos.door)
        assert problem(answer) == (503, "unavailable")
        assert failure(upload(client, f"{RECOGNITION}/recognize", photos.door)) == (500, 41)
        assert site.gallery.database.label not in answer.text
        assert site.gallery.database.label in caplog.text

        rename_table("elsewhere", "attempts")
        assert verify(client, photos.door).json()["accepted"]
        assert [(each.person, each.outcome) for each in site.log()] == [("grace", "match")]


def test_an_unforeseen_fault_accepts_nobody_and_is_told_to_the_log_alone(site, photos, monkeypatch, caplog):
    def broken(*_, **__):
        raise OSError("/secret/place")

    monkeypatch.setattr(site.access, "checkpoint", broken)
    answer = verify(site.client, photos.door)
    assert problem(answer) == (500, "fault")
    assert "/secret/place" not in answer.text
    assert "/secret/place" in caplog.text
