"""`sidelight groups`: the groups of people that doors allow."""

from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.access import open_access, report, report_table
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption
from sidelight.cli.output import counted
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.access import Group

app = typer.Typer(help="Put people in the groups that doors allow.", rich_markup_mode=None)

GroupName = Annotated[str, typer.Argument(metavar="GROUP", help="The group's name.")]
People = Annotated[list[str] | None, typer.Argument(metavar="PERSON...", help="Enrolled names.")]


@app.command()
def add(
    group: GroupName,
    people: People = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Put people in a group, and make it if need be."""
    with open_access(location, create=not people) as access:
        _report(as_json, access.groups.add(group, *people or ()))


@app.command()
def remove(
    group: GroupName,
    people: People = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Take people out of a group."""
    if not people:
        raise InvalidArgumentError(
            "name the people to take out; `sidelight groups delete` deletes a whole group"
        )
    with open_access(location) as access:
        _report(as_json, access.groups.drop(group, *people))


@app.command("list")
def list_groups(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the groups and their members."""
    with open_access(location) as access:
        groups = access.groups.all()
    rows = ((group.name, ", ".join(group.members)) for group in groups)
    hint = "There are no groups. `sidelight groups add GROUP PERSON...` makes one."
    report_table(as_json, groups, ("Group", "Members"), rows, hint)


@app.command()
def rename(
    group: GroupName,
    new_name: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Rename a group. Its doors go on allowing it."""
    with open_access(location) as access:
        _report(as_json, access.groups.rename(group, new_name))


@app.command()
def delete(group: GroupName, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Delete a group. Its people stay enrolled, and lose the doors that only this group gave them."""
    with open_access(location) as access:
        access.groups.remove(group)
    report(as_json, {"deleted": group}, f"Deleted the group {group}.")


def _report(as_json: bool, group: "Group") -> None:
    report(as_json, group, f"The group {group.name} has {counted(len(group.members), 'member')}.")
