"""Matplotlib figures in the page's style, drawn without pyplot or a display."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from sidelight.evaluation.page import Image

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#98a0aa",
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#e7eaee",
    "legend.frameon": False,
    "svg.hashsalt": "sidelight",
    "xtick.color": "#4a525c",
    "ytick.color": "#4a525c",
}


@contextmanager
def new_figure(width: float = 5.4, height: float = 3.7) -> Iterator[Figure]:
    """Draw, and call `as_image`, inside the `with`. Two figures of the default size fill a row."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Figure((width, height), layout="constrained")


def as_image(figure: Figure, caption: str) -> Image:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Image(svg.getvalue(), "image/svg+xml", caption)
