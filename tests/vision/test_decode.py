import contextlib
import io
import os
import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFile, ImageOps

from sidelight.errors import ImageError, ImageTooLargeError
from sidelight.vision.decode import decode_crop, encode_crop, open_picture
from tests.pictures import COLOUR_FILES, GREY_FILES, rgb, saved, stored_sideways


@pytest.fixture(scope="module")
def clean(grace):
    return rgb(grace).resize((128, 150))


@pytest.fixture(scope="module")
def files(clean):
    return {kind: make(clean) for kind, make in (COLOUR_FILES | GREY_FILES).items()}


def pixels_of(image):
    return open_picture(image).pixels()


def difference(pixels, image):
    assert pixels.dtype == np.uint8
    assert pixels.flags.c_contiguous
    return np.abs(pixels.astype(int) - np.asarray(image.convert("RGB"))).mean()


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\x10IDAT"


def jpeg_claiming(width, height):
    content = bytearray(saved(Image.new("RGB", (8, 8)), "JPEG"))
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, height, width)
    return bytes(content)


@pytest.mark.parametrize("kind", COLOUR_FILES | GREY_FILES)
def test_every_format_gives_the_clean_picture(files, clean, kind):
    assert difference(pixels_of(files[kind]), clean if kind in COLOUR_FILES else clean.convert("L")) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_upright(clean, kind, orientation):
    content = stored_sideways(clean, orientation, kind)
    inputs = [
        content,
        Image.open(io.BytesIO(content)),
        ImageOps.exif_transpose(Image.open(io.BytesIO(content))),
    ]
    for image in inputs:
        picture = open_picture(image)
        assert (picture.width, picture.height) == clean.size
        assert difference(picture.pixels(), clean) < 5


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\xff\xff\xff\x7f"])
def test_broken_exif_is_ignored(clean, exif):
    assert difference(pixels_of(saved(clean, "JPEG", exif=exif, quality=95)), clean) < 5


def test_every_kind_of_input_gives_the_same_pixels(grace, tmp_path):
    content = grace.read_bytes()
    expected = np.asarray(rgb(grace))
    misnamed = tmp_path / "Grâce 格蕾丝.PNG"
    misnamed.write_bytes(content)
    just_written = io.BytesIO()
    just_written.write(content)
    with (
        grace.open("rb") as file,
        Image.open(grace) as image,
        subprocess.Popen([sys.executable, "-c", COPY, grace], stdout=subprocess.PIPE) as pipe,
    ):
        streams = [file, just_written, pipe.stdout]
        arrays = [expected, np.asfortranarray(expected), np.asarray(image.convert("RGBA"))]
        for given_as in (grace, str(misnamed), content, bytearray(content), image, *streams, *arrays):
            np.testing.assert_array_equal(open_picture(given_as).pixels(at_least=0.25), expected)


COPY = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"


@pytest.mark.parametrize("shape", [(150, 128), (150, 128, 1)])
def test_grey_arrays(clean, shape):
    grey = clean.convert("L")
    assert difference(pixels_of(np.asarray(grey).reshape(shape)), grey) == 0


def test_what_is_transparent_is_not_seen(clean):
    image = clean.convert("RGBA")
    image.putalpha(Image.fromarray(np.repeat(np.uint8([[0] * 64 + [255] * 64]), 150, axis=0)))
    pixels = pixels_of(saved(image, "PNG"))
    assert (pixels[:, :64] == 255).all()
    np.testing.assert_array_equal(pixels[:, 64:], np.asarray(clean)[:, 64:])


def test_a_large_jpeg_is_decoded_reduced_and_once(clean):
    picture = open_picture(stored_sideways(clean.resize((1600, 2000)), 6))
    assert picture.pixels(0.01).shape == (250, 200, 3)
    assert difference(picture.pixels(0.125), clean.resize((200, 250))) < 5
    half = picture.pixels(0.3)
    assert half.shape == (1000, 800, 3)
    assert picture.pixels(0.25) is half
    assert picture.pixels(3).shape == (2000, 1600, 3)


@pytest.mark.parametrize("kind", sorted((COLOUR_FILES | GREY_FILES).keys() - {"jpeg with a second picture"}))
@pytest.mark.parametrize("kept", [0.002, 0.6])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_cut_off_file_is_named(files, tmp_path, kind, kept):
    path = tmp_path / "half.jpg"
    path.write_bytes(files[kind][: int(len(files[kind]) * kept)])
    with pytest.raises(ImageError, match=re.escape(str(path))):
        pixels_of(path)


def test_a_cut_off_jpeg_is_refused_even_if_another_library_made_pillow_lenient(files, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    with pytest.raises(ImageError, match="cut off"):
        pixels_of(files["jpeg"][:-2000])


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (b"", "0 bytes.*empty"),
        (b"<html>Not found</html>", "22 bytes.*not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (np.zeros((9, 9, 3), np.float32), "float32 array.*uint8"),
        (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\).*shape must be"),
        (np.zeros(9, np.uint8), "shape must be"),
        (np.zeros((0, 9, 3), np.uint8), "no pixels"),
        (Image.new("F", (9, 9)), "floats"),
        (io.StringIO("text"), "'rb'"),
        (None, "NoneType.*give a path"),
        ("absent.jpg", "absent.jpg: No such file"),
        (os.curdir, "directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_input_and_the_cause(image, message):
    with pytest.raises(ImageError, match=message):
        pixels_of(image)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("header", [png_header, jpeg_claiming, lambda *size: b"P5 %d %d 255 " % size])
@pytest.mark.parametrize("size", [(11_001, 10_000), (60_000, 60_000)])
def test_the_pixel_limit_is_read_from_the_header(header, size):
    with pytest.raises(ImageTooLargeError, match="110 megapixels"):
        open_picture(header(*size))


@pytest.mark.filterwarnings("error")
def test_a_picture_at_the_limit_opens_without_a_warning():
    assert open_picture(jpeg_claiming(11_000, 10_000)).width == 11_000


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", COLOUR_FILES | GREY_FILES)
def test_a_damaged_file_gives_pixels_or_our_own_error(files, kind):
    for at, byte in np.random.default_rng(0).integers(0, (200, 256), (12, 2)):
        content = bytearray(files[kind])
        content[at] = byte
        with contextlib.suppress(ImageError):
            pixels = pixels_of(content)
            assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "CMYK"])
def test_a_tall_image_comes_whole_and_is_not_written_to(clean, mode):
    image = clean.resize((40, 777)).convert(mode)
    expected = np.asarray(image.convert("RGB"))
    image.getexif()[ExifTags.Base.Orientation] = 3
    for _ in range(2):
        np.testing.assert_array_equal(pixels_of(image), expected[::-1, ::-1])


def test_crops_survive_storage_exactly(clean):
    np.testing.assert_array_equal(decode_crop(encode_crop(np.asarray(clean))), clean)


def test_a_jpeg_loads_no_heif_plug_in_and_leaves_pillow_as_it_was(grace):
    script = (
        "import sys; from PIL import Image; before = Image.MAX_IMAGE_PIXELS;"
        "from sidelight.vision.decode import open_picture; open_picture(sys.argv[1]).pixels();"
        "assert 'pi_heif' not in sys.modules and Image.MAX_IMAGE_PIXELS == before"
    )
    assert subprocess.run([sys.executable, "-c", script, grace]).returncode == 0
