"""The commands for one person's rights: `suspend`, `unsuspend`, `last-day`, `rights` and `lockouts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.access import given, open_access, report, report_table
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption

if TYPE_CHECKING:
    from sidelight.access import Rights

Name = Annotated[str, typer.Argument(metavar="NAME", help="An enrolled name.")]


def suspend(name: Name, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Keep a person and their history, and let them in nowhere."""
    with open_access(location) as access:
        _report(as_json, access.rights.suspend(name))


def unsuspend(name: Name, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Give a suspended person their rights back."""
    with open_access(location) as access:
        _report(as_json, access.rights.unsuspend(name))


def last_day(
    name: Name,
    day: Annotated[str, typer.Argument(metavar="DAY", help="Such as 2027-03-31, or none.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Let a person in until a day ends, and no longer."""
    with open_access(location) as access:
        _report(as_json, access.rights.change(name, **given(last_day=day)))


def rights(name: Name, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Show a person's groups, last day and suspension."""
    with open_access(location) as access:
        _report(as_json, access.rights.of(name))


def lockouts(
    lift: Annotated[
        str | None, typer.Option(metavar="NAME", help="Forget this person's failures first.")
    ] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """List or lift the waits that follow failed attempts."""
    with open_access(location) as access:
        if lift is not None:
            access.lockouts.lift(lift)
        runs = access.lockouts.all(counting=True)
    header = "Person", "Key", "Door", "Failures", "Locked until"
    rows = (
        (
            run.person,
            f"{run.key} (key {run.key_id})" if run.key else "",
            run.door or "",
            run.failures,
            f"{run.locked_until.astimezone():%H:%M:%S}" if run.locked and run.locked_until else "",
        )
        for run in runs
    )
    report_table(as_json, runs, header, rows, "Nobody has failures counted against them.")


def _report(as_json: bool, of: "Rights") -> None:
    groups, suspended = ", ".join(of.groups) or "none", "yes" if of.suspended else "no"
    report(
        as_json,
        of,
        f"{of.person}. Groups: {groups}. Last day: {of.last_day or 'none'}. Suspended: {suspended}.",
    )
