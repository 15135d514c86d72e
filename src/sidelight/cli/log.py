"""The commands that read the log: `attempts` and `changes`."""

import sys
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from sidelight.cli.access import open_access, report_table
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption
from sidelight.cli.output import note, print_json, print_table
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.access import Attempt, Day

_PAGE_SIZE = 100
_ERASED = "(erased)"

Before = Annotated[int | None, typer.Option(metavar="ID", help="Start below this row.")]
Limit = Annotated[
    int | None, typer.Option(min=1, metavar="N", help=f"Rows to show.  [default: {_PAGE_SIZE}]")
]


def attempts(
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="2027-03-31, 2027-03-31T08:30, today or yesterday.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Likewise. A day counts to its end.")
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="TEXT", help="A name, or a part of one.")] = None,
    door: Annotated[str | None, typer.Option(metavar="NAME", help="Only at this door.")] = None,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Only at this camera.")] = None,
    key: Annotated[str | None, typer.Option(metavar="ID|LABEL", help="Only through this key.")] = None,
    accepted: Annotated[bool | None, typer.Option("--accepted/--refused", help="Only those.")] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="WORD", help="Such as not_live or out_of_hours.")
    ] = None,
    time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="In place of the door's or the gallery's.")
    ] = None,
    daily: Annotated[
        bool, typer.Option("--daily", help="Each person's first and last time on each day.")
    ] = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print all the rows as CSV, oldest first.")] = False,
    before: Before = None,
    limit: Limit = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Show who tried to come in, newest first, in local time."""
    from sidelight.access import Filter

    if csv and as_json:
        raise InvalidArgumentError("choose --csv or --json")
    if (csv or daily) and (before or limit):
        raise InvalidArgumentError("--csv and --daily print every row; narrow them with --since and --until")
    with open_access(location) as access:
        key_id = None if key is None else access.keys.get(key, revoked_too=True).id
        wanted = Filter(
            since=since,
            until=until,
            person=person,
            door=door,
            camera=camera,
            key_id=key_id,
            accepted=accepted,
            outcome=outcome,
            time_zone=time_zone,
        )
        if csv:
            _print_csv(access.log.days_csv(wanted) if daily else access.log.csv(wanted))
        elif daily:
            _print_days(access.log.days(wanted), as_json)
        else:
            limit = limit or _PAGE_SIZE
            rows = access.log.page(wanted, before=before, limit=limit + 1)
            _print_attempts(rows[:limit], ZoneInfo(access.log.time_zone(wanted)), as_json)
            _note_older([row.id for row in rows], limit)


def changes(
    before: Before = None,
    limit: Limit = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Show who changed what, newest first."""
    limit = limit or _PAGE_SIZE
    with open_access(location) as access:
        found, zone = (
            access.changes.page(before=before, limit=limit + 1),
            ZoneInfo(access.settings.time_zone()),
        )
    if as_json:
        print_json(found[:limit])
    else:
        rows = (
            (
                each.id,
                _time(each.at, zone),
                each.by,
                each.action,
                _ERASED if each.erased else each.subject or "",
                each.detail,
            )
            for each in found[:limit]
        )
        print_table(("Id", f"Time ({zone})", "By", "Action", "Subject", "Detail"), rows)
    _note_older([each.id for each in found], limit)


def _print_attempts(found: list["Attempt"], zone: ZoneInfo, as_json: bool) -> None:
    values = [{**asdict(each), "at": each.at.astimezone(zone), "accepted": each.accepted} for each in found]
    header = "Id", f"Time ({zone})", "Person", "Outcome", "Door", "Through", "Score", "Live", "Unlock"
    rows = (
        (
            *(each.id, _time(each.at, zone), _ERASED if each.erased else each.person or "", each.outcome),
            *(each.door or "", f"{each.key} (key {each.key_id})" if each.key else each.camera or ""),
            "" if each.score is None else f"{each.score:.1f}",
            {True: "yes", False: "no", None: "not checked"}[each.live],
            f"{each.unlock}: {each.unlock_error}" if each.unlock_error else each.unlock or "",
        )
        for each in found
    )
    report_table(as_json, values, header, rows, "The log has no such attempts.")


def _print_days(days: list["Day"], as_json: bool) -> None:
    rows = ((each.day, each.person, f"{each.first:%H:%M}", f"{each.last:%H:%M}") for each in days)
    report_table(as_json, days, ("Day", "Person", "First", "Last"), rows, "Nobody was let in.")


def _print_csv(pieces: Iterable[str]) -> None:
    """As bytes, so that it is UTF-8 with its own line ends on every system."""
    for piece in pieces:
        typer.echo(piece.encode(), file=sys.stdout, nl=False)


def _note_older(ids: list[int], limit: int) -> None:
    if len(ids) > limit:
        note(f"For older rows, add --before {ids[limit - 1]}.")


def _time(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S}"
