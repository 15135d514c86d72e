import json
import os
import signal
import socket
import zipfile
from contextlib import ExitStack
from io import BytesIO

import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.cameras.registry import Cameras
from sidelight.store.watching import leases
from tests.cameras.conftest import on_both
from tests.cameras.servers import (
    LOGIN,
    SECRET_PART,
    encode,
    free_port,
    mjpeg_camera,
    mqtt_broker,
    rtsp_server,
    subscribed,
)
from tests.service.running import Command, running
from tests.support import wait_for


def test_two_commands_take_a_doorbell_to_the_broker(sidelight, views, tmp_path):
    clip, port = encode(tmp_path / "clip.mp4", [views.grace] * 20), free_port()
    with ExitStack() as stack:
        server = stack.enter_context(rtsp_server(tmp_path))
        stack.enter_context(server.playing("door", clip))
        stack.enter_context(mqtt_broker(tmp_path, port))
        heard = stack.enter_context(subscribed(port))
        printed = [sidelight("cameras add porch", server.url("door"))]
        printed += [sidelight("cameras add shed", server.url("door", port=free_port()))]
        serve = stack.enter_context(Command("sidelight.db", "--mqtt", f"mqtt://{LOGIN}127.0.0.1:{port}"))
        event = wait_for(lambda: heard.events("porch"))[0]
        assert (event["person"], event["camera"], event["liveness_checked"]) == ("grace", "porch", False)
        wait_for(
            lambda: (
                [each["state"] for each in sidelight("cameras list --json").json] == ["watching", "offline"]
            )
        )
        printed += [sidelight(line) for line in ("cameras list", "attempts", "export people.zip")]
        assert "shed: It cannot be reached" in printed[2].out
        assert sidelight("attempts --json").json[-1]["id"] == event["id"]
        os.kill(serve.process.pid, signal.SIGKILL)
        wait_for(lambda: heard.on("sidelight/status")[-1] == "offline")
    with zipfile.ZipFile("people.zip") as archive:
        archived = [archive.read(name) for name in archive.namelist()]
    assert (
        SECRET_PART not in f"{printed} {serve.printed} {archived} {[each.payload for each in heard.messages]}"
    )


def test_identify_reads_a_stream(sidelight, views):
    with mjpeg_camera(views.jpeg.grace) as camera:
        result = sidelight("identify --json --seconds 1 --video", camera.url)
    assert (result.status, result.json["person"]) == (0, "grace")
    failed = sidelight("identify --video", camera.url)
    assert (failed.status, SECRET_PART in failed.err) == (2, False)


def test_a_careless_command_gets_the_cause_and_no_password(sidelight):
    url = f"rtsp://{LOGIN}127.0.0.1:{free_port()}/door"
    sidelight("doors add front")
    assert "the door stays shut" in sidelight("cameras add porch --door front", url).err
    for line, cause in (
        (f"add Porch '{url}'", "already"),
        (f"add '{url}' gate", "name first"),
        (f"add gate '{url}' --door back", "no door"),
        (f"add gate '{url.removeprefix('rtsp://')}'", "must start with"),
        (f"add front gate '{url}'", "extra argument"),
        (f"remove '{url}'", "no camera"),
    ):
        result = sidelight(f"cameras {line}")
        assert (result.status, cause in result.err, SECRET_PART in result.err) == (2, True, False), result
    assert sidelight("cameras change porch --door none --json").json["door"] is None
    assert sidelight("cameras remove porch").status == 0
    assert sidelight("cameras list --json").json == []


@on_both
def test_a_lease_has_one_holder_until_it_runs_out(gallery):
    def hold(replica, jobs, seconds=600):
        with gallery.database.writing() as connection:
            return leases.hold(connection, replica, jobs, seconds)

    assert hold("first", {"a", "b"}) == {"a", "b"}
    assert hold("second", {"a", "b", "c"}) == {"c"}
    assert hold("first", {"a"}) == {"a"}
    assert hold("second", {"a", "b"}) == {"b"}
    hold("first", {"a"}, seconds=-1)
    assert hold("second", {"a", "b"}) == {"a", "b"}
    assert hold("first", {"a"}) == set()


