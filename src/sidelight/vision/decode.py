"""Opens any kind of image input as upright RGB pixels, decoding no more than the caller needs."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image

from sidelight.errors import ImageError, ImageTooLargeError
from sidelight.types import ImageInput, Pixels
from sidelight.vision.colour import rgb_of_array, rgb_of_image
from sidelight.vision.formats import JPEG, PICTURE_FORMATS, SIGNATURE_BYTES, picture_format, starts_a_video
from sidelight.vision.jpeg import REDUCTIONS, decode_jpeg
from sidelight.vision.turns import wait_to_decode

MAX_PIXELS = 110_000_000  # phones take 108 megapixels
CROP_MEDIA_TYPE = "image/png"
CROP_SUFFIX = ".png"

# Below this a reduced decode saves next to nothing, and a whole one equals an array of the picture exactly.
_ALWAYS_WHOLE_PIXELS = 2_200_000
_QUICK_PNG = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP),
)
# EXIF orientations 5 to 8 need a transpose; then this is the code for cv2.flip.
_FIRST_TRANSPOSED = 5
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


class Picture:
    """An opened picture. `width` and `height` are as displayed, and `label` names it in messages."""

    def __init__(
        self,
        label: str,
        stored_size: tuple[int, int],
        decode: Callable[[int], Pixels],
        *,
        orientation: int = 1,
        reducible: bool = False,
    ) -> None:
        self.label = label
        self.width, self.height = stored_size[::-1] if orientation >= _FIRST_TRANSPOSED else stored_size
        self._decode = decode
        self._orientation = orientation
        self._reducible = reducible and self.width * self.height > _ALWAYS_WHOLE_PIXELS
        self._decoded: dict[int, Pixels] = {}

    def pixels(self, at_least: float = 1.0) -> Pixels:
        """The whole picture, upright, at a scale of `at_least` or more. Don't write to it: it is shared.

        Even at an eighth of its size a JPEG takes two thirds of the time, so ask once and generously.
        """
        enough = [1, *(step for step in REDUCTIONS if self._reducible and step * at_least <= 1)]
        reduction = max([step for step in enough if step in self._decoded] or enough)
        if reduction not in self._decoded:
            wait_to_decode(self.width * self.height // reduction**2)
            with _reading(self.label):
                self._decoded[reduction] = _upright(self._decode(reduction), self._orientation)
            if reduction == 1:
                del self._decode  # nothing more will be asked of it, and it may hold Pillow's copy
        return self._decoded[reduction]


def open_picture(image: "ImageInput | Picture", label: str | None = None) -> Picture:
    """Read an input's header. `label` replaces the name by which errors call it."""
    if isinstance(image, Picture):
        return image
    label = label or label_of(image)
    with _reading(label):
        if isinstance(image, np.ndarray):
            return _from_array(image, label)
        if isinstance(image, Image.Image):
            return _from_pillow(image, label)
        if isinstance(image, bytes | bytearray | memoryview):
            return _from_stream(io.BytesIO(image), label)
        if isinstance(image, str | os.PathLike):
            with Path(image).open("rb") as file:
                return _from_stream(file, label)
        if isinstance(image, io.TextIOBase):
            raise ValueError("it is open as text; open it with mode 'rb'")
        if hasattr(image, "read"):
            return _from_stream(image, label)
        raise ValueError("give a path, bytes, a binary stream, a PIL image or a uint8 array")


def label_of(image: "ImageInput | Picture") -> str:
    """What messages call an input: its path if it has one."""
    if isinstance(image, Picture):
        return image.label
    if isinstance(image, str | os.PathLike):
        return os.fspath(image)
    if isinstance(image, np.ndarray):
        return f"the {image.dtype} array of shape {image.shape}"
    if isinstance(image, bytes | bytearray | memoryview):
        return f"the {len(image):,} bytes given"
    name = getattr(image, "filename", None) or getattr(image, "name", None)
    return name if isinstance(name, str) else f"the {type(image).__name__} given"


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


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except Image.DecompressionBombError as error:
        raise ImageTooLargeError(f"cannot read {label}: it is past the limit on pixels") from error
    except Exception as error:  # on damaged input, decoders raise nearly every built-in type
        cause = getattr(error, "strerror", None) or str(error).strip() or "it is damaged"
        raise ImageError(f"cannot read {label}: {cause}") from error


def _from_array(array: Pixels, label: str) -> Picture:
    if array.dtype != np.uint8:
        raise ValueError("pixels must be uint8, from 0 to 255")
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError("the shape must be (height, width) for grey or (height, width, 3) for RGB")
    height, width = array.shape[:2]
    check_size(width, height, label)
    return Picture(label, (width, height), lambda _: rgb_of_array(array))


def _from_pillow(image: Image.Image, label: str) -> Picture:
    check_size(*image.size, label)
    if image.mode == "F":
        raise ValueError("its pixels are floats, whose range is unknown; convert them to 8 or 16 bits")
    if image.format == "PNG":  # its EXIF block may follow the pixels
        wait_to_decode(image.width * image.height)
        image.load()
    # Pillow turns a TIFF upright by itself.
    orientation = 1 if image.format == "TIFF" else _orientation(image)
    return Picture(label, image.size, lambda _: rgb_of_image(image), orientation=orientation)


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
    check_size(*header.size, label)
    stream.seek(0)
    encoded = stream.read()  # the caller may close the stream before asking for pixels
    if known is JPEG and header.mode != "CMYK":
        decode = partial(decode_jpeg, encoded)
        return Picture(label, header.size, decode, orientation=_orientation(header), reducible=True)
    return _from_pillow(known.open(io.BytesIO(encoded)), label)


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # noqa: BLE001 - viewers show a photo with broken EXIF as it is stored
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """The pixels are a fresh decode unless the orientation is 1, so they can be flipped in place."""
    if orientation >= _FIRST_TRANSPOSED:
        pixels = np.asarray(cv2.transpose(pixels))
    if orientation in _FLIPS:
        cv2.flip(pixels, _FLIPS[orientation], pixels)
    return pixels
