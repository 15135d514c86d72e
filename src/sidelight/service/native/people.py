"""Enrolling, listing, changing, exporting and erasing people.

A name goes in the query or the body, since browsers and proxies rewrite a path that holds / or dots.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from sidelight import access, gallery
from sidelight.quality.coverage import Coverage
from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.native.downloads import download, file_answer
from sidelight.service.native.inputs import Body, ImageForm, Name, PageSize, RowId, Words, optional, unchanged
from sidelight.service.native.shapes import Enrollment, Face
from sidelight.service.problems import Code, Problem
from sidelight.service.wording import sentence
from sidelight.vision.decode import CROP_MEDIA_TYPE

_CHUNK_BYTES = 1 << 20
_ARCHIVE_BYTES_IN_MEMORY = 32 * _CHUNK_BYTES
_ZIP = "application/zip"

router = APIRouter(prefix="/v1", tags=["people"], route_class=AdminRoute)


class EnrollForm(ImageForm):
    person: Name
    consent: str | None = optional("How the person agreed; kept with each photo.")
    force: bool = Field(False, description="Add photos that seem to show someone else, as for a twin.")


class PersonChange(Body):
    name: Name = unchanged()
    merge: bool = Field(False, description="If the new name is someone else's, make one person of the two.")
    suspended: bool = unchanged()
    last_day: Words | None = Field(None, examples=["2027-03-31"])
    groups: list[Words] = unchanged("It replaces the list.")


class Photo(BaseModel):
    id: str
    person: str
    enrolled_at: datetime
    source: str = Field(description="Through what it was enrolled.")
    consent: str
    face: Face
    flaw: str | None = Field(description="Why the photo is kept but does not count.")


class Standing(BaseModel):
    name: str
    coverage: Coverage
    needs_photo: bool = Field(description="None of their photos counts, so they are not recognised.")
    suspended: bool
    last_day: date | None
    groups: list[str]


class Person(Standing):
    photos: list[Photo]


class Summary(Standing):
    photos: int
    poor_photos: int
    portrait: str | None = Field(description="The first photo's id.")


class People(BaseModel):
    total: int
    people: list[Summary]


@router.post("/photos", status_code=201, openapi_extra=EnrollForm.openapi())
async def enroll(call: Admitted, request: Request) -> Enrollment:
    """Add photos to a person, who is made if new. It fails only if no photo can be used."""
    form, source = await EnrollForm.read(request), call.source("HTTP API")
    report = await call.service.workers.recognise(
        lambda: call.gallery.enroll(
            form.person, form.image, face=form.face, force=form.force, consent=form.consent, source=source
        )
    )
    return Enrollment.of(report)


@router.get("/photos/{photo_id}/crop", **file_answer(CROP_MEDIA_TYPE))
def get_crop(call: Admitted, photo_id: str) -> Response:
    """The stored face. The rest of the photo was never kept."""
    return Response(call.gallery.crop(photo_id), media_type=CROP_MEDIA_TYPE)


@router.delete("/photos/{photo_id}", status_code=204)
def erase_photo(call: Admitted, photo_id: str) -> None:
    """The person stays, even with no photo left."""
    call.gallery.remove_photo(photo_id)


@router.get("/people")
def list_people(
    call: Admitted, search: Words = "", needs_photo: bool = False, offset: RowId = 0, limit: PageSize = 50
) -> People:
    """In alphabetical order; with `search`, those whose name holds it, whatever its case and accents."""
    found = call.gallery.details(search=search, needing_photo=needs_photo, offset=offset, limit=limit)
    rights = call.access.rights.of_many([person.name for person in found])
    people = [
        Summary(
            **_standing(person, rights[person.name]),
            photos=len(person.photos),
            poor_photos=sum(bool(photo.flaw) for photo in person.photos),
            portrait=person.photos[0].id if person.photos else None,
        )
        for person in found
        if person.name in rights  # or they were erased just now
    ]
    return People(total=call.gallery.count_people(search=search, needing_photo=needs_photo), people=people)


@router.get("/person")
def get_person(call: Admitted, name: Name) -> Person:
    person = call.gallery.person(name)
    return Person(**_standing(person, call.access.rights.of(name)), photos=list(map(_photo, person.photos)))


@router.patch("/person")
def change_person(call: Admitted, name: Name, change: PersonChange) -> Person:
    """Rename, merge or suspend someone, or set their last day or groups. Fields that are left out stay."""
    rights = change.model_dump(exclude_unset=True, exclude={"name", "merge"})
    if change.name not in (None, name):
        if rights and change.merge:  # they would replace the other person's
            raise Problem(Code.INVALID_REQUEST, "Merge first, and then change the rest.", field="merge")
        call.access.rights.check(**rights)  # so that a refusal leaves everything as it was
        call.gallery.rename(name, change.name, merge=change.merge)
        name = change.name
    if rights:
        call.access.rights.change(name, **rights)
    return get_person(call, name)


@router.delete("/person", status_code=204)
def erase_person(call: Admitted, name: Name) -> None:
    """Erase the person's name, faces and templates, and their name in the log."""
    call.gallery.remove(name)


@router.get("/export", **file_answer(_ZIP))
def export(call: Admitted, person: Annotated[Name | None, Query()] = None) -> Response:
    """One person's data or everyone's, in the archive that `sidelight import` reads."""
    with ExitStack() as cleanup:
        archive = cleanup.enter_context(tempfile.SpooledTemporaryFile(_ARCHIVE_BYTES_IN_MEMORY))
        call.gallery.export(archive, None if person is None else [person])
        cleanup.pop_all()

    def chunks() -> Iterator[bytes]:
        with archive:
            archive.seek(0)
            while chunk := archive.read(_CHUNK_BYTES):
                yield chunk

    response = download(chunks(), gallery.archive_name(person) if person else "sidelight.zip", _ZIP)
    response.headers["Content-Length"] = str(archive.tell())
    return response


def _standing(person: gallery.Person, rights: access.Rights) -> dict[str, Any]:
    return {
        "name": person.name,
        "coverage": person.coverage,
        "needs_photo": person.needs_photo,
        "suspended": rights.suspended,
        "last_day": rights.last_day,
        "groups": rights.groups,
    }


def _photo(photo: gallery.Photo) -> Photo:
    return Photo(
        id=photo.id,
        person=photo.person,
        enrolled_at=photo.enrolled_at,
        source=photo.source,
        consent=photo.consent,
        face=Face.of(photo.face),
        flaw=photo.flaw and sentence(photo.flaw),
    )
