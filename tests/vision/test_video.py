import shutil

import numpy as np
import pytest

from sidelight.errors import ImageError
from sidelight.vision.video import frames, is_video, timed_frames
from tests.cameras.servers import encode, ffmpeg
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


def test_a_url_is_no_file(still, tmp_path):
    with pytest.raises(ImageError, match="no such file"):
        next(frames(write_video(tmp_path / "clip.mp4", [still]).as_uri()))


def test_a_cut_off_video_is_named(still, tmp_path):
    path = write_video(tmp_path / "half.mp4", [still] * 3)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ImageError, match=r"half\.mp4.*cut off"):
        next(frames(path))


CONTAINERS = {
    "clip.mp4": ("libx264", "-movflags", "+faststart"),
    "fragments.mp4": ("libx264", "-movflags", "frag_keyframe+empty_moov"),
    "clip.mkv": ("libx264",),
    "live.mkv": ("libx264", "-live", 1),
    "clip.avi": ("mpeg4",),
    "clip.mpg": ("mpeg2video",),
    "clip.ts": ("libx264",),
    "camcorder.m2ts": ("libx264",),
}


@pytest.fixture(scope="module")
def clips(still, tmp_path_factory):
    """Six seconds of a drifting picture, at 25 frames a second, in each container."""
    folder = tmp_path_factory.mktemp("clips")
    drifting = [np.roll(still[:96, :96], step, axis=1) for step in range(150)]
    for name, (codec, *options) in CONTAINERS.items():
        encode(folder / name, drifting, *options, rate=25, codec=codec)
    return folder


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_whole_video_is_read_without_a_word(clips, name, caplog):
    assert len(list(frames(clips / name))) == 150
    assert not caplog.text


def test_a_trimmed_or_uneven_video_is_not_called_damaged(clips, tmp_path, caplog):
    ffmpeg("-i", clips / "clip.mp4", "-g", 150, tmp_path / "whole.mp4")
    ffmpeg("-ss", 2.5, "-i", tmp_path / "whole.mp4", "-c", "copy", tmp_path / "trimmed.mp4")
    for uneven in ("uneven.mp4", "uneven.mkv"):
        dropping = ("-vf", "select='mod(n,3)*lt(mod(n,50),40)'", "-vsync", "vfr")
        ffmpeg("-i", clips / "clip.mp4", *dropping, tmp_path / uneven)
    assert all(len(list(frames(path))) > 70 for path in tmp_path.iterdir())
    assert not caplog.text


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_video_that_is_cut_short_says_so(clips, name, tmp_path, caplog):
    content = (clips / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2 + 501])
    assert 25 < len(list(frames(tmp_path / name))) < 100
    assert f"{name} is cut short" in caplog.text


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.ts"])
def test_reading_goes_on_past_damage_and_says_where_it_was(clips, name, tmp_path, caplog):
    content = bytearray((clips / name).read_bytes())
    start, length = len(content) // 2, len(content) // 10
    content[start : start + length] = bytes(length)
    (tmp_path / name).write_bytes(content)
    read = list(timed_frames(tmp_path / name))
    assert 100 < len(read) < 150
    assert read[-1].seconds > 5
    assert name in caplog.text
    assert "skipped" in caplog.text


@pytest.mark.parametrize("name", ["narrow.mp4", "narrow.mkv", "narrow.ts"])
def test_a_stated_pixel_aspect_ratio_is_honoured(still, tmp_path, name):
    path = encode(tmp_path / name, [still] * 3, "-vf", "scale=iw/2:ih,setsar=2")
    assert looks_like(next(frames(path)), still)


def test_wide_pixels_are_widened_before_a_video_is_turned(still, tmp_path):
    path = encode(tmp_path / "phone.mp4", [np.rot90(still)] * 3, "-vf", "scale=iw/2:ih,setsar=2")
    mark_as_turned_clockwise(path)
    assert looks_like(next(frames(path)), still)