@on_both
def test_one_replica_watches_and_another_takes_over(access, location, station, views):
    cameras = Cameras(access.gallery)
    with mjpeg_camera(views.jpeg.empty) as camera, Gallery(location) as other:
        porch = cameras.add("porch", camera.url)
        assert porch.state == "unwatched"
        with station(access.gallery) as first:
            wait_for(lambda: first.picture(porch.id))
            with station(other) as second:
                camera.jpeg = views.jpeg.grace
                wait_for(access.log.page)
                assert (len(camera.viewers), second.picture(porch.id)) == (1, None)
                camera.jpeg = views.jpeg.stranger
                first.stop()
                wait_for(lambda: second.picture(porch.id) and cameras.get("porch").state == "watching")
                wait_for(lambda: access.log.page()[0].person is None)
    assert [row.person for row in access.log.page()].count("grace") == 1


def test_a_replica_that_cannot_renew_its_lease_lets_go_of_the_camera(access, station, views, monkeypatch):
    with mjpeg_camera(views.jpeg.empty) as camera:
        Cameras(access.gallery).add("porch", camera.url)
        with station(access.gallery) as replica:
            wait_for(lambda: camera.viewers)
            with monkeypatch.context() as outage:
                outage.setattr(leases, "hold", None)
                for job, _ in replica._running.values():
                    wait_for(lambda job=job: setattr(job, "held_until", 0) or not camera.viewers)
            wait_for(lambda: camera.viewers)


@pytest.fixture
def site(unhurried, tmp_path, grace):
    with running(tmp_path / "gallery.db") as site:
        site.gallery.enroll("grace", grace)
        site.admin = site.http(site.key("admin"))
        yield site


def test_cameras_over_http_beside_one_that_hangs(site, views):
    admin = site.admin
    with mjpeg_camera(views.jpeg.empty) as camera, socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = {"name": "hanging", "url": f"rtsp://{LOGIN}127.0.0.1:{silent.getsockname()[1]}/"}
        assert (
            admin.get(
                f"/v1/cameras/{admin.post('/v1/cameras', json=hanging).json()['id']}/picture"
            ).status_code
            == 404
        )
        added = admin.post("/v1/cameras", json={"name": "porch", "url": camera.url, "keep_faces": True})
        porch = f"/v1/cameras/{added.json()['id']}"
        wait_for(lambda: admin.get(f"{porch}/picture").is_success)
        assert Image.open(BytesIO(admin.get(f"{porch}/picture").content)).size == (400, 300)
        with admin.stream("GET", "/v1/events") as stream:
            camera.jpeg = views.jpeg.grace
            line = next(line for line in stream.iter_lines() if line.startswith("data: "))
        assert json.loads(line.removeprefix("data: "))["person"] == "grace"
        (face,) = wait_for(lambda: admin.get(f"{porch}/faces").json()["faces"])
        assert admin.get(f"{porch}/faces/{face['id']}").headers["content-type"] == "image/png"
        assert admin.post(f"{porch}/faces/{face['id']}/enroll", json={"person": "grace"}).status_code == 201
        assert len(site.gallery.photos("grace")) == 2
        refused = admin.patch(porch, json={"url": camera.url.replace("http", "ftp")})
        shown = [added, refused, *map(admin.get, ("/v1/cameras", "/v1/changes", "/v1/attempts"))]
        assert [each.status_code for each in shown] == [201, 422, 200, 200, 200]
        assert not any(SECRET_PART in each.text for each in shown)
        assert admin.delete(porch).status_code == 204
        wait_for(lambda: not camera.viewers)


def test_the_stream_resumes_and_ends_with_its_key(site, visit):
    first, second = (visit(site.gallery, who) for who in ("grace", "stranger"))
    with site.admin.stream("GET", "/v1/events", headers={"last-event-id": str(first.id)}) as stream:
        lines = stream.iter_lines()
        assert next(lines) == f"id: {second.id}"
        site.access.keys.revoke("admin")
        visit(site.gallery)
        assert "grace" not in "".join(lines)


def test_an_old_sign_in_can_set_no_address(site, monkeypatch):
    place = f"127.0.0.1:{free_port()}"
    porch = site.admin.post("/v1/cameras", json={"name": "porch", "url": f"http://{place}"}).json()["id"]
    browser = site.signed_in(site.access.sessions.create_link())
    monkeypatch.setattr("sidelight.service.gate.FRESH_SECONDS", -1)
    for method, path, body in (
        ("POST", "cameras", {"name": "gate", "url": f"http://{place}"}),
        ("PATCH", f"cameras/{porch}", {"url": f"http://{place}"}),
        ("POST", "webhooks", {"url": f"http://{place}"}),
        ("PUT", "mqtt", {"url": f"mqtt://{place}"}),
    ):
        assert browser.request(method, f"/v1/{path}", json=body).json()["code"] == "fresh_sign_in_needed"
    assert browser.patch(f"/v1/cameras/{porch}", json={"name": "gate"}).json()["name"] == "gate"
