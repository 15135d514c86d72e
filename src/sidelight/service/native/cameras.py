"""Cameras: their settings and state, their live pictures, and the faces that they keep."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from sidelight.cameras import registry
from sidelight.cameras.recent import RecentFace, RecentFaces
from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.native.downloads import file_answer
from sidelight.service.native.inputs import Body, Name, RowId, Words, optional, unchanged
from sidelight.service.native.shapes import Enrollment
from sidelight.service.problems import Code, Problem
from sidelight.vision.decode import CROP_MEDIA_TYPE, encode_crop
from sidelight.vision.feeds.feed import FeedState

_JPEG = "image/jpeg"
_URL = "rtsp://, rtsps://, MJPEG over http:// or https://, or the number of a local camera."

router = APIRouter(prefix="/v1/cameras", tags=["cameras"], route_class=AdminRoute)


class NewCamera(Body):
    name: Words
    url: str = Field(description=_URL)
    door: Words | None = Field(None, description="Without a door, it only announces.", examples=[None])
    keep_faces: bool = Field(False, description="Keep each visit's best face for a day.")


class CameraChange(Body):
    name: Words = unchanged()
    url: str = unchanged(f"The whole of it, with any password: {_URL}")
    door: Words | None = None
    keep_faces: bool = unchanged("Turning it off erases the faces that were kept.")


class Adoption(Body):
    person: Name = Field(description="Someone who is enrolled.")
    consent: str | None = optional("How the person agreed; kept with the photo.")
    force: bool = Field(False, description="Add it even if it seems to show someone else.")


class Cameras(BaseModel):
    cameras: list[registry.Camera]


class Faces(BaseModel):
    faces: list[RecentFace] = Field(description="Newest first.")


@router.get("")
def list_cameras(call: Admitted) -> Cameras:
    return Cameras(cameras=registry.Cameras(call.gallery).all())


@router.post("", status_code=201)
def add_camera(call: Admitted, new: NewCamera) -> registry.Camera:
    call.require_fresh_sign_in()
    camera = registry.Cameras(call.gallery).add(**new.given())
    call.service.station.refresh()
    return camera


@router.patch("/{camera_id}")
def change_camera(call: Admitted, camera_id: RowId, change: CameraChange) -> registry.Camera:
    if "url" in change.given():
        call.require_fresh_sign_in()
    camera = registry.Cameras(call.gallery).change(camera_id, **change.given())
    call.service.station.refresh()
    return camera


@router.delete("/{camera_id}", status_code=204)
def remove_camera(call: Admitted, camera_id: RowId) -> None:
    registry.Cameras(call.gallery).remove(camera_id)
    call.service.station.refresh()


@router.get("/{camera_id}/picture", **file_answer(_JPEG))
def get_live_picture(call: Admitted, camera_id: RowId) -> Response:
    """The newest frame. Only the replica that watches the camera has one."""
    camera = registry.Cameras(call.gallery).get(camera_id)
    if picture := call.service.station.picture(camera_id):
        return Response(picture, media_type=_JPEG)
    if camera.state in (FeedState.WATCHING, FeedState.DARK):
        raise Problem(Code.NOT_FOUND, "Another replica watches this camera, and only it has the picture.")
    raise Problem(Code.NOT_FOUND, "There is no picture until the camera is connected.")


@router.get("/{camera_id}/faces")
def list_recent_faces(call: Admitted, camera_id: RowId) -> Faces:
    return Faces(faces=RecentFaces(call.gallery).all(camera_id))


@router.get("/{camera_id}/faces/{face_id}", **file_answer(CROP_MEDIA_TYPE))
def get_recent_face(call: Admitted, camera_id: RowId, face_id: RowId) -> Response:
    crop = RecentFaces(call.gallery).sample(camera_id, face_id).crop
    return Response(encode_crop(crop), media_type=CROP_MEDIA_TYPE)


@router.post("/{camera_id}/faces/{face_id}/enroll", status_code=201)
async def enroll_recent_face(
    call: Admitted, camera_id: RowId, face_id: RowId, adoption: Adoption
) -> Enrollment:
    """Add a kept face to an enrolled person, through the same checks as any photo."""
    report = await call.service.workers.recognise(
        lambda: RecentFaces(call.gallery).enroll(camera_id, face_id, **adoption.given())
    )
    return Enrollment.of(report)


@router.delete("/{camera_id}/faces/{face_id}", status_code=204)
def erase_recent_face(call: Admitted, camera_id: RowId, face_id: RowId) -> None:
    RecentFaces(call.gallery).remove(camera_id, face_id)
