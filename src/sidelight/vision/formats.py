"""Tells pictures and videos from other files by their first bytes, since suffixes are often wrong."""

import importlib
import os
import re
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from sidelight.errors import ImageError
from sidelight.vision.labels import label_of

if TYPE_CHECKING:
    from PIL.Image import Image

SIGNATURE_BYTES = 400


class PictureFormat(NamedTuple):
    name: str
    signature: bytes
    suffixes: str
    module: str
    reader: str

    def open(self, stream: IO[bytes]) -> "Image":
        """Read the header. Unlike Image.open, this loads one plug-in and leaves the pixel limit to us."""
        image: Image = getattr(importlib.import_module(self.module), self.reader)(stream)
        return image


JPEG = PictureFormat("JPEG", rb"\xff\xd8\xff", ".jpg .jpeg .jfif", "PIL.JpegImagePlugin", "JpegImageFile")
# No other decoder ever sees a user's bytes.
PICTURE_FORMATS = (
    JPEG,
    PictureFormat("PNG", rb"\x89PNG\r\n\x1a\n", ".png", "PIL.PngImagePlugin", "PngImageFile"),
    PictureFormat("WebP", rb"RIFF....WEBP", ".webp", "PIL.WebPImagePlugin", "WebPImageFile"),
    PictureFormat("AVIF", rb"....ftyp(....){0,8}avi[fs]", ".avif", "PIL.AvifImagePlugin", "AvifImageFile"),
    PictureFormat("HEIC", rb"....ftyp(he[iv].|m[is]f1)", ".heic .heif", "pi_heif", "HeifImageFile"),
    PictureFormat("GIF", rb"GIF8[79]a", ".gif", "PIL.GifImagePlugin", "GifImageFile"),
    PictureFormat("BMP", rb"BM.{13}\0\0\0", ".bmp", "PIL.BmpImagePlugin", "BmpImageFile"),
    PictureFormat("TIFF", rb"II[*+]\0|MM\0[*+]", ".tif .tiff", "PIL.TiffImagePlugin", "TiffImageFile"),
    PictureFormat("PGM", rb"P[1-6]\s+[#\d]", ".pgm .ppm .pnm", "PIL.PpmImagePlugin", "PpmImageFile"),
)
PICTURE_SUFFIXES = {suffix for known in PICTURE_FORMATS for suffix in known.suffixes.split()}

# Playlists are left out: they can point to the network.
_VIDEO_SIGNATURE = (
    rb"....(ftyp|moov|mdat|wide)"  # MP4 and QuickTime
    rb"|RIFF....AVI "
    rb"|\x1a\x45\xdf\xa3"  # Matroska and WebM
    rb"|\0\0\x01\xba"  # MPEG program streams
    rb"|G.{187}G.{187}G|....G.{191}G.{191}G"  # MPEG transport streams, plain and as camcorders write them
)
_CLUTTER = {
    "thumbs.db",
    "desktop.ini",
    "__macosx",
    "@eadir",
    "$recycle.bin",
    "lost+found",
    "system volume information",
}


def picture_format(start: bytes) -> PictureFormat | None:
    return next((known for known in PICTURE_FORMATS if re.match(known.signature, start, re.DOTALL)), None)


def is_video(path: str | os.PathLike[str]) -> bool:
    return starts_a_video(_start_of(Path(path)))


def starts_a_video(start: bytes) -> bool:
    return bool(re.match(_VIDEO_SIGNATURE, start, re.DOTALL)) and not picture_format(start)


def is_picture(path: Path) -> bool:
    """True for a file that is a picture or is named like one, so that a broken photo gets reported."""
    return path.suffix.lower() in PICTURE_SUFFIXES or picture_format(_start_of(path)) is not None


def visible_entries(folder: str | os.PathLike[str]) -> list[Path]:
    """A folder's files and subfolders in order of name, without what operating systems leave there."""
    try:
        entries = sorted(Path(folder).iterdir())
    except OSError as error:
        raise ImageError(f"cannot list {label_of(folder)}: {error.strerror}") from None
    return [entry for entry in entries if entry.name[0] != "." and entry.name.lower() not in _CLUTTER]


def pictures_in(folder: str | os.PathLike[str], *, videos: bool = False) -> list[Path]:
    """The pictures in a folder and its subfolders, in order of path. Links to folders are not followed."""
    found = []
    for entry in visible_entries(folder):
        if not entry.is_dir():
            if is_picture(entry) or (videos and is_video(entry)):
                found.append(entry)
        elif not entry.is_symlink():
            found.extend(pictures_in(entry, videos=videos))
    return found


def _start_of(path: Path) -> bytes:
    try:
        if not path.is_file():  # reading a pipe would use up its bytes
            return b""
        with path.open("rb") as file:
            return file.read(SIGNATURE_BYTES)
    except (OSError, ValueError):
        return b""
