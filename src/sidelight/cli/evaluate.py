"""`sidelight evaluate`: how the methods do on the user's own faces."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.common import DEFAULT_FPIR, FaceOption, FmrOption, FpirOption, JsonOption
from sidelight.cli.output import counted, note, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from sidelight.evaluation.results import Evaluation
    from sidelight.evaluation.run import Progress

DEFAULT_FMR = 1e-3


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A folder of photos, or a CSV manifest.")],
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="NAME",
            help="adaptive (the default), rings, eigenfaces, angle-mlp or all. Repeat it to compare.",
        ),
    ] = None,
    engines: Annotated[
        list[str] | None,
        typer.Option(
            "--engine", metavar="NAME", help="As `sidelight engines list` shows it. Repeat it to compare."
        ),
    ] = None,
    protocols: Annotated[
        list[str] | None,
        typer.Option(
            "--protocol",
            metavar="NAME",
            help="light, angle-1, angle-7, studio, lfw, lfw-pairs, pairs or custom. Default: all that suit.",
        ),
    ] = None,
    enroll: Annotated[
        int | None, typer.Option(metavar="N", help="Enroll each person's first N photos instead of one.")
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The pairs to compare: two paths a line, or LFW's pairs file."),
    ] = None,
    face: FaceOption = None,
    fmr: FmrOption = DEFAULT_FMR,
    fpir: FpirOption = DEFAULT_FPIR,
    out: Annotated[
        Path, typer.Option("--out", "--output", "-o", metavar="DIR", help="Where the report goes.")
    ] = Path("sidelight-report"),
    pictures: Annotated[bool, typer.Option(help="Whether the report shows faces.")] = True,
    scores: Annotated[bool, typer.Option("--scores", help="Write every score to scores.csv too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the error rates on your own photos, and write a report.

    DATA is a folder with a subfolder for each person; a CSV file with the columns path and person, and
    optionally role, angle, light and group; or Yale B, Pointing'04, the London set or LFW as published.
    """
    from sidelight.evaluation import run
    from sidelight.evaluation.files import check_writable
    from sidelight.evaluation.loaders import load_dataset
    from sidelight.evaluation.report import write_report
    from sidelight.evaluation.report.data import as_data
    from sidelight.evaluation.report.scores import FILE_NAME, writing_scores
    from sidelight.evaluation.results import Options
    from sidelight.methods import DEFAULT_METHOD, METHOD_NAMES

    names = _split(methods) or [DEFAULT_METHOD]
    options = Options(
        methods=METHOD_NAMES if "all" in names else names,
        engine=_split(engines),
        protocols=_split(protocols),
        enroll=enroll,
        face=face,
        fmr=fmr,
        fpir=fpir,
        pictures=pictures,
    )
    dataset = load_dataset(data, pairs)
    check_writable(out)
    for line in dataset.notes:
        note(line)
    with (
        writing_scores(dataset, out) if scores else nullcontext() as on_scores,
        a_bar_for_each_stage() as progress,
    ):
        evaluation = run.evaluate(dataset, options, progress, on_scores)
    files = write_report(evaluation, out) + ([out / FILE_NAME] if scores else [])
    if as_json:
        print_json(as_data(evaluation) | {"files": files})
    else:
        _print_summary(evaluation)
        say(f"The report is {files[0]}, with {', '.join(file.name for file in files[1:])} beside it")


def _split(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",")]


@contextmanager
def a_bar_for_each_stage() -> Iterator["Progress"]:
    bars: dict[str, Callable[[int, int], None]] = {}
    with ExitStack() as showing:

        def update(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                showing.close()
                bars[stage] = showing.enter_context(progress_bar(stage))
            bars[stage](done, total)

        yield update


def _print_summary(evaluation: "Evaluation") -> None:
    from sidelight.evaluation.report.wording import NOTHING, cautions, summary

    dataset, options = evaluation.dataset, evaluation.options
    photos, people = counted(len(dataset.photos), "photo"), counted(len(dataset.people), "person", "people")
    say(f"{photos} of {people}; engine {' and '.join(options.engines)}; setting fmr={options.fmr:g}")
    say()
    header, rows = summary(evaluation)
    print_table(
        [cell.text for cell in header],
        ([cell.detail or "-" if cell.text == NOTHING else cell.text for cell in row] for row in rows),
    )
    say()
    for caution in cautions(evaluation):
        say(caution)
    if evaluation.refusals:
        first = next(iter(evaluation.refusals.values()))
        say(f"{counted(len(evaluation.refusals), 'photo')} refused, starting with: {first.message}")
