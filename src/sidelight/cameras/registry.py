"""The cameras that a gallery has, and how each is faring."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from sidelight.access import NotFoundError
from sidelight.access.clock import utc
from sidelight.access.doors import Doors, door_id_of
from sidelight.access.part import Part, check_fields, check_label, describe, is_label
from sidelight.errors import InvalidArgumentError
from sidelight.gallery import NameTakenError
from sidelight.store.access import Row
from sidelight.store.erasure import note_erasure
from sidelight.store.watching import cameras, faces, leases
from sidelight.store.watching.leases import Report
from sidelight.vision.feeds.address import Device, camera_address
from sidelight.vision.labels import is_url, label_of

UNWATCHED = "unwatched"
NO_COLOUR = (
    "Faces are announced, but the door stays shut: the picture has no colour, as under infrared light "
    "at night, so a face cannot be told from a print. Light the doorway."
)
_NOT_SERVED = "No `sidelight serve` is watching it."
_FIELDS = ("name", "url", "door", "keep_faces")


@dataclass(frozen=True, slots=True)
class Camera:
    id: int
    name: str
    url: str
    """Without its user, password and query."""
    door: str | None
    keep_faces: bool
    state: str
    """`connecting`, `watching`, `dark`, `offline` or `unwatched`."""
    detail: str | None
    """What is wrong with the picture or the connection."""
    warning: str | None
    """Why its door stays shut."""
    since: datetime | None
    width: int | None
    height: int | None


class Cameras(Part):
    """A camera is given by its name or its id."""

    def add(self, name: str, url: str, *, door: str | None = None, keep_faces: bool = False) -> Camera:
        fields = {"name": name, "url": url, "door": door, "keep_faces": keep_faces}
        with self._database.writing() as connection:
            camera_id = cameras.add(connection, **_columns(connection, fields))
            if camera_id is None:
                raise _taken(name)
            self._log(connection, "added_camera", name.strip(), _described(fields))
        return self.get(camera_id)

    def change(self, camera: int | str, /, **fields: Any) -> Camera:
        """Set any of what `add` takes. Turning `keep_faces` off erases the faces that were kept."""
        check_fields(fields, _FIELDS)
        if not fields:
            return self.get(camera)
        with self._database.writing() as connection:
            old, columns = camera_row(connection, camera), _columns(connection, fields)
            if (
                "name" in columns
                and (other := cameras.find(connection, columns["name"]))
                and other.id != old.id
            ):
                raise _taken(columns["name"])
            stops_keeping = old.keep_faces and not columns.get("keep_faces", True)
            if stops_keeping or "url" in columns:
                note_erasure(connection)
            cameras.change(connection, old.id, **columns)
            if stops_keeping:
                faces.remove(connection, camera_id=old.id)
            self._log(connection, "changed_camera", old.name, _described(fields))
        self._gallery.finish_erasures()
        return self.get(old.id)

    def remove(self, camera: int | str) -> None:
        """Its password and its kept faces are erased. Its rows stay in the log."""
        with self._database.writing() as connection:
            row = camera_row(connection, camera)
            note_erasure(connection)
            cameras.remove(connection, row.id)
            self._log(connection, "removed_camera", row.name)
        self._gallery.finish_erasures()

    def get(self, camera: int | str) -> Camera:
        with self._database.reading() as connection:
            row, reports = camera_row(connection, camera), leases.reports(connection)
        return self._camera(row, reports)

    def all(self) -> list[Camera]:
        with self._database.reading() as connection:
            rows, reports = cameras.every(connection), leases.reports(connection)
        return [self._camera(row, reports) for row in rows]

    def _camera(self, row: Row, reports: Mapping[str, Report]) -> Camera:
        state, report = state_of(row.id, reports), reports.get(camera_job(row.id), {})
        doors, warning = Doors(self._gallery), None
        if row.door_id:
            door = doors.by_id(row.door_id)
            is_blind = report.get("colourless") and door.liveness != "off"
            warning = doors.camera_warning(door) or (NO_COLOUR if is_blind else None)
        detail = _NOT_SERVED if state == UNWATCHED else report.get("detail")
        since = utc(report["since"]) if "since" in report else None
        size = report.get("width"), report.get("height")
        return Camera(
            row.id, row.name, _shown(row.url), row.door, row.keep_faces, state, detail, warning, since, *size
        )


def camera_job(camera_id: int) -> str:
    return f"camera {camera_id}"


def state_of(camera_id: int, reports: Mapping[str, Report]) -> str:
    report = reports.get(camera_job(camera_id))
    return UNWATCHED if report is None else str(report.get("state", "connecting"))


def camera_row(connection: Connection, camera: int | str) -> Row:
    if (isinstance(camera, int) or is_label(camera)) and (row := cameras.find(connection, camera)):
        return row
    raise NotFoundError(f"there is no camera {label_of(str(camera))!r}")


def _columns(connection: Connection, fields: Mapping[str, Any]) -> dict[str, Any]:
    columns = dict(fields)
    if "name" in fields:
        columns["name"] = check_label(fields["name"], "a camera's name")
        if is_url(columns["name"]):  # or its password would be shown wherever its name is
            raise InvalidArgumentError(
                "a camera's name cannot be a URL; give the name first, and then the URL"
            )
    if "url" in fields:
        address = camera_address(str(fields["url"]))
        columns["url"] = str(address.number) if isinstance(address, Device) else address.whole
    if "door" in fields:
        door = columns.pop("door")
        columns["door_id"] = None if door is None else door_id_of(connection, door)
    return columns


def _shown(url: str) -> str:
    address = camera_address(url)
    return str(address.number if isinstance(address, Device) else address)


def _described(fields: Mapping[str, Any]) -> str:
    return describe({name: _shown(str(value)) if name == "url" else value for name, value in fields.items()})


def _taken(name: str) -> NameTakenError:
    return NameTakenError(f"there is a camera {name!r} already")
