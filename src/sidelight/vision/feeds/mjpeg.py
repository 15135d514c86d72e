"""MJPEG over HTTP. FFmpeg never sees these bytes, so no answer can lead it to a playlist or a file."""

import re
import time
from collections.abc import Iterator

import httpx

from sidelight.calls import Caller
from sidelight.errors import ImageError
from sidelight.types import Pixels
from sidelight.urls import SecretUrl, why_unreachable
from sidelight.vision.decode import open_picture
from sidelight.vision.feeds.connection import REDIRECTS, STALL_SECONDS, STOPPED, WRONG_PASSWORD, CameraError

_START, _END, _SCAN = b"\xff\xd8\xff", b"\xff\xd9", 0xDA
_LARGEST_FRAME_BYTES = 20_000_000
_SLOWEST_FRAME_SECONDS = 30
_NOT_MJPEG = "it does not send MJPEG; give the address of its MJPEG or RTSP stream"


class MjpegConnection:
    def __init__(self, url: SecretUrl) -> None:
        self._caller = Caller(url, STALL_SECONDS)
        try:
            self._jpegs = jpegs_in(self._body())
        except BaseException:
            self.close()
            raise
        self._jpeg = b""

    def grab(self) -> None:
        try:
            self._jpeg = next(self._jpegs)
        except (httpx.HTTPError, StopIteration):
            raise CameraError(STOPPED) from None

    def pixels(self) -> "Pixels | None":
        try:
            return open_picture(self._jpeg).pixels()
        except ImageError:
            return None

    def close(self) -> None:
        self._caller.close()

    def _body(self) -> Iterator[bytes]:
        try:
            answer = self._caller.send("GET", {"accept": "*/*"})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CameraError(why_unreachable(error)) from None
        if answer.status_code in (401, 403):
            raise CameraError(WRONG_PASSWORD)
        if not answer.is_success:
            raise CameraError(REDIRECTS if answer.is_redirect else f"it answered HTTP {answer.status_code}")
        kind = answer.headers.get("content-type", "").lower()
        if "content-length" in answer.headers and not kind.startswith("multipart/"):
            raise CameraError(_NOT_MJPEG)  # a page, a playlist, a file or a single picture
        return answer.iter_raw()


def jpegs_in(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The JPEGs of a stream, found by their own markers: cameras often misstate boundaries and lengths."""
    buffer, searched, last_found, found_any = bytearray(), 0, time.monotonic(), False
    for chunk in chunks:
        buffer += chunk
        if not found_any and len(buffer) > 8 and not re.match(rb"\s*(--|\xff\xd8|content-)", buffer, re.I):
            raise CameraError(_NOT_MJPEG)
        while (start := buffer.find(_START)) >= 0 and (scan := _past_headers(buffer, start)) is not None:
            if buffer[scan] != 0xFF:  # its headers are damaged
                del buffer[: start + 2]
                continue
            end = buffer.find(_END, max(scan, searched))
            if end < 0:
                searched = len(buffer) - 1
                break
            # A frame that broke off has no end of its own, so the one that follows it is taken instead.
            if (restart := buffer.find(_START, scan, end)) >= 0:
                del buffer[:restart]
            else:
                yield bytes(buffer[start : end + 2])
                del buffer[: end + 2]
            searched, last_found, found_any = 0, time.monotonic(), True
        if len(buffer) > _LARGEST_FRAME_BYTES or time.monotonic() - last_found > _SLOWEST_FRAME_SECONDS:
            raise CameraError(STOPPED if found_any else _NOT_MJPEG)


def _past_headers(buffer: bytearray, start: int) -> int | None:
    """Where a JPEG's headers end or break off, once that has arrived. One may hold a whole thumbnail."""
    place = start + 2
    while place + 4 <= len(buffer):
        if buffer[place] != 0xFF or buffer[place + 1] == _SCAN:
            return place
        is_padding = buffer[place + 1] == 0xFF
        place += 1 if is_padding else 2 + int.from_bytes(buffer[place + 2 : place + 4])
    return None
