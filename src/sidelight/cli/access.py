"""What the commands for doors, groups, keys and the log share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

from sidelight.cli.common import open_gallery
from sidelight.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from sidelight.access import Access

LivenessChoice = Literal["auto", "required", "challenge", "off"]


@contextmanager
def open_access(location: str, *, create: bool = False) -> Iterator["Access"]:
    from sidelight.access import Access

    with open_gallery(location, create=create) as gallery:
        yield Access(gallery)


def report(as_json: bool, value: Any, line: str) -> None:
    if as_json:
        print_json(value)
    else:
        say(line)


def report_table(
    as_json: bool,
    values: Sequence[Any],
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    if_none: str,
) -> None:
    if values and not as_json:
        print_table(header, rows)
    else:
        report(as_json, values, if_none)


def given(**options: Any) -> dict[str, Any]:
    """The options that were used. The word `none` clears a value."""
    return {name: None if value == "none" else value for name, value in options.items() if value is not None}
