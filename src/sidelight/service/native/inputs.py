"""The kinds of value that the native routes take."""

from typing import Annotated, Any, Self

from fastapi import Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, WithJsonSchema
from starlette.datastructures import UploadFile

from sidelight.service.bodies import refuse_repeats
from sidelight.service.problems import Code, Problem
from sidelight.service.settings import MAX_IMAGES
from sidelight.service.uploads import Upload
from sidelight.store.names import check_name, check_note
from sidelight.types import FaceChoice

Name = Annotated[str, AfterValidator(check_name)]
Words = Annotated[str, Field(max_length=200), AfterValidator(lambda text: check_note(text, "the text"))]
RowId = Annotated[int, Field(ge=0, lt=2**63)]
PageSize = Annotated[int, Query(ge=1, le=1000)]

_File = Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]


def optional(description: str) -> Any:
    """The empty example keeps /docs from filling the field in."""
    return Field(None, description=description, examples=[""])


def unchanged(description: str | None = None) -> Any:
    """A field that may be left out, but not be null."""
    return Field(default_factory=lambda: None, description=description)


class Body(BaseModel):
    """What a request sends. A misspelt field is refused, or it would be ignored in silence."""

    model_config = ConfigDict(extra="forbid")

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


class ImageForm(Body):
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
                raise Problem(Code.TOO_LARGE, f"Send at most {MAX_IMAGES} images at once, not {len(parts)}.")
            images = [_upload(part, number) for number, part in enumerate(parts, 1)]
        for name in cls.model_fields.keys() - {"image"}:
            refuse_repeats(name, len(form.getlist(name)))
        given = {name: value for name, value in form.items() if value != "" or name not in cls.model_fields}
        return cls.model_validate({**given, "image": images})

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        schema.pop("description", None)
        return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}

    def only_image(self) -> Upload:
        if len(self.image) != 1:
            raise Problem(Code.INVALID_REQUEST, f"Send one image, not {len(self.image)}.")
        return self.image[0]


def _upload(part: UploadFile | str, number: int) -> Upload:
    if isinstance(part, str):
        raise Problem(Code.INVALID_REQUEST, "Send the image as a file. No address is fetched.")
    return Upload(part.file.read(), part.filename or f"image {number}")
