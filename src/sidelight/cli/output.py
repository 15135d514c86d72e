"""Results go to standard output; notes, errors and progress to standard error. Text is never markup."""

import dataclasses
import json
import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import typer

Item = TypeVar("Item")

# Control characters, marks that reorder text, and the stand-ins for a file name's undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Spells out the characters that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(line: str = "", *, colour: str | None = None) -> None:
    """Print one line of the result."""
    typer.secho(printable(line), fg=colour, file=sys.stdout)


def note(line: str) -> None:
    """Print one line that is not part of the result."""
    typer.echo(printable(line), file=sys.stderr)


def print_json(value: Any) -> None:
    """Print one JSON document on one line. It may hold dataclasses, NumPy values, paths and times."""
    print(json.dumps(value, default=_plain), flush=True)


@contextmanager
def json_list() -> Iterator[Callable[[Any], None]]:
    """Gives `add(value)`, which prints one JSON list as it grows. With nothing added, nothing is printed."""
    opening = "["

    def add(value: Any) -> None:
        nonlocal opening
        print(opening + json.dumps(value, default=_plain), flush=True)
        opening = ","

    try:
        yield add
    finally:
        if opening != "[":
            print("]", flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, never wrapped or cut, so that a name can be copied whole."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        say("  ".join(cells).rstrip())


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives `update(done, total)`. The bar shows only on a terminal, and goes when the work ends."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Generator[Item]:
    with progress_bar(description) as update:
        update(0, total)
        for done, item in enumerate(items, start=1):
            yield item
            update(done, total)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for conversion in ("tolist", "isoformat"):
        if hasattr(value, conversion):
            return getattr(value, conversion)()
    return str(value)
