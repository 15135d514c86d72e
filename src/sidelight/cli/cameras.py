"""`sidelight cameras`: the cameras that `serve` watches."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.access import given, report
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption, open_gallery
from sidelight.cli.output import note, print_json, print_table, say
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.cameras.registry import Camera, Cameras

app = typer.Typer(help="Add, list and remove the cameras that `serve` watches.", rich_markup_mode=None)

_URL_HELP = "rtsp://user:password@host/path, an http:// MJPEG stream, or 0, 1, ... for a local camera."
_KEEP_HELP = "Keep each visit's best face for a day, to add to an enrolled person on the page."
_AT_NIGHT = (
    "Unless the door's liveness is off, a face that cannot be checked, as under infrared light at night, "
    "is announced and the door stays shut."
)

CameraName = Annotated[str, typer.Argument(metavar="NAME", help="The camera's name, such as porch.")]
DoorOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The door that it opens. Without one, it only announces.")
]


@app.command()
def add(
    name: CameraName,
    url: Annotated[str, typer.Argument(metavar="URL", help=_URL_HELP)],
    door: DoorOption = None,
    keep_faces: Annotated[bool, typer.Option("--keep-faces", help=_KEEP_HELP)] = False,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Add a camera. A running `serve` starts to watch it within seconds."""
    with _open_cameras(location, create=door is None) as cameras:
        _report(cameras.add(name, url, door=door, keep_faces=keep_faces), as_json)


@app.command()
def change(
    name: CameraName,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="A new name.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help=_URL_HELP)] = None,
    door: DoorOption = None,
    keep_faces: Annotated[bool | None, typer.Option(help=_KEEP_HELP)] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Change a camera. `--door none` unties it from its door."""
    if not (fields := given(name=rename, url=url, door=door, keep_faces=keep_faces)):
        raise InvalidArgumentError("say what to change; see `sidelight cameras change --help`")
    with _open_cameras(location) as cameras:
        _report(cameras.change(name, **fields), as_json)


@app.command("list")
def list_cameras(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the cameras, each with its state."""
    with _open_cameras(location) as cameras:
        found = cameras.all()
    if as_json:
        print_json(found)
    elif found:
        rows = (
            (
                each.name,
                each.url,
                each.door or "",
                "yes" if each.keep_faces else "no",
                each.state,
                _size(each),
            )
            for each in found
        )
        print_table(("Camera", "Address", "Door", "Keeps faces", "State", "Picture"), rows)
        for camera in found:
            for line in filter(None, (camera.detail, camera.warning)):
                say(f"{camera.name}: {line}")
    else:
        say("There are no cameras. `sidelight cameras add NAME URL` adds one.")


@app.command()
def remove(name: CameraName, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Remove a camera, with its password and any faces that it kept."""
    with _open_cameras(location) as cameras:
        cameras.remove(name)
    report(as_json, {"removed": name}, f"Removed the camera {name}.")


@contextmanager
def _open_cameras(location: str, *, create: bool = False) -> Iterator["Cameras"]:
    from sidelight.cameras.registry import Cameras

    with open_gallery(location, create=create) as gallery:
        yield Cameras(gallery)


def _report(camera: "Camera", as_json: bool) -> None:
    purpose = f"belongs to the door {camera.door}" if camera.door else "only announces, and opens no door"
    report(
        as_json, camera, f"The camera {camera.name} ({camera.url}) {purpose}. `sidelight serve` watches it."
    )
    if camera.door:
        note(camera.warning or _AT_NIGHT)
    if sys.platform == "darwin" and camera.url.isdigit():
        _ask_macos_for(int(camera.url))


def _ask_macos_for(number: int) -> None:
    """macOS asks its user only when the main thread opens a camera, which `serve` never does."""
    from sidelight.vision.feeds.address import Device
    from sidelight.vision.feeds.connection import CameraError
    from sidelight.vision.feeds.device import DeviceConnection

    with suppress(CameraError):
        DeviceConnection(Device(number)).close()


def _size(camera: "Camera") -> str:
    return f"{camera.width}x{camera.height}" if camera.width else ""
