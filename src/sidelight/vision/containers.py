"""Reads how long a video file says it is, since FFmpeg takes a file that is cut short for a whole one."""

import math
import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_MATROSKA = b"\x1a\x45\xdf\xa3"
_PROGRAM_STREAM = b"\0\0\x01\xba"
_BOX_TYPE = re.compile(rb"[a-z ]{4}")
_PACKET_START = re.compile(rb"\0\0\x01[\xbd\xbe\xc0-\xef]")
_LONGEST_PACKET = 6 + 0xFFFF
_ROUNDING_SECONDS = 0.1
_SOUND_MAY_OUTLAST_SECONDS = 1.0


class Promise(NamedTuple):
    is_cut_short: bool
    seconds: float
    """How much video there should be at the least."""


def promise_of(path: Path, counted_seconds: float) -> Promise:
    """For a file that `is_video` accepts. `counted_seconds` is FFmpeg's count of frames over their rate."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[:4] == b"RIFF":
            seconds = counted_seconds - _ROUNDING_SECONDS
        else:
            seconds = min(counted_seconds, _mp4_seconds(content)) - _SOUND_MAY_OUTLAST_SECONDS
        return Promise(_stated_end(content) > len(content), seconds)


def _stated_end(content: mmap.mmap) -> int:
    if content[:4] == _MATROSKA:
        return _matroska_end(content)
    if content[:4] == _PROGRAM_STREAM:
        return _program_stream_end(content)
    if content[:4] == b"RIFF":
        return 8 + int.from_bytes(content[4:8], "little")
    if _BOX_TYPE.match(content, 4):
        return max((end for _, end in _mp4_boxes(content)), default=0)
    transport_packet = 188 if content[0] == content[188] == 0x47 else 192
    return len(content) + -len(content) % transport_packet


def _mp4_boxes(content: mmap.mmap) -> Iterator[tuple[int, int]]:
    """Where each box starts and ends."""
    start = 0
    while start < len(content) and _BOX_TYPE.match(content, start + 4):
        size = int.from_bytes(content[start : start + 4])
        if size == 1:
            size = int.from_bytes(content[start + 8 : start + 16])
        end = start + size if size else len(content)
        yield start, end
        start = end


def _mp4_seconds(content: mmap.mmap) -> float:
    """The length that plays. A trimmed file still counts the frames that its edit hides."""
    for start, end in _mp4_boxes(content):
        if content[start + 4 : start + 8] == b"moov" and (header := content.find(b"mvhd", start, end)) > 0:
            width = 8 if content[header + 4 : header + 5] == b"\x01" else 4
            place = header + 8 + 2 * width
            ticks_a_second = int.from_bytes(content[place : place + 4])
            return int.from_bytes(content[place + 4 : place + 4 + width]) / max(ticks_a_second, 1)
    return math.inf


def _matroska_end(content: mmap.mmap) -> int:
    """An element is an id, a size and a body. A live recorder leaves sizes open, and those are entered."""
    end = 0
    while end < len(content) and content[end]:
        end += 9 - content[end].bit_length()
        if end >= len(content):
            return end + 1
        length = 9 - content[end].bit_length()
        unknown = (1 << 7 * length) - 1
        size = int.from_bytes(content[end : end + length]) & unknown
        end += length + (0 if size == unknown else size)
    return end


def _program_stream_end(content: mmap.mmap) -> int:
    end = max(len(content) - _LONGEST_PACKET, 0)
    while packet := _PACKET_START.search(content, end):
        end = packet.end() + 2 + int.from_bytes(content[packet.end() : packet.end() + 2])
    return end
