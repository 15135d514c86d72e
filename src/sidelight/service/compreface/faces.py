"""CompreFace's examples, which are sidelight's photos."""

import math

from fastapi import APIRouter, Response

from sidelight.errors import UnknownPersonError
from sidelight.gallery import Photo, UnknownPhotoError
from sidelight.service.compreface import PREFIX
from sidelight.service.compreface.errors import BadRequest, Number
from sidelight.service.compreface.inputs import Given, image_id_of
from sidelight.service.compreface.scene import Json, Scene
from sidelight.service.compreface.subjects import as_stored
from sidelight.service.gate import AdminRoute, Admitted, Call
from sidelight.store.names import check_name
from sidelight.vision.decode import CROP_MEDIA_TYPE

_USUAL_PAGE = 20
_LARGEST_PAGE = 2000

router = APIRouter(prefix=PREFIX, route_class=AdminRoute, include_in_schema=False)


@router.post("/recognition/faces", status_code=201)
async def add_example(call: Admitted, given: Given) -> Json:
    gallery, options = call.gallery, given.options

    def work() -> Json:
        name = as_stored(gallery, given.subject())
        scene = Scene(gallery, given.image("file"), options.model_copy(update={"limit": 0}), only_one=True)
        report = gallery.enroll(
            name,
            scene.samples,
            force=options.force,
            consent=options.consent,
            source=call.source("CompreFace API"),
        )
        return _example((*report.added, *report.duplicates)[0])

    return await call.service.workers.recognise(work)


@router.get("/recognition/faces")
def list_examples(call: Admitted, given: Given) -> Json:
    gallery, options = call.gallery, given.options
    page, size = max(options.page, 0), min(options.size, _LARGEST_PAGE) if options.size > 0 else _USUAL_PAGE
    name = options.subject and check_name(options.subject)
    try:
        total, photos = gallery.count_photos(name), gallery.photos(name, offset=page * size, limit=size)
    except UnknownPersonError:
        total, photos = 0, []
    return {
        "faces": list(map(_example, photos)),
        "page_number": page,
        "page_size": size,
        "total_pages": math.ceil(total / size),
        "total_elements": total,
    }


@router.delete("/recognition/faces")
def delete_examples_of(call: Admitted, given: Given) -> Json:
    if not given.options.subject:
        raise BadRequest(Number.BAD_VALUE, "Say whose examples to delete, with subject.")
    gallery = call.gallery
    name = as_stored(gallery, given.subject())
    try:
        count = gallery.count_photos(name)
        gallery.remove(name)
    except UnknownPersonError:
        count = 0
    return {"deleted": count}


@router.delete("/recognition/faces/{image_id}")
def delete_example(call: Admitted, image_id: str) -> Json:
    return _example(call.gallery.remove_photo(image_id_of(image_id)))


@router.post("/recognition/faces/delete")
def delete_examples(call: Admitted, given: Given) -> list[Json]:
    return list(map(_example, call.gallery.remove_photos(given.image_ids())))


@router.get("/recognition/faces/{image_id}/img")
def download_example(call: Admitted, image_id: str) -> Response:
    return Response(_crop(call, image_id), media_type="application/octet-stream")


@router.get("/static/{api_key}/images/{image_id}")
def show_example(call: Admitted, image_id: str) -> Response:
    """For an <img> on the client's own page. Only someone who holds the key can write this address."""
    headers = {"cross-origin-resource-policy": "cross-origin"}
    return Response(_crop(call, image_id), headers=headers, media_type=CROP_MEDIA_TYPE)


def _crop(call: Call, image_id: str) -> bytes:
    try:
        return call.gallery.crop(image_id_of(image_id))
    except UnknownPhotoError:
        return b""  # as CompreFace answers an unknown id


def _example(photo: Photo) -> Json:
    return {"image_id": photo.id, "subject": photo.person}
