"""A report as one HTML file with no scripts and nothing to fetch. All text in it is escaped."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """A caution that stands out from the text."""

    text: str


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """Smaller, under the text: an interval, say."""
    bar: float | None = None
    """The length of a bar behind the text, from 0 to 1."""
    alarming: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str | Cell]
    rows: Sequence[Sequence[str | Cell]]
    caption: str = ""
    labels: int = 1
    """How many leading columns hold words rather than figures."""


@dataclass(frozen=True)
class Image:
    content: bytes
    media_type: str
    caption: str = ""

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Card:
    """Small captioned pictures, with a few lines under them."""

    images: Sequence[Image]
    title: str
    detail: str = ""


@dataclass(frozen=True)
class Row:
    """Side by side, as far as the window allows."""

    items: Sequence[Image | Card]


Block: TypeAlias = Text | Heading | Note | Table | Image | Row


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def render_page(title: str, introduction: Sequence[Block], sections: Sequence[Section]) -> str:
    templates = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    template = templates.get_template("page.html")
    return template.render(title=title, introduction=introduction, sections=sections)
