import shutil

import pytest

from sidelight.errors import ImageError
from sidelight.vision.formats import is_video, pictures_in
from tests.pictures import rgb, saved, write_video


def test_a_folder_lists_its_pictures_whatever_they_are_called(grace, tmp_path):
    wanted = ["A.JPG", "no suffix", "sub/Zoë.png", "wrong.txt"]
    ignored = [".hidden.jpg", "._A.JPG", "Thumbs.db", ".git/x.jpg", "__MACOSX/A.JPG", "@eaDir/A.JPG"]
    ignored += ["lost+found/A.JPG", "System Volume Information/A.JPG"]  # closed to most users
    for name in wanted + ignored:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(grace, tmp_path / name)
    (tmp_path / "notes.txt").write_text("BMW drivers, P1 and P2")
    (tmp_path / "broken.jpg").touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    clip = write_video(tmp_path / "clip.mp4", [rgb(grace)])

    expected = sorted(tmp_path / name for name in [*wanted, "broken.jpg"])
    assert pictures_in(tmp_path) == expected
    assert pictures_in(tmp_path, videos=True) == sorted([*expected, clip])


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ImageError, match="absent"):
        pictures_in(tmp_path / "absent")


@pytest.mark.parametrize("kind", ["HEIC", "AVIF", "WEBP"])
def test_a_photo_in_a_video_container_is_no_video(grace, tmp_path, kind):
    path = tmp_path / "photo.mp4"
    path.write_bytes(saved(rgb(grace).resize((64, 64)), kind))
    assert not is_video(path)
