"""Opens any kind of image input as upright RGB pixels, decoding no more than the caller needs."""

import io
import os
import struct
from functools import partial
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image

from sidelight.errors import ImageError, ImageTooLargeError
from sidelight.types import ImageInput, Pixels
from sidelight.vision.budget import release_freed_memory
from sidelight.vision.colour import rgb_of_array, rgb_of_image
from sidelight.vision.formats import (
    JPEG,
    PICTURE_FORMATS,
    SIGNATURE_BYTES,
    PictureFormat,
    picture_format,
    starts_a_video,
)
from sidelight.vision.jpeg import REDUCTIONS, decode_jpeg
from sidelight.vision.labels import is_url, label_of
from sidelight.vision.picture import Picture, reading

__all__ = ["Picture", "label_of", "open_picture"]

MAX_PIXELS = 110_000_000  # phones take 108 megapixels
CROP_MEDIA_TYPE = "image/png"
CROP_SUFFIX = ".png"

# Below this a reduced decode saves next to nothing, and a whole one equals an array of the picture exactly.
_ALWAYS_WHOLE_PIXELS = 2_200_000
# Above this the search never looks at full size, and the pixels would take hundreds of megabytes.
_ALWAYS_HALVED_PIXELS = 66_000_000
_WORTH_RELEASING_PIXELS = 8_000_000
_PNG_SIGNATURE_BYTES = 8
_QUICK_PNG = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP),
)


def open_picture(image: "ImageInput | Picture", label: str | None = None) -> Picture:
    """Read an input's header. `label` replaces the name by which errors call it."""
    if isinstance(image, Picture):
        return image
    label = label or label_of(image)
    with reading(label):
        if isinstance(image, np.ndarray):
            return _from_array(image, label)
        if isinstance(image, Image.Image):
            return _from_pillow(image, label)
        if isinstance(image, bytes | bytearray | memoryview):
            return _from_stream(io.BytesIO(image), label)
        if isinstance(image, str | os.PathLike):
            if is_url(os.fsdecode(image)):
                raise ValueError("sidelight opens no URLs; give a file's path or the picture's bytes")
            with Path(image).open("rb") as file:
                return _from_stream(file, label)
        if isinstance(image, io.TextIOBase):
            raise ValueError("it is open as text; open it with mode 'rb'")
        if hasattr(image, "read"):
            return _from_stream(image, label)
        raise ValueError("give a path, bytes, a binary stream, a PIL image or a uint8 array")


def check_size(width: int, height: int, label: str) -> None:
    if width * height > MAX_PIXELS:
        raise ImageTooLargeError(
            f"cannot read {label}: {width}x{height} pixels is past the limit of "
            f"{MAX_PIXELS // 1_000_000} megapixels"
        )
    if width < 1 or height < 1:
        raise ImageError(f"cannot read {label}: it has no pixels")


def encode_crop(crop: Pixels) -> bytes:
    """Lossless, so templates rebuilt from a stored crop equal those made at enrollment."""
    return cv2.imencode(CROP_SUFFIX, cv2.cvtColor(crop, cv2.COLOR_RGB2BGR), _QUICK_PNG)[1].tobytes()


def decode_crop(encoded: bytes) -> Pixels:
    return open_picture(encoded, "a stored face crop").pixels()


def _from_array(array: Pixels, label: str) -> Picture:
    if array.dtype != np.uint8:
        raise ValueError("pixels must be uint8, from 0 to 255")
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError("the shape must be (height, width) for grey or (height, width, 3) for RGB")
    height, width = array.shape[:2]
    check_size(width, height, label)
    one_channel = array.shape[2:] in ((), (1,))
    return Picture(label, (width, height), lambda _: rgb_of_array(array), one_channel=one_channel, held=True)


def _from_pillow(image: Image.Image, label: str) -> Picture:
    _check_header(image, label)
    decode = partial(rgb_of_image, image)
    return Picture(label, image.size, decode, _orientation(image), one_channel=_has_one_channel(image))


def _from_stream(stream: IO[bytes], label: str) -> Picture:
    if not (hasattr(stream, "seekable") and stream.seekable()):
        stream = io.BytesIO(stream.read())
    stream.seek(0)
    start = stream.read(SIGNATURE_BYTES)
    if not start:
        raise ValueError("it is empty")
    if starts_a_video(start):
        raise ValueError("it is a video, not a picture")
    known = picture_format(start)
    if known is None:
        raise ValueError(f"it is not a picture ({', '.join(each.name for each in PICTURE_FORMATS)})")
    stream.seek(0)
    try:
        header = known.open(stream)
    except (SyntaxError, OSError) as error:
        raise ValueError(f"the {known.name} header is cut off or damaged") from error
    _check_header(header, label)
    stream.seek(0)
    encoded = stream.read()  # the caller may close the stream before asking for pixels
    pixels = header.width * header.height
    reductions = [2 if pixels > _ALWAYS_HALVED_PIXELS else 1]
    if known is JPEG and header.mode != "CMYK":
        decode = partial(decode_jpeg, encoded)
        if pixels > _ALWAYS_WHOLE_PIXELS:
            reductions = [step for step in REDUCTIONS if step >= reductions[0]]
    else:
        decode = partial(_decode_with_pillow, known, encoded)
    orientation = _orientation(header, _png_exif(encoded) if header.format == "PNG" else None)
    return Picture(label, header.size, decode, orientation, reductions, one_channel=_has_one_channel(header))


def _decode_with_pillow(known: PictureFormat, encoded: bytes, reduction: int) -> Pixels:
    image = known.open(io.BytesIO(encoded))
    try:
        return rgb_of_image(image, reduction)
    finally:
        image.close()
        if image.width * image.height > _WORTH_RELEASING_PIXELS:
            release_freed_memory()


def _check_header(image: Image.Image, label: str) -> None:
    check_size(*image.size, label)
    if image.mode == "F":
        raise ValueError("its pixels are floats, whose range is unknown; convert them to 8 or 16 bits")


def _has_one_channel(image: Image.Image) -> bool:
    return image.mode != "P" and Image.getmodebase(image.mode) == "L"


def _png_exif(encoded: bytes) -> bytes:
    """The EXIF chunk may follow the pixels, and Pillow would decode them all to reach it."""
    at = _PNG_SIGNATURE_BYTES
    while at + 8 <= len(encoded):
        length, kind = struct.unpack_from(">I4s", encoded, at)
        if kind == b"eXIf":
            return encoded[at + 8 : at + 8 + length]
        at += length + 12
    return b""


def _orientation(image: Image.Image, png_exif: bytes | None = None) -> int:
    if image.format == "TIFF":  # Pillow turns it upright by itself
        return 1
    if png_exif:
        image.info["exif"] = png_exif
    try:
        # The base class reads only what is already known, and leaves a PNG's pixels alone.
        exif = image.getexif() if png_exif is None else Image.Image.getexif(image)
        orientation = exif.get(ExifTags.Base.Orientation)
    except Exception:  # noqa: BLE001 - viewers show a photo with broken EXIF as it is stored
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1
