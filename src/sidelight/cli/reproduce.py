"""`sidelight reproduce`: the two papers' tables and figures, rerun."""

from pathlib import Path
from typing import Annotated

import typer

from sidelight.cli.common import JsonOption
from sidelight.cli.output import print_json, progress_bar, say


def reproduce(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A face set, or a folder of face sets.")],
    engine: Annotated[str | None, typer.Option(metavar="NAME", help="sface or dlib, to find faces.")] = None,
    out: Annotated[
        Path, typer.Option("--out", "--output", "-o", metavar="DIR", help="Where the report goes.")
    ] = Path("sidelight-report"),
    as_json: JsonOption = False,
) -> None:
    """Rerun both papers' tables and figures, beside their published numbers.

    Ring averaging runs on Yale B; angle-aware authentication runs on Pointing'04 and the London set. DATA
    is one of those sets as published, or a folder that holds some of them.
    """
    from sidelight.evaluation.files import check_writable
    from sidelight.papers import reproduce as papers
    from sidelight.papers.reproduce.report import as_data, markdown_lines, write_report

    sets = papers.find_sets(data)
    check_writable(out)
    with progress_bar("Finding faces") as progress:
        studies = papers.reproduce(sets, engine, progress)
    page, figures = write_report(studies, out)
    if as_json:
        print_json(as_data(studies) | {"files": [page, figures]})
        return
    for study in studies:
        for line in markdown_lines(study):
            say(line)
    say(f"The report, with the figures, is {page}; {figures.name} is beside it")
