import shutil
import threading
import time

import cv2
import numpy as np
import pytest

from sidelight.errors import ImageError
from sidelight.vision.video import CameraError, camera_frames, frames, is_video, timed_frames
from tests.pictures import mark_as_turned_clockwise, rgb, write_video


@pytest.fixture(scope="module")
def still(grace):
    return np.asarray(rgb(grace).resize((256, 304)))


def looks_like(frame, still):
    return frame.shape == still.shape and np.abs(frame.astype(int) - still).mean() < 7


@pytest.mark.parametrize(
    ("suffix", "codec"), [(".mp4", "mp4v"), (".mov", "mp4v"), (".avi", "MJPG"), (".mkv", "mp4v")]
)
def test_frames_come_in_order_with_their_times(still, tmp_path, suffix, codec):
    path = write_video(tmp_path / f"clip{suffix}", [still] * 3, rate=10, codec=codec)
    read = list(timed_frames(path))
    assert [frame.seconds for frame in read] == pytest.approx([0, 0.1, 0.2])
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


@pytest.fixture
def plug_in(monkeypatch):
    """Stands a function of the frame's number in for the camera driver."""

    def plug(frame_at, opens=True):
        class Camera:
            count = 0

            def __init__(self, number): ...

            def isOpened(self):
                return opens

            def read(self):
                time.sleep(0.005)
                frame = frame_at(self.count)
                self.count += 1
                return frame is not None, frame

            def release(self):
                released.set()

        released = threading.Event()
        monkeypatch.setattr(cv2, "VideoCapture", Camera)
        return released

    return plug


BLACK = np.ones((48, 64, 3), np.uint8)
DIM = BLACK * 12


@pytest.mark.parametrize(
    ("frame_at", "reason"),
    [
        (lambda count: None, "gives no frames"),
        (lambda count: time.sleep(60), "gives no frames"),
        (lambda count: BLACK, "only dark frames"),
        (lambda count: DIM if count < 3 else None, "stopped giving frames"),
    ],
)
@pytest.mark.parametrize("limits", [{"patience": 0.3}, {"patience": 0.3, "seconds": 30}])
def test_a_useless_camera_ends_with_the_reason(plug_in, frame_at, reason, limits):
    plug_in(frame_at)
    with pytest.raises(CameraError, match=f"camera 2 .*{reason}"):
        list(camera_frames(2, **limits))


def test_a_short_watch_of_a_dark_camera_still_gives_the_reason(plug_in):
    plug_in(lambda count: BLACK)
    with pytest.raises(CameraError, match="dark"):
        list(camera_frames(0, seconds=0.3))


def test_an_absent_camera_is_named(plug_in):
    plug_in(lambda count: None, opens=False)
    with pytest.raises(CameraError, match="cannot open camera 7"):
        list(camera_frames(7))


def test_a_camera_may_start_dark_and_is_released_at_the_end(plug_in):
    released = plug_in(lambda count: BLACK if count < 3 else DIM)
    assert list(camera_frames(0, seconds=0.4))[-1].pixels.max() == 12
    assert released.wait(5)
