"""`sidelight doors`: who may enter where, and when."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sidelight.cli.access import LivenessChoice, given, open_access, report, report_table
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption
from sidelight.cli.output import note
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.access import Access, Door

app = typer.Typer(help="Say which groups may enter where, and when.", rich_markup_mode=None)

DoorName = Annotated[str, typer.Argument(metavar="NAME", help="The door's name.")]
Allow = Annotated[
    list[str] | None, typer.Option(metavar="GROUP", help="Let this group in. It can be repeated.")
]
Hours = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="When those groups may enter, as in 'mon-fri 08:00-18:00', or always."),
]
TimeZone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="Of the hours, such as Europe/Berlin. At first, the gallery's."),
]
Liveness = Annotated[
    LivenessChoice | None, typer.Option(help="How to tell a face from a photo. At first, required.")
]
Fmr = Annotated[
    float | None, typer.Option(metavar="RATE", help="How often a stranger may pass as a given person.")
]
Fpir = Annotated[
    float | None, typer.Option(metavar="RATE", help="How often a stranger may be named as anyone.")
]
UnlockUrl = Annotated[str | None, typer.Option(metavar="URL", help="The relay's address, called to unlock.")]
UnlockMethod = Annotated[
    Literal["GET", "POST"] | None, typer.Option(case_sensitive=False, help="How to call it. At first, GET.")
]


@app.command()
def add(
    name: DoorName,
    allow: Allow = None,
    hours: Hours = None,
    time_zone: TimeZone = None,
    liveness: Liveness = None,
    fmr: Fmr = None,
    fpir: Fpir = None,
    unlock_url: UnlockUrl = None,
    unlock_method: UnlockMethod = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Add a door. It allows nobody but the groups that are named."""
    if hours is not None and not allow:
        raise InvalidArgumentError("--hours needs the groups that they are for: add --allow GROUP")
    terms = given(time_zone=time_zone, liveness=liveness, fmr=fmr, fpir=fpir)
    relay = given(unlock_url=unlock_url, unlock_method=unlock_method)
    with open_access(location, create=not allow) as access:
        _report(
            access, access.doors.add(name, allow=dict.fromkeys(allow or (), hours), **terms, **relay), as_json
        )


@app.command()
def change(
    name: DoorName,
    allow: Allow = None,
    hours: Hours = None,
    disallow: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="Stop letting this group in.")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="A new name.")] = None,
    time_zone: TimeZone = None,
    liveness: Liveness = None,
    fmr: Fmr = None,
    fpir: Fpir = None,
    unlock_url: UnlockUrl = None,
    unlock_method: UnlockMethod = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Change a door. --hours alone is for all its groups, and `--unlock-url none` removes the relay."""
    fields = given(name=rename, time_zone=time_zone, liveness=liveness, fmr=fmr, fpir=fpir)
    fields |= given(unlock_url=unlock_url, unlock_method=unlock_method)
    with open_access(location) as access:
        if allow or disallow or hours is not None:
            rules = access.doors.get(name).hours_by_group
            for group in [access.groups.get(each).name for each in allow] if allow else list(rules):
                rules[group] = rules.get(group) if hours is None else hours
            for group in disallow or ():
                rules.pop(access.groups.get(group).name, None)
            fields["allow"] = rules
        if not fields:
            raise InvalidArgumentError("say what to change; see `sidelight doors change --help`")
        _report(access, access.doors.change(name, **fields), as_json)


@app.command("list")
def list_doors(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the doors."""
    with open_access(location) as access:
        doors = access.doors.all()
    header = "Door", "Allows", "Time zone", "Liveness", "FMR", "FPIR", "Relay"
    rows = (
        (
            door.name,
            door.allowed,
            door.time_zone,
            door.liveness,
            door.fmr or "",
            door.fpir or "",
            door.unlock_url or "",
        )
        for door in doors
    )
    hint = "There are no doors. `sidelight doors add NAME --allow GROUP` adds one."
    report_table(as_json, doors, header, rows, hint)


@app.command()
def remove(name: DoorName, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Remove a door. Its keys and kiosks are revoked, and its cameras let nobody in."""
    with open_access(location) as access:
        access.doors.remove(name)
    report(as_json, {"removed": name}, f"Removed the door {name}, and revoked any keys that it had.")


def _report(access: "Access", door: "Door", as_json: bool) -> None:
    warning = access.doors.warning(door)
    zone = (
        f" Its hours are in the time zone {door.time_zone}." if any(rule.hours for rule in door.allow) else ""
    )
    report(
        as_json, {**asdict(door), "warning": warning}, f"The door {door.name} allows {door.allowed}.{zone}"
    )
    if warning:
        note(warning)
