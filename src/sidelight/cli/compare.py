"""`sidelight compare`."""

from typing import Annotated

import typer

from sidelight.cli.common import DEFAULT_FMR, FaceOption, FmrOption, JsonOption
from sidelight.cli.decisions import finish_with


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="The reference, such as an identity card.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The picture to check against it.")],
    face: FaceOption = None,
    fmr: FmrOption = DEFAULT_FMR,
    engine: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of those that `sidelight engines list` shows.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check that two pictures show the same person.

    It needs no gallery, and stores nothing. Exit status: 0 the same person, 1 not, 2 error.
    """
    from sidelight import gallery

    finish_with(gallery.compare(a, b, face=face, fmr=fmr, engine=engine), as_json=as_json)
