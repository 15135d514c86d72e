"""A reproduction as a page, as JSON and as Markdown."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sidelight.evaluation.files import write_files
from sidelight.evaluation.page import Block, Heading, Image, Row, Section, Table, Text, render_page
from sidelight.evaluation.page.figures import as_image, new_figure
from sidelight.papers.reproduce.exhibits import Claim, Curves, Figures, Pictures, Study

_INTRODUCTION = (
    "Public face sets stand in for the papers' own, so the published figures were measured "
    'on different faces. Rows marked "Paper" follow a paper; "Baseline" rows are plain alternatives; '
    '"Beyond" rows are options that the papers do not have.'
)
_KINDS = {"claims": Claim, "tables": Figures, "plots": Curves}


def write_report(studies: Sequence[Study], folder: Path) -> list[Path]:
    sections = [Section(study.title, list(_blocks(study))) for study in studies]
    page = render_page("The two papers, reproduced", [Text(_INTRODUCTION)], sections)
    return write_files(folder, {"papers.html": page, "papers.json": json.dumps(as_data(studies), indent=1)})


def as_data(studies: Sequence[Study]) -> dict[str, Any]:
    """Everything but the pictures."""
    return {
        "studies": [
            {"key": study.key, "title": study.title, "description": study.description}
            | {
                name: [asdict(one) for one in study.exhibits if isinstance(one, kind)]
                for name, kind in _KINDS.items()
            }
            for study in studies
        ]
    }


def markdown_lines(study: Study) -> Iterator[str]:
    """Tables that line up in a terminal and can be pasted into a document."""
    yield from (f"## {study.title}", "", study.description, "")
    for table in study.tables:
        lines = [list(table.header), *table.text_rows()]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        yield from (f"### {table.title}", "")
        yield from (f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
        yield from ("", table.note, "") if table.note else ("",)


def _blocks(study: Study) -> Iterator[Block]:
    yield Text(study.description)
    for table in study.tables:
        rows = [[cell.replace("`", "") for cell in row] for row in table.text_rows()]
        yield Heading(table.title)
        yield Table(table.header, rows, table.note, len(table.header) if table.key == "claims" else 1)
    drawn = [exhibit for exhibit in study.exhibits if isinstance(exhibit, Curves | Pictures)]
    if drawn:
        yield Heading("Figures")
    yield from (_strip(exhibit) for exhibit in drawn if isinstance(exhibit, Pictures))
    if plots := [_plot(exhibit) for exhibit in drawn if isinstance(exhibit, Curves)]:
        yield Row(plots)


def _plot(curves: Curves) -> Image:
    with new_figure() as figure:
        axes = figure.subplots()
        for label, line in curves.lines.items():
            axes.plot(curves.x, line, label=label, marker="." if len(line) < 30 else "")
        axes.set(xlabel=curves.x_label, ylabel=curves.y_label, ylim=(0, None))
        axes.set_title(curves.title)
        if len(curves.lines) > 1:
            figure.legend(loc="outside lower center", ncols=3, fontsize=8)
        return as_image(figure, curves.note or curves.title)


def _strip(pictures: Pictures) -> Image:
    with new_figure(10.8, 1.9) as figure:
        places = figure.subplots(1, len(pictures.pictures), squeeze=False)[0]
        for axes, (caption, picture) in zip(places, pictures.pictures.items(), strict=True):
            axes.imshow(picture, cmap="gray", vmin=0, vmax=255, interpolation="none")
            axes.set_title(caption, fontweight="normal")
            axes.set_axis_off()
        return as_image(figure, pictures.title)
