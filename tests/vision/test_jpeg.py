import io

import numpy as np
import pytest
from PIL import Image

from sidelight.vision import jpeg
from tests.pictures import rgb, saved


def decoded_by_pillow(content, reduction):
    image = Image.open(io.BytesIO(content))
    image.draft("RGB", (image.width // reduction, image.height // reduction))
    return np.asarray(image.convert("RGB"))


@pytest.fixture(scope="module")
def photo(grace):
    return rgb(grace).resize((501, 603))


@pytest.mark.parametrize("reduction", [2, 4, 8])
@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2", "4:4:4"])
@pytest.mark.parametrize("restarts", [{"restart_marker_rows": 1}, {"restart_marker_blocks": 3}])
def test_two_halves_give_the_pixels_of_the_whole(photo, restarts, subsampling, reduction):
    content = saved(photo, "JPEG", subsampling=subsampling, **restarts) + saved(photo, "JPEG", **restarts)
    assert jpeg._halves(content)
    np.testing.assert_array_equal(jpeg.decode_jpeg(content, reduction), decoded_by_pillow(content, reduction))


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {}),
        ("RGB", {"restart_marker_rows": 1, "progressive": True}),
        ("RGB", {"restart_marker_rows": 30}),
        ("L", {"restart_marker_rows": 1}),
    ],
)
def test_other_files_are_decoded_whole(photo, mode, options):
    content = saved(photo.convert(mode), "JPEG", **options)
    np.testing.assert_array_equal(jpeg.decode_jpeg(content, 4), decoded_by_pillow(content, 4))


def test_a_lost_marker_does_not_shift_the_lower_half(photo):
    content = saved(photo, "JPEG", restart_marker_rows=1).replace(b"\xff\xd3", b"", 1)
    np.testing.assert_array_equal(jpeg.decode_jpeg(content, 4), decoded_by_pillow(content, 4))


@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_file_cut_off_in_either_half_is_refused(photo, kept):
    content = saved(photo, "JPEG", restart_marker_rows=1)
    with pytest.raises(ValueError, match="cut off"):
        jpeg.decode_jpeg(content[: int(kept * len(content))], 4)


KINDS = [
    {},
    {"progressive": True},
    {"restart_marker_rows": 1},
    {"restart_marker_blocks": 1, "optimize": True},
]


@pytest.mark.parametrize("options", KINDS)
@pytest.mark.parametrize("missing", [1, 2])
@pytest.mark.parametrize("reduction", [1, 2])
def test_a_file_that_lacks_only_its_end_marker_gives_every_pixel(photo, options, missing, reduction, capfd):
    content = saved(photo, "JPEG", **options)
    whole = jpeg.decode_jpeg(content, reduction)
    np.testing.assert_array_equal(jpeg.decode_jpeg(content[:-missing], reduction), whole)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("options", KINDS)
def test_a_file_that_lacks_more_is_refused_even_when_cut_at_a_marker(photo, options):
    content = saved(photo.resize((96, 112)), "JPEG", **options)
    scan = content.index(b"\xff\xda") + 14
    at_markers = [int(at) + after for at in jpeg._markers(content, scan)[:-1] for after in (0, 2)]
    for length in [*at_markers, *range(scan, len(content) - 8, 41)]:
        with pytest.raises((ValueError, OSError)):
            jpeg.decode_jpeg(content[:length], 1)
