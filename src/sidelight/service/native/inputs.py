"""The kinds of value that the native routes take."""

from typing import Annotated, Any, Self

from fastapi import Query, Request
from pydantic import AfterValidator, BaseModel, Field, InstanceOf, WithJsonSchema
from starlette.datastructures import UploadFile

from sidelight.service.problems import Code, Problem
from sidelight.service.settings import MAX_IMAGES
from sidelight.service.uploads import Upload
from sidelight.store.names import check_name
from sidelight.types import FaceChoice

Name = Annotated[str, AfterValidator(check_name)]
Words = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
RowId = Annotated[int, Field(ge=0, lt=2**63)]
PageSize = Annotated[int, Query(ge=1, le=1000)]

_File = Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]


def optional(description: str) -> Any:
    """The empty example keeps /docs from filling the field in."""
    return Field(None, description=description, examples=[""])


class ImageForm(BaseModel):
    """A multipart form. FastAPI's own form parameters inspect their types again on every request."""

    image: list[_File] = Field(min_length=1, description=f"Up to {MAX_IMAGES}: repeat the part for each.")
    face: FaceChoice | None = optional("Which face counts where there are several.")

    @classmethod
    async def read(cls, request: Request) -> Self:
        async with request.form() as form:
            parts = form.getlist("image")
            if not parts:
                raise Problem(Code.INVALID_REQUEST, "Send a multipart form with a file part named image.")
            if len(parts) > MAX_IMAGES:
                raise Problem(Code.TOO_LARGE, f"A request can hold {MAX_IMAGES} images, not {len(parts)}.")
            images = [_upload(part, number) for number, part in enumerate(parts, 1)]
        given = {name: value for name, value in form.items() if value != ""}
        return cls.model_validate({**given, "image": images})

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        schema.pop("description", None)
        return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}

    def only_image(self) -> Upload:
        if len(self.image) != 1:
            raise Problem(Code.INVALID_REQUEST, f"This call takes one image, not {len(self.image)}.")
        return self.image[0]


def _upload(part: UploadFile | str, number: int) -> Upload:
    if isinstance(part, str):
        raise Problem(Code.INVALID_REQUEST, "An image must be sent as a file; no address is fetched.")
    return Upload(part.file.read(), part.filename or f"image {number}")
