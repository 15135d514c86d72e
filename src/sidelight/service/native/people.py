"""Enrolling, listing, exporting and erasing people.

A name goes in the query or the body, since browsers and proxies rewrite a path that holds / or dots.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from sidelight.quality.coverage import Coverage
from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.native.inputs import ImageForm, Name, PageSize, RowId, Words, optional
from sidelight.service.native.shapes import Person
from sidelight.vision.decode import CROP_MEDIA_TYPE

_CHUNK_BYTES = 1 << 20
_ARCHIVE_BYTES_IN_MEMORY = 32 * _CHUNK_BYTES

router = APIRouter(prefix="/v1", tags=["people"], route_class=AdminRoute)


class EnrollForm(ImageForm):
    person: Name
    consent: str | None = optional("How the person agreed; kept with each photo.")
    force: bool = Field(False, description="Add photos that seem to show someone else, too.")


class Skipped(BaseModel):
    image: str
    reason: str


class Enrollment(BaseModel):
    person: str
    added: list[str] = Field(description="The new photos' ids.")
    duplicates: list[str] = Field(description="The ids of photos that the person already had.")
    skipped: list[Skipped]
    coverage: Coverage


class Summary(BaseModel):
    name: str
    photos: int
    coverage: Coverage
    portrait: str | None = Field(description="The first photo's id.")


class People(BaseModel):
    total: int
    people: list[Summary]


class NewName(BaseModel):
    name: Name


@router.post("/photos", status_code=201, openapi_extra=EnrollForm.openapi())
async def enroll(call: Admitted, request: Request) -> Enrollment:
    """Add photos to a person, who is made if new. It fails only if no photo can be used."""
    form, gallery, source = await EnrollForm.read(request), call.service.gallery, call.source("HTTP API")
    report = await call.service.workers.recognise(
        lambda: gallery.enroll(
            form.person, form.image, face=form.face, force=form.force, consent=form.consent, source=source
        )
    )
    return Enrollment(
        person=report.person,
        added=[photo.id for photo in report.added],
        duplicates=[photo.id for photo in report.duplicates],
        skipped=[Skipped(image=each.image, reason=each.reason) for each in report.skipped],
        coverage=report.coverage,
    )


@router.get(
    "/photos/{photo_id}/crop", response_class=Response, responses={200: {"content": {CROP_MEDIA_TYPE: {}}}}
)
def get_crop(call: Admitted, photo_id: str) -> Response:
    """The stored face. The rest of the photo was never kept."""
    return Response(call.service.gallery.crop(photo_id), media_type=CROP_MEDIA_TYPE)


@router.delete("/photos/{photo_id}", status_code=204)
def erase_photo(call: Admitted, photo_id: str) -> None:
    """The person stays, even with no photo left."""
    call.service.gallery.remove_photo(photo_id)


@router.get("/people")
def list_people(call: Admitted, search: Words = "", offset: RowId = 0, limit: PageSize = 50) -> People:
    """In alphabetical order; with `search`, those whose name holds it in any case."""
    gallery = call.service.gallery
    people = [
        Summary(
            name=person.name,
            photos=len(person.photos),
            coverage=person.coverage,
            portrait=person.photos[0].id if person.photos else None,
        )
        for person in gallery.details(search=search, offset=offset, limit=limit)
    ]
    return People(total=gallery.count_people(search=search), people=people)


@router.get("/person")
def get_person(call: Admitted, name: Name) -> Person:
    return Person.of(call.service.gallery.person(name))


@router.patch("/person")
def rename_person(call: Admitted, name: Name, new: NewName) -> Person:
    call.service.gallery.rename(name, new.name)
    return get_person(call, new.name)


@router.delete("/person", status_code=204)
def erase_person(call: Admitted, name: Name) -> None:
    """Erase the person's name, faces and templates, and their name in the attempt log."""
    call.service.gallery.remove(name)


@router.get("/export", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def export(call: Admitted, person: Annotated[Name | None, Query()] = None) -> Response:
    """One person's data or everyone's, in the archive that `sidelight import` reads."""
    with ExitStack() as cleanup:
        archive = cleanup.enter_context(tempfile.SpooledTemporaryFile(_ARCHIVE_BYTES_IN_MEMORY))
        call.service.gallery.export(archive, None if person is None else [person])
        cleanup.pop_all()
    headers = {
        "Content-Disposition": 'attachment; filename="sidelight.zip"',
        "Content-Length": str(archive.tell()),
    }

    def chunks() -> Iterator[bytes]:
        with archive:
            archive.seek(0)
            while chunk := archive.read(_CHUNK_BYTES):
                yield chunk

    return StreamingResponse(chunks(), headers=headers, media_type="application/zip")
