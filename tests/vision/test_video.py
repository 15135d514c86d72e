import shutil
import threading
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from sidelight.errors import ImageError
from sidelight.vision import video
from sidelight.vision.video import CameraError, camera_frames, frames, is_video, timed_frames
from tests.pictures import mark_as_turned_clockwise, rgb, write_video


@pytest.fixture(scope="module")
def still(grace):
    return np.asarray(rgb(grace).resize((256, 304)))


def looks_like(frame, still):
    return frame.shape == still.shape and np.abs(frame.astype(int) - still).mean() < 7


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [(".mp4", "mp4v"), (".mov", "mp4v"), (".avi", "MJPG"), (".mkv", "mp4v"), (".mpg", "mpg2")],
)
def test_frames_come_in_order_with_their_times(still, tmp_path, suffix, codec):
    path = write_video(tmp_path / f"clip{suffix}", [still] * 3, rate=25, codec=codec)
    read = list(timed_frames(path))
    assert [frame.seconds for frame in read] == pytest.approx([0, 0.04, 0.08])
    assert all(looks_like(frame.pixels, still) for frame in read)


def test_a_phone_video_is_turned_upright(still, tmp_path):
    path = write_video(tmp_path / "phone.mp4", [np.rot90(still)] * 2)
    mark_as_turned_clockwise(path)
    assert looks_like(next(frames(path)), still)


@pytest.mark.parametrize("name", ["vidéo 视频", "door 10:30.MP4", "concat:clip.mp4", "100%d.mp4", "clip.jpg"])
def test_any_file_name_is_just_a_name(still, tmp_path, monkeypatch, name):
    shutil.move(write_video(tmp_path / "made.mp4", [still] * 2), tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert len(list(frames(name))) == 2


def test_a_playlist_is_no_video(still, tmp_path):
    write_video(tmp_path / "clip.mp4", [still])
    playlist = tmp_path / "list.mp4"
    playlist.write_text("ffconcat version 1.0\nfile clip.mp4\n")
    assert not is_video(playlist)
    with pytest.raises(ImageError, match="not a video"):
        next(frames(playlist))


def test_a_url_is_not_opened(still, tmp_path):
    with pytest.raises(ImageError, match="no such file"):
        next(frames(write_video(tmp_path / "clip.mp4", [still]).as_uri()))


def test_a_cut_off_video_is_named(still, tmp_path):
    path = write_video(tmp_path / "half.mp4", [still] * 3)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ImageError, match=r"half\.mp4.*cut off"):
        next(frames(path))


BLACK = np.ones((48, 64, 3), np.uint8)
DIM = BLACK * 12


@pytest.fixture
def play(monkeypatch):
    """Stands these frames, four a second and then none, in for a camera. Its clock is the only one."""

    def play(pictures):
        clock, pictures = SimpleNamespace(now=0.0), iter(pictures)

        def newest(wait):
            pixels = next(pictures, None)
            clock.now += wait if pixels is None else 0.25
            return pixels

        monkeypatch.setattr(video, "time", SimpleNamespace(monotonic=lambda: clock.now))
        monkeypatch.setattr(video, "_CameraFeed", lambda _: SimpleNamespace(newest=newest, stop=lambda: None))
        return clock

    return play


@pytest.mark.parametrize(
    ("pictures", "reason", "ends_at"),
    [
        ([], "gives no frames", 5),
        ([BLACK] * 99, "only dark frames", 5),
        ([DIM] * 4, "stopped giving frames", 6),
    ],
)
@pytest.mark.parametrize("seconds", [None, 30])
def test_a_useless_camera_ends_on_time_with_the_reason(play, pictures, reason, ends_at, seconds):
    clock = play(pictures)
    with pytest.raises(CameraError, match=f"camera 2 .*{reason}"):
        list(camera_frames(2, seconds=seconds))
    assert clock.now == ends_at


def test_a_short_watch_of_a_dark_camera_still_gives_the_reason(play):
    clock = play([BLACK] * 99)
    with pytest.raises(CameraError, match="dark"):
        list(camera_frames(0, seconds=1))
    assert clock.now == 1


def test_a_camera_may_start_dark(play):
    play([BLACK] * 3 + [DIM] * 99)
    assert [frame.pixels.max() for frame in camera_frames(0, seconds=10)] == [1] * 3 + [12] * 37


@pytest.fixture
def plug_in(monkeypatch):
    """Stands a function in for the camera's driver, and gives the event of its release."""

    def plug(read, opens=True):
        released = threading.Event()
        driver = SimpleNamespace(isOpened=lambda: opens, read=read, release=released.set)
        monkeypatch.setattr(cv2, "VideoCapture", lambda _: driver)
        return released

    return plug


def test_a_camera_gives_rgb_and_is_released_at_the_end(plug_in):
    released = plug_in(lambda: (True, BLACK * np.uint8([10, 20, 30])))
    with closing(camera_frames(0, patience=600)) as feed:
        assert next(feed).pixels[0, 0].tolist() == [30, 20, 10]
    assert released.wait(600)


def test_a_driver_that_hangs_does_not_hang_the_watch(plug_in):
    freed = threading.Event()
    released = plug_in(lambda: (not freed.wait(), None))
    with pytest.raises(CameraError, match="gives no frames"):
        list(camera_frames(0, patience=0.05))
    freed.set()
    assert released.wait(600)


def test_an_absent_camera_is_named(plug_in):
    plug_in(None, opens=False)
    with pytest.raises(CameraError, match="cannot open camera 7"):
        list(camera_frames(7, patience=600))
