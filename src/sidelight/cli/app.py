"""Joins the commands into one program."""

from typing import Annotated

import typer

from sidelight.cli import keys
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption, Status
from sidelight.cli.compare import compare
from sidelight.cli.demo import demo
from sidelight.cli.enroll import enroll
from sidelight.cli.evaluate import evaluate
from sidelight.cli.identify import identify
from sidelight.cli.manage import merge, people, rebuild, remove, rename
from sidelight.cli.output import say
from sidelight.cli.reproduce import reproduce
from sidelight.cli.serve import serve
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


app.command()(demo)
app.command()(enroll)
app.command(cls=DecidingCommand)(verify)
app.command()(identify)
app.command(cls=DecidingCommand)(compare)
app.command()(people)
app.command()(rename)
app.command()(merge)
app.command()(remove)
app.command()(rebuild)
app.command()(evaluate)
app.command()(export)
app.command("import")(import_)
app.command()(backup)
app.command()(serve)
app.add_typer(keys.app, name="keys")
app.command()(reproduce)
