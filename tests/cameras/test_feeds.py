import base64
import os
import socket
import subprocess
import sys
import threading
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sidelight.errors import InvalidArgumentError, SidelightError
from sidelight.vision.feeds import feed as feeds
from sidelight.vision.feeds.address import camera_address
from sidelight.vision.feeds.feed import Feed
from sidelight.vision.feeds.lag import Lag
from sidelight.vision.feeds.mjpeg import jpegs_in
from sidelight.vision.video import CameraError, camera_frames, frames_from
from tests.cameras.servers import (
    LOGIN,
    PASSWORD,
    SECRET_PART,
    USER,
    cable_to,
    certificate,
    encode,
    free_port,
    mjpeg_camera,
    rtsp_server,
    web_server,
)
from tests.pictures import saved
from tests.support import wait_for

ORANGE = (200, 120, 40)


def plain(size=(160, 120), colour=ORANGE):
    return Image.new("RGB", size, colour)


def jpeg(size=(160, 120), colour=ORANGE):
    return saved(plain(size, colour), "JPEG")


def shows(feed, size):
    frame = feed.next_frame(wait=1)
    return frame and frame.pixels.shape[1::-1] == size and np.abs(frame.pixels[9, 9] - ORANGE).max() < 8


def reaches(feed, state):
    wait_for(lambda: (feed.next_frame(wait=0.1), feed.status.state == state)[1])
    return feed.status.problem


def refusal(url):
    with pytest.raises(SidelightError) as caught:
        next(frames_from(url))
    assert SECRET_PART not in str(caught.value)
    return str(caught.value)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with rtsp_server(tmp_path_factory.mktemp("rtsp")) as server:
        yield server


def test_a_stream_is_picked_up_again_in_another_size_and_codec(server, tmp_path):
    with closing(Feed(camera_address(server.url("door")))) as feed:
        assert "no stream at that path" in reaches(feed, "offline")
        for codec, size in (("libx264", (160, 120)), ("libx265", (256, 144))):
            with server.playing("door", encode(tmp_path / "clip.mp4", [plain(size)] * 20, codec=codec)):
                wait_for(lambda size=size: shows(feed, size))
            reaches(feed, "offline")


def test_a_stream_that_stalls_is_picked_up_again(server, tmp_path):
    clip = encode(tmp_path / "clip.mp4", [plain()] * 20)
    with (
        server.playing("stalling", clip),
        cable_to(server.port) as cable,
        closing(Feed(camera_address(server.url("stalling", port=cable.port)))) as feed,
    ):
        wait_for(lambda: shows(feed, (160, 120)))
        cable.stalled = True
        reaches(feed, "offline")
        cable.stalled = False
        wait_for(lambda: shows(feed, (160, 120)))


def test_bad_packets_do_not_end_a_stream(server, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (30, 120, 160, 3), np.uint8)
    clip = encode(tmp_path / "clip.ts", noise, "-bsf:v", "noise=amount=3000:drop=eq(mod(n\\,7)\\,3)")
    with server.playing("noisy", clip), closing(Feed(camera_address(server.url("noisy")))) as feed:
        for _ in range(20):
            wait_for(lambda: feed.next_frame(wait=1))


def test_a_camera_that_hangs_while_being_opened_holds_up_no_other(server, tmp_path, monkeypatch):
    monkeypatch.setattr("sidelight.vision.feeds.rtsp.describe_status", lambda _: 200)
    monkeypatch.setattr("sidelight.vision.feeds.rtsp._OPTIONS", "rtsp_transport;tcp")  # so with no timeout
    monkeypatch.setattr("sidelight.vision.feeds.rtsp._KEYFRAME_SECONDS", 600)
    clip = encode(tmp_path / "clip.mp4", [plain()] * 20)
    with socket.create_server(("127.0.0.1", 0)) as silent, server.playing("other", clip):
        stuck = Feed(camera_address(server.url("door", port=silent.getsockname()[1])))
        with silent.accept()[0], closing(Feed(camera_address(server.url("other")))) as feed:
            wait_for(lambda: shows(feed, (160, 120)))
            stuck.stop()
    stuck.close()


