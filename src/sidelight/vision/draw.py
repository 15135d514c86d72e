"""Draws labelled boxes on a picture, with names in any script that the machine has a font for."""

import functools
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from sidelight.types import Box, Pixels

ACCEPTED_COLOUR = (0, 125, 80)
REFUSED_COLOUR = (190, 45, 35)

_DEFAULT_FONT = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))

_log = logging.getLogger(__name__)


class Label(NamedTuple):
    box: Box
    text: str
    accepted: bool


def labelled(pixels: Pixels, labels: Iterable[Label]) -> Image.Image:
    image = Image.fromarray(pixels)
    for box, text, accepted in labels:
        colour = ACCEPTED_COLOUR if accepted else REFUSED_COLOUR
        ImageDraw.Draw(image).rectangle(box, outline=colour, width=max(2, round(box.width / 60)))
        tag = _tag(text, max(12, round(box.width / 8)), colour)
        tag.thumbnail(image.size)
        left = min(box.left, image.width - tag.width)
        top = min(box.bottom, image.height - tag.height)
        image.paste(tag, (max(0, round(left)), max(0, round(top))))
    return image


def _tag(text: str, size: int, colour: tuple[int, int, int]) -> Image.Image:
    runs = [(ImageFont.truetype(path, size), run) for path, run in _runs(text)]
    left = margin = size / 3
    width = sum(font.getlength(run) for font, run in runs) + 2 * margin
    tag = Image.new("RGB", (round(width), round(1.5 * size)), colour)
    for font, run in runs:
        ImageDraw.Draw(tag).text((left, 1.1 * size), run, fill="white", font=font, anchor="ls")
        left += font.getlength(run)
    return tag


def _runs(text: str) -> list[tuple[str, str]]:
    """Split text into (font, part). Parts stay as long as they can, so that joined scripts join."""
    runs: list[tuple[str, str]] = []
    for character in text:
        if runs and ord(character) in _characters_of(runs[-1][0]):
            runs[-1] = (runs[-1][0], runs[-1][1] + character)
        elif font := _font_with(character):
            runs.append((font, character))
        else:  # empty boxes would make all such names look alike
            runs.append((_DEFAULT_FONT, f"<{ord(character):04X}>"))
            _warn_of_missing_font()
    return runs


@functools.cache
def _font_with(character: str) -> str | None:
    if ord(character) in _characters_of(_DEFAULT_FONT):
        return _DEFAULT_FONT
    return next((font for font in _system_fonts() if ord(character) in _characters_of(font)), None)


@functools.cache
def _system_fonts() -> list[str]:
    """Shortest name first, which puts a family's regular face before its bold and italic ones."""
    return sorted(findSystemFonts(), key=lambda path: (len(Path(path).name), path))


@functools.lru_cache(maxsize=16)
def _characters_of(font: str) -> frozenset[int]:
    try:
        face = FT2Font(font)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(face.get_charmap() if face.scalable else ())


@functools.cache
def _warn_of_missing_font() -> None:
    _log.warning(
        "No font here has all the letters of a name, so labels show their codes; install Noto fonts."
    )
