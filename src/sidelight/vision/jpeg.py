"""Decodes a JPEG at a half, a quarter or an eighth of its size, on two cores where the file allows it."""

import io
import math
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from numpy.typing import NDArray

from sidelight.types import Pixels
from sidelight.vision.formats import JPEG

REDUCTIONS = {
    1: 0,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,  # these are the bare reduction bits; the colour bit is added below
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}

_RGB_AS_STORED = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
_BASELINE_FRAME, _START_OF_SCAN, _RESTART_INTERVAL, _FIRST_RESTART = 0xC0, 0xDA, 0xDD, 0xD0
_PROGRESSIVE_FRAME = 0xC2
_ENOUGH_TO_COMPARE = (1600, 1600)
_RESTART_NUMBERS = 8
_END = b"\xff\xd9"


def decode_jpeg(encoded: bytes, reduction: int) -> Pixels:
    """The pixels as stored. Reduced, nearly all the time goes on Huffman codes, which are read in order."""
    if reduction > 1 and (halves := _halves(encoded)):
        with ThreadPoolExecutor(1) as other_core:
            lower = other_core.submit(_decode, halves[1], reduction)
            return np.concatenate([_decode(halves[0], reduction), lower.result()])
    return _decode(encoded, reduction)


def _decode(encoded: bytes, reduction: int) -> Pixels:
    """OpenCV gives the same pixels as Pillow, without Pillow's copy into an array."""
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), _RGB_AS_STORED | REDUCTIONS[reduction])
    if pixels is not None:
        return np.asarray(pixels)
    if not encoded.endswith(_END) and _lacks_only_its_end(encoded := encoded.removesuffix(b"\xff")):
        return _decode(encoded + _END, reduction)
    raise ValueError("the JPEG is cut off or damaged")


def _lacks_only_its_end(encoded: bytes) -> bool:
    """If the decoder needs nothing more, then whatever is put after these bytes changes no pixel."""
    if not _has_every_scan(encoded):
        return False
    results = []
    for filler in (bytes(16), b"\xaa" * 16):
        restarts = b"".join(bytes([0xFF, _FIRST_RESTART + n]) + filler for n in range(_RESTART_NUMBERS))
        # Pillow, because OpenCV would print the decoder's complaints.
        with JPEG.open(io.BytesIO(encoded + filler + restarts + _END)) as image:
            image.draft(None, _ENOUGH_TO_COMPARE)
            results.append(zlib.crc32(image.tobytes()))
    return results[0] == results[1]


def _has_every_scan(encoded: bytes) -> bool:
    """A progressive JPEG is whole once the last bit of each component's highest frequency has been sent."""
    segments, first_end = _segments(encoded)
    if _PROGRESSIVE_FRAME not in segments:
        return True
    finished = set()
    for marker in _markers(encoded, first_end).tolist():
        scan = encoded[marker + 4 : marker + 10]  # one component, its tables, first and last frequency, bits
        if encoded[marker + 1] == _START_OF_SCAN and len(scan) == 6 and (scan[4], scan[5] & 15) == (63, 0):
            finished.add(scan[1])
    return len(finished) >= encoded[segments[_PROGRESSIVE_FRAME] + 5]


def _halves(encoded: bytes) -> tuple[bytes, bytes] | None:
    """The upper and lower half as two JPEGs, if the camera wrote restart markers (ITU-T T.81, B.2.4.4)."""
    segments, scan = _segments(encoded)
    if not segments.keys() >= {_BASELINE_FRAME, _RESTART_INTERVAL, _START_OF_SCAN}:
        return None
    frame = segments[_BASELINE_FRAME]
    _, height, width, components = struct.unpack_from(">BHHB", encoded, frame)
    (interval,) = struct.unpack_from(">H", encoded, segments[_RESTART_INTERVAL])
    if not interval or components != 3 or encoded[segments[_START_OF_SCAN]] != components:
        return None
    sampling = encoded[frame + 7 : frame + 16 : 3]
    unit_width, unit_height = 8 * max(each >> 4 for each in sampling), 8 * max(each & 15 for each in sampling)
    units_a_row = math.ceil(width / unit_width)

    # The lower half must begin a row of units, and its markers must count from zero.
    step = math.lcm(units_a_row, _RESTART_NUMBERS * interval) // units_a_row
    rows = step * round(height / unit_height / 2 / step)
    upper_height, marker = rows * unit_height, rows * units_a_row // interval - 1
    markers = _markers(encoded, scan)
    if not 0 < upper_height < height or marker >= len(markers):
        return None
    numbers = np.frombuffer(encoded, np.uint8)[markers[: marker + 1] + 1] - _FIRST_RESTART
    if (numbers != np.arange(marker + 1) % _RESTART_NUMBERS).any():
        return None

    def part(part_height: int, codes: memoryview, end: bytes = b"") -> bytes:
        return b"".join([view[: frame + 1], part_height.to_bytes(2), view[frame + 3 : scan], codes, end])

    view, cut = memoryview(encoded), int(markers[marker])
    return part(upper_height, view[scan:cut], _END), part(height - upper_height, view[cut + 2 :])


def _segments(encoded: bytes) -> tuple[dict[int, int], int]:
    """Where each kind of header segment has its content, and where the last one ends."""
    segments: dict[int, int] = {}
    at = 2
    while _START_OF_SCAN not in segments and at + 4 < len(encoded) and encoded[at] == 0xFF:
        kind, length = struct.unpack_from(">BH", encoded, at + 1)
        segments[kind] = at + 4
        at += 2 + length
    return segments, at


def _markers(encoded: bytes, scan: int) -> NDArray[np.intp]:
    """In coded data, a 0xFF that no zero follows begins a marker."""
    content = np.frombuffer(encoded, np.uint8)
    candidates = scan + np.flatnonzero(content[scan:-1] == 0xFF)
    return np.compress(content[candidates + 1] != 0, candidates)
