"""Reads a request as CompreFace does: options from the query or the form, images from parts or base64."""

import base64
import re
import uuid
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile

from sidelight.gallery import Embedding
from sidelight.service.compreface.errors import BadRequest, Number
from sidelight.service.failures import problem_of
from sidelight.service.problems import Code, Problem
from sidelight.service.uploads import Upload
from sidelight.store.names import check_name

Value = TypeVar("Value")

MAX_EMBEDDINGS = 1000
_LONGEST_NAME = 50
_SUFFIXES = ("jpg", "jpeg", "png", "bmp", "gif", "ico", "tif", "tiff", "webp")


class Options(BaseModel):
    limit: int = 0
    det_prob_threshold: float = 0
    prediction_count: int = 1
    face_plugins: str = ""
    status: bool = False
    detect_faces: bool = True
    page: int = 0
    size: int = 0
    subject: str | None = None
    consent: str | None = None
    force: bool = False

    @property
    def plugins(self) -> list[str]:
        return re.split(r"[,\s]+", self.face_plugins.lower())


_OPTIONS = TypeAdapter(Options)
_OBJECT = TypeAdapter(dict[str, Any])
_TEXT = TypeAdapter(str)
_TEXTS = TypeAdapter(list[str])
_VECTOR = TypeAdapter(list[float])
_VECTORS = TypeAdapter(list[list[float]])


@dataclass(frozen=True, slots=True)
class Inputs:
    options: Options
    given: Mapping[str, Any]
    """Every query parameter and form part, empty ones too."""
    multipart: bool
    json: bytes | None
    """Left unparsed, so that a large body is parsed off the event loop."""

    def image(self, field: str) -> Upload:
        if self.multipart:
            part = self.given.get(field)
            if not isinstance(part, UploadFile):
                raise BadRequest(Number.PART_MISSING, f"The file part {field} is missing.")
            name = part.filename or ""
            if name.lower().rpartition(".")[2] not in _SUFFIXES:
                raise BadRequest(
                    Number.FILE_TYPE, f"A file's name must end in one of {', '.join(_SUFFIXES)}."
                )
            return Upload(part.file.read(), name)
        encoded = self._field(field, _TEXT)
        try:
            return Upload(base64.b64decode(encoded, validate=True), field)
        except ValueError:
            raise BadRequest(Number.FILE_TYPE, f"{field} must be bare base64.") from None

    def embedding(self, field: str) -> Embedding:
        return Embedding(self._field(field, _VECTOR))

    def embeddings(self, field: str) -> list[Embedding]:
        vectors = self._field(field, _VECTORS)
        if len(vectors) > MAX_EMBEDDINGS:
            raise Problem(Code.TOO_LARGE, f"A request can hold {MAX_EMBEDDINGS} embeddings.")
        return list(map(Embedding, vectors))

    def image_ids(self) -> list[str]:
        return list(map(image_id_of, _read(_TEXTS, self._document())))

    def subject(self) -> str:
        """The required parameter."""
        if "subject" not in self.given:
            raise BadRequest(Number.PARAMETER_MISSING, "The parameter subject is missing.")
        return check_name(self.options.subject or "")

    def new_subject(self) -> str:
        """The name in a JSON body."""
        name = check_name(_read(_TEXT, _read(_OBJECT, self._document()).get("subject") or ""))
        if len(name) > _LONGEST_NAME:
            raise BadRequest(Number.BAD_VALUE, f"A subject can have at most {_LONGEST_NAME} characters.")
        if set(name) & set(";/\\"):
            raise BadRequest(Number.FORBIDDEN_CHARACTER, "A subject cannot hold ; or / or \\.")
        return name

    def _field(self, field: str, shape: TypeAdapter[Value]) -> Value:
        if not (value := _read(_OBJECT, self._document()).get(field)):
            raise BadRequest(Number.FIELD_MISSING, f"The field {field} is missing or empty.")
        return _read(shape, value)

    def _document(self) -> Any:
        if self.json is None:
            raise Problem(Code.WRONG_MEDIA_TYPE, "Send application/json, or multipart/form-data for images.")
        try:
            return from_json(self.json)
        except ValueError as error:
            raise BadRequest(Number.OTHER, f"The body is not JSON: {error}") from None


async def _inputs(request: Request) -> AsyncIterator[Inputs]:
    has_body = request.method in ("POST", "PUT")
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower() if has_body else ""
    multipart = media_type == "multipart/form-data"
    json = await request.body() if media_type == "application/json" else None
    try:
        given = {**request.query_params, **(await request.form() if multipart else {})}
        yield Inputs(_options(given), given, multipart, json)
    finally:
        await request.close()


def _options(given: Mapping[str, Any]) -> Options:
    options = _read(_OPTIONS, {name: value for name, value in given.items() if value != ""})
    if options.limit < 0 or options.prediction_count < 1:
        raise BadRequest(Number.BAD_VALUE, "limit must be 0 or more, and prediction_count 1 or more.")
    return options


Given = Annotated[Inputs, Depends(_inputs)]


def image_id_of(text: str) -> str:
    try:
        return str(uuid.UUID(text))
    except ValueError:
        raise BadRequest(Number.OTHER, "An image_id is a UUID.") from None


def _read(shape: TypeAdapter[Value], value: Any) -> Value:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        detail = (
            problem_of(error).detail if shape is _OPTIONS else "A value in the body is of the wrong type."
        )
        raise BadRequest(Number.OTHER, detail) from None
