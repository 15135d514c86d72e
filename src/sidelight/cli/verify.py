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
from sidelight.cli.decisions import finish_with
from sidelight.cli.study_methods import note_why_members_are_refused
from sidelight.errors import SidelightError
from sidelight.types import LivenessMode


class DecidingCommand(TyperCommand):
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
    liveness: Annotated[
        LivenessMode | None,
        typer.Option(
            help="The check against prints and screens: `auto`, or the door's own, unless given. "
            "`required` refuses what it cannot check."
        ),
    ] = None,
    door: Annotated[
        str | None, typer.Option(metavar="NAME", help="Apply this door's rules, log the attempt, and unlock.")
    ] = None,
    engine: EngineOption = None,
    method: MethodOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Check that a picture shows the person named.

    Exit status: 0 accepted, 1 not accepted, 2 error.
    """
    with open_gallery(location, engine=engine, method=method, fmr=fmr) as gallery:
        if door is None:
            decision = gallery.verify(name, images, face=face, liveness=liveness or "auto")
        else:
            from sidelight.access import Access

            answer = Access(gallery).checkpoint(door=door).verify(name, images, face=face, liveness=liveness)
            if answer.unlocked is False and answer.attempt:
                raise SidelightError(
                    f"{name} was accepted, but the door did not unlock: {answer.attempt.unlock_error}"
                )
            decision = answer.decision
        if decision.score is not None and not decision.accepted:
            note_why_members_are_refused(gallery)
    finish_with(decision, as_json=as_json)
