"""`sidelight verify`."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sidelight.cli.common import (
    DEFAULT_FMR,
    DEFAULT_GALLERY,
    EngineOption,
    FaceOption,
    FmrOption,
    GalleryOption,
    JsonOption,
    MethodOption,
    Status,
    open_gallery,
)
from sidelight.cli.decisions import colour_of, decision_json, verdict_text
from sidelight.cli.output import print_json, say
from sidelight.cli.study_methods import note_why_members_are_refused


class VerifyCommand(TyperCommand):
    """Status 0 opens a door, so someone who gives their name as `--help` must not get it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        status = Status.DONE if len(args) == 1 else Status.ERROR
        try:
            return super().parse_args(ctx, args)
        except typer.Exit:
            raise typer.Exit(status) from None


def verify(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who the person claims to be.")],
    images: Annotated[list[str], typer.Argument(metavar="IMAGE", help="One picture, or a burst of frames.")],
    face: FaceOption = None,
    fmr: FmrOption = DEFAULT_FMR,
    engine: EngineOption = None,
    method: MethodOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Check that a picture shows the person named.

    Exit status: 0 accepted, 1 not accepted, 2 error.
    """
    with open_gallery(location, engine=engine, method=method, fmr=fmr) as gallery:
        decision = gallery.verify(name, images, face=face)
        if as_json:
            print_json(decision_json(decision))
        else:
            say(verdict_text(decision), colour=colour_of(decision))
        if decision.score is not None and not decision.accepted:
            note_why_members_are_refused(gallery)
    raise typer.Exit(Status.DONE if decision.accepted else Status.NOT_ACCEPTED)