def test_an_rtsp_camera_that_cannot_be_watched_gives_the_cause(server):
    assert "user name or password" in refusal(server.url("door", login=f"{USER}:{SECRET_PART}@"))
    assert "redirects" in refusal(server.url("moved"))
    assert "connection refused" in refusal(server.url("door", port=free_port()))
    with web_server(None) as address:
        assert "does not speak RTSP" in refusal(f"rtsp://{LOGIN}{address}/door")


def test_rtsp_over_tls_needs_a_trusted_certificate_and_prints_no_password(tmp_path):
    tls, clip = certificate(tmp_path), encode(tmp_path / "clip.mp4", [plain()] * 20)
    with rtsp_server(tmp_path, login_method="basic", tls=tls) as server, server.playing("door", clip):
        url = server.url("door", port=server.tls_port).replace("rtsp:", "rtsps:")
        assert "certificate is not trusted" in refusal(url)
        with closing(Feed(camera_address(server.url("door")))) as feed:
            wait_for(lambda: shows(feed, (160, 120)))
        watch = (
            "import sys; from sidelight.vision.video import frames_from as read\n"
            "print(next(read(sys.argv[1])).pixels.shape, flush=True); next(read(sys.argv[1] + 'x'))"
        )
        trusting = {**os.environ, "SSL_CERT_FILE": str(tls[0]), "OPENCV_FFMPEG_LOGLEVEL": "56"}
        run = subprocess.run([sys.executable, "-c", watch, url], env=trusting, capture_output=True, text=True)
    assert run.stdout.startswith("(120, 160, 3)"), run.stderr
    assert "no stream at that path" in run.stderr
    assert SECRET_PART not in run.stdout + run.stderr


def test_frames_that_queue_up_are_noticed_but_a_drifting_clock_is_not():
    def verdicts(arrivals):
        lag = Lag()
        for number, arrived in enumerate(arrivals):
            lag.note(number / 10, arrived)
            yield "reconnect" if lag.is_hopeless else "skip" if lag.is_catching_up else "use"

    assert set(verdicts(number / 9.9 for number in range(10_000))) == {"use"}
    assert list(verdicts(number / 5 for number in range(40)))[-1] == "reconnect"
    after_a_pause = list(verdicts([0, *[2.5] * 25, 2.6, 2.7]))
    assert (after_a_pause[2:13], after_a_pause[-10:]) == (["skip"] * 11, ["use"] * 10)


def test_mjpeg_outlasts_drops_darkness_bad_frames_and_a_stall(monkeypatch):
    monkeypatch.setattr("sidelight.vision.feeds.mjpeg.STALL_SECONDS", 1)
    with mjpeg_camera(jpeg()) as camera, closing(Feed(camera_address(camera.url))) as feed:
        wait_for(lambda: shows(feed, (160, 120)))
        camera.jpeg = jpeg(colour="black")
        assert "dark" in reaches(feed, "dark")
        camera.jpeg = None
        assert "stopped" in reaches(feed, "offline")
        camera.jpeg = jpeg()[:300] + b"\xff\xd9" + jpeg((64, 48))
        wait_for(lambda: shows(feed, (64, 48)))
        camera.drop()
        camera.jpeg = jpeg()
        wait_for(lambda: shows(feed, (160, 120)))


@given(st.lists(st.integers(1, 900), min_size=1, max_size=8))
def test_jpegs_are_found_however_the_bytes_arrive(sizes):
    thumbnail = jpeg((8, 8))
    framed = jpeg()[:2] + b"\xff\xe1" + (len(thumbnail) + 2).to_bytes(2) + thumbnail + jpeg()[2:]
    stream = iter(b"".join(b"--x\r\n\r\n" + part for part in (framed, jpeg()[:-99], jpeg((9, 9)))))
    chunks = (bytes(islice(stream, size)) for size in sizes * 4000)
    assert list(jpegs_in(iter(lambda: next(chunks), b""))) == [framed, jpeg((9, 9))]


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_mjpeg_logs_in_as_the_camera_asks(scheme):
    logins = []

    def answer(request):
        logins.append(request.headers["authorization"])
        if logins[-1]:
            request.reply(200, b"--x\r\n\r\n" + jpeg(), content_type="multipart/x-mixed-replace")
        else:
            request.reply(401, www_authenticate=f'{scheme} realm="door", nonce="1"')

    with web_server(answer) as address, closing(frames_from(f"http://{LOGIN}{address}/")) as frames:
        assert next(frames).pixels.shape == (120, 160, 3)
    in_the_clear = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    assert (in_the_clear in logins) == (scheme == "Basic")


