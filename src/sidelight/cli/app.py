"""Joins the commands into one program."""

from collections.abc import Callable
from typing import Annotated

import typer

from sidelight.cli import cameras, doors, engines, groups, keys, webhooks
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption, Status
from sidelight.cli.compare import compare
from sidelight.cli.demo import demo
from sidelight.cli.enroll import enroll
from sidelight.cli.evaluate import evaluate
from sidelight.cli.identify import identify
from sidelight.cli.log import attempts, changes
from sidelight.cli.manage import merge, people, rebuild, remove, rename
from sidelight.cli.output import say
from sidelight.cli.reproduce import reproduce
from sidelight.cli.rights import last_day, lockouts, rights, suspend, unsuspend
from sidelight.cli.serve import serve
from sidelight.cli.settings import retention, time_zone
from sidelight.cli.transfer import backup, export, import_
from sidelight.cli.verify import DecidingCommand, verify

# Rich's help pages take longer to import than all the rest of `--help`.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 accepted or done, 1 not accepted, 2 error.",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"sidelight {version('sidelight')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def sidelight(
    context: typer.Context,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Face recognition that holds in side light and at an angle. Start with `sidelight demo`."""
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(Status.ERROR)


command: Callable[..., None]
for command in (demo, enroll):
    app.command()(command)
for command in (verify, compare):
    app.command(cls=DecidingCommand)(command)
for command in (identify, people, rename, merge, remove, rebuild, export):
    app.command()(command)
app.command("import")(import_)
for command in (
    backup,
    serve,
    suspend,
    unsuspend,
    last_day,
    rights,
    lockouts,
    attempts,
    changes,
    retention,
    time_zone,
    evaluate,
    reproduce,
):
    app.command()(command)
app.add_typer(doors.app, name="doors")
app.add_typer(groups.app, name="groups")
app.add_typer(keys.app, name="keys")
app.add_typer(cameras.app, name="cameras")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(engines.app, name="engines")
