import base64
import traceback
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.errors import ImageError
from sidelight.vision.decode import open_picture
from sidelight.vision.labels import label_of, without_secrets

PHOTO = base64.b64encode(b"hunter2" * 9000).decode()


@pytest.mark.parametrize("wrap", [str, Path])
@pytest.mark.parametrize(
    "text",
    [
        f"data:image/jpeg;base64,{PHOTO}",
        PHOTO,
        "rtsp://admin:hunter2@camera/stream",
        "admin:hunter2@camera/stream",
        "https://camera/snap.jpg?user=admin&password=hunter2",
        "rtsp://camera/user=admin_password=hunter2_channel=1",
    ],
    ids=lambda text: text[:20],
)
def test_an_error_and_its_causes_repeat_no_photo_or_password(text, wrap):
    with pytest.raises(ImageError) as raised:
        open_picture(wrap(text))
    printed = "".join(traceback.format_exception(raised.value))
    assert len(str(raised.value)) < 200
    assert "hunter2" not in printed
    assert PHOTO[:20] not in printed


@given(st.text("@:/?#=&% a", max_size=6), st.text("@:/?#=&% a", max_size=6))
def test_no_unescaped_password_shows(before, after):
    assert "hunter2" not in without_secrets(f"rtsp://admin:{before}hunter2{after}@camera:554/stream")


def test_what_is_no_secret_stays(tmp_path):
    assert without_secrets("rtsp://admin:hunter2@camera:554/stream?key=1") == "rtsp://camera:554/stream"
    for path in ("photos/grace@2x.jpg", r"C:\Users\me@home\grace.jpg", str(tmp_path)):
        assert label_of(path) == path
