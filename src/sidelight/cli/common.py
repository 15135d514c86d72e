"""The options that commands share, and how they open a gallery."""

from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sidelight.types import FaceChoice

if TYPE_CHECKING:
    from sidelight.gallery import Gallery

DEFAULT_GALLERY = "sidelight.db"
DEFAULT_FMR = 1e-4
DEFAULT_FPIR = 1e-3


class Status(IntEnum):
    DONE = 0
    NOT_ACCEPTED = 1
    ERROR = 2


def _or_given_earlier(context: typer.Context, option: typer.CallbackParam, value: Any) -> Any:
    """Lets an option stand before the command's name as well as after it."""
    name = option.name or ""
    source = context.get_parameter_source(name)
    if source and source.name == "COMMANDLINE":
        return value
    for earlier in (root := context.find_root()).command.params:
        if earlier.opts == option.opts:
            return root.params.get(earlier.name or "", value)
    return value


GalleryOption = Annotated[
    str,
    typer.Option(
        "--gallery",
        envvar="SIDELIGHT_GALLERY",
        metavar="FILE|URL",
        callback=_or_given_earlier,
        help="An SQLite file or a postgresql:// URL.",
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", callback=_or_given_earlier, help="Print JSON, errors included.")
]
EngineOption = Annotated[
    str | None,
    typer.Option(
        "--engine",
        metavar="NAME",
        help="sface, dlib or an added engine (see `engines list`). A gallery remembers it.",
    ),
]
MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method", metavar="NAME", help="adaptive, rings, eigenfaces or angle-mlp. A gallery remembers it."
    ),
]
FmrOption = Annotated[
    float, typer.Option("--fmr", metavar="RATE", help="How often a stranger may pass as a given person.")
]
FpirOption = Annotated[
    float, typer.Option("--fpir", metavar="RATE", help="How often a stranger may be named as anyone.")
]

FaceOption = Annotated[
    FaceChoice | None, typer.Option("--face", help="Which face to take when a picture shows several.")
]


def open_gallery(location: str, *, create: bool = False, **settings: Any) -> "Gallery":
    """Unless `create` is set, a mistyped path is an error rather than a new, empty gallery."""
    from sidelight.gallery import Actor, Gallery

    return Gallery(location, create=create, **settings).using(actor=Actor.this_user("command line"))