def test_no_answer_leads_elsewhere():
    visits = []
    with web_server(visits.append) as other:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{other}/1.ts\n".encode()
        for cause, answer in (
            ("redirects", lambda request: request.reply(302, location=f"http://{other}/")),
            ("not send MJPEG", lambda request: request.reply(200, playlist)),
            ("not send MJPEG", lambda request: request.reply(200, jpeg(), content_length=len(jpeg()))),
        ):
            with web_server(answer) as address:
                assert cause in refusal(f"http://{LOGIN}{address}/list.m3u8")
    assert not visits


@pytest.mark.parametrize("scheme", ["file", "ftp", "rtmp", "udp", "tcp", "srt", "hls+http"])
def test_no_other_protocol_is_taken(scheme):
    with pytest.raises(InvalidArgumentError, match="must start with rtsp://"):
        camera_address(f"{scheme}://{LOGIN}127.0.0.1/door")


@given(st.text(max_size=6), st.text(max_size=6))
def test_a_password_is_read_as_typed_or_refused_but_never_shown(before, after):
    password = f"{before}{SECRET_PART}{after}".replace("%", "")
    try:
        shown = url = camera_address(f"rtsp://admin:{password}@127.0.0.1/door?key={SECRET_PART}")
        assert (url.password, url.host, camera_address(url.whole)) == (password, "127.0.0.1", url)
    except InvalidArgumentError as error:
        shown = error
    assert SECRET_PART not in f"{shown} {shown!r}"


@pytest.fixture
def driver(monkeypatch):
    """Stands in for a local camera's driver, so that no test opens a real one."""
    driver = SimpleNamespace(opened_on=[], released=threading.Event(), opens=True, level=1)
    driver.grab = lambda: not threading.Event().wait(0.01)

    def capture(number):
        driver.opened_on.append(threading.current_thread())
        return SimpleNamespace(
            isOpened=lambda: driver.opens,
            grab=lambda: driver.grab(),
            retrieve=lambda: (True, np.full((48, 64, 3), (10, 20, 30), np.uint8) * driver.level),
            release=driver.released.set,
        )

    monkeypatch.setattr(cv2, "VideoCapture", capture)
    return driver


def test_a_local_camera_is_opened_on_the_callers_thread_and_released(driver):
    with closing(frames_from("/dev/video2")) as frames:
        assert next(frames).pixels[0, 0].tolist() == [30, 20, 10]
    assert driver.opened_on == [threading.current_thread()]
    assert driver.released.wait(180)


def test_the_time_that_a_camera_takes_to_open_is_not_held_against_it(driver, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 1000.0 * len(driver.opened_on))
    monkeypatch.setattr(feeds, "time", clock)
    with closing(camera_frames(0, seconds=1)) as frames:
        assert next(frames).seconds == 0


def test_darkness_is_waited_out_and_only_a_wholly_dark_watch_is_an_error(driver, caplog):
    driver.level = 0
    with pytest.raises(CameraError, match=r"camera 0.*dark"):
        list(camera_frames(0, seconds=0.1))
    with closing(camera_frames(0)) as frames:
        next(frames)
        driver.level = 1
        wait_for(lambda: next(frames).pixels.any() and "it is back" in caplog.text)


def test_a_driver_that_hangs_does_not_hang_the_watch(driver, monkeypatch):
    freed = threading.Event()
    driver.grab = freed.wait
    monkeypatch.setattr(feeds, "_FIRST_FRAME_SECONDS", 0)
    monkeypatch.setattr(feeds, "_CLOSE_SECONDS", 0)
    with pytest.raises(CameraError, match="gives no frames"):
        list(camera_frames(0))
    freed.set()
    assert driver.released.wait(180)


def test_an_absent_camera_is_named(driver):
    driver.opens = False
    with pytest.raises(CameraError, match="cannot open camera 7"):
        list(camera_frames(7))
