"""The commands for what all replicas share: `retention` and `time-zone`."""

import sys
from dataclasses import asdict, replace
from typing import Annotated

import typer

from sidelight.cli.access import open_access, report
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption
from sidelight.cli.output import printable
from sidelight.errors import InvalidArgumentError


def retention(
    log_days: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Erase the log's rows at this age; 0 keeps all.")
    ] = None,
    face_days: Annotated[
        float | None,
        typer.Option(metavar="DAYS", help="Erase people this long after their last match; 0 keeps all."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask, even if something is erased now.")] = False,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Show or set how long the log and the faces are kept."""
    asked = {"log_days": log_days, "face_days": face_days}
    with open_access(location) as access:
        periods, erased, first_line = access.retention.get(), None, ""
        if changed := {name: days or None for name, days in asked.items() if days is not None}:
            periods = replace(periods, **changed)
            erased = access.retention.preview(periods)
            if erased and not yes:
                _confirm(str(erased), can_ask=sys.stdin.isatty() and not as_json)
            access.retention.set(periods)
            access.retention.apply()
            first_line = f"{erased} "
    log = f"for {periods.log_days:g} days" if periods.log_days else "with no time limit"
    faces = (
        f"for {periods.face_days:g} days after their last match"
        if periods.face_days
        else "until they are removed"
    )
    line = f"{first_line}The log is kept {log}. People are kept {faces}."
    report(as_json, {**asdict(periods), "erased": erased}, line)


def time_zone(
    zone: Annotated[str | None, typer.Argument(metavar="ZONE", help="Such as Europe/Berlin.")] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Show or set the time zone of the log and of new doors."""
    with open_access(location) as access:
        if zone is not None:
            access.settings.set_time_zone(zone)
        zone = access.settings.time_zone()
    report(as_json, {"time_zone": zone}, zone)


def _confirm(what: str, *, can_ask: bool) -> None:
    if not (can_ask and typer.confirm(f"{printable(what)} Go on?", err=True)):
        raise InvalidArgumentError(f"{what} Nothing was changed; add --yes to go on.")
