"""Every way that a request can fail, and how the native API says so (RFC 9457)."""

import logging
import math
from enum import Enum
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from sidelight import errors
from sidelight.gallery import NameTakenError, UnknownPhotoError

MEDIA_TYPE = "application/problem+json"

_log = logging.getLogger(__name__)


class Code(Enum):
    """A stable name for programs, and its HTTP status."""

    BAD_IMAGE = "bad_image", 400
    BAD_REQUEST = "bad_request", 400
    CHALLENGE_INVALID = "challenge_invalid", 400
    KEY_MISSING = "key_missing", 401
    KEY_MALFORMED = "key_malformed", 401
    KEY_UNKNOWN = "key_unknown", 401
    FORBIDDEN = "forbidden", 403
    CHALLENGE_REQUIRED = "challenge_required", 403
    NOT_FOUND = "not_found", 404
    UNKNOWN_PERSON = "unknown_person", 404
    UNKNOWN_PHOTO = "unknown_photo", 404
    WRONG_METHOD = "wrong_method", 405
    TOO_SLOW = "too_slow", 408
    NAME_TAKEN = "name_taken", 409
    NOT_ENOUGH_DATA = "not_enough_data", 409
    TOO_LARGE = "too_large", 413
    WRONG_MEDIA_TYPE = "wrong_media_type", 415
    INVALID_REQUEST = "invalid_request", 422
    NO_FACE = "no_face", 422
    SEVERAL_FACES = "several_faces", 422
    DIFFERENT_PERSON = "different_person", 422
    UNUSABLE_FACE = "unusable_face", 422
    LOCKED_OUT = "locked_out", 429
    RATE_LIMITED = "rate_limited", 429
    FAULT = "fault", 500
    OVERLOADED = "overloaded", 503
    UNAVAILABLE = "unavailable", 503

    def __init__(self, word: str, status: int) -> None:
        self.word = word
        self.status = status


class Problem(errors.SidelightError):
    """A refusal, in words that the caller may see."""

    def __init__(self, code: Code, detail: str, *, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.code = code
        # A file name or a JSON string can hold half a surrogate pair, which UTF-8 cannot.
        self.detail = detail.encode(errors="replace").decode()
        self.headers = {"Retry-After": str(math.ceil(retry_after))} if retry_after else {}


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(json_schema_extra={"enum": [code.word for code in Code]})


_LIBRARY_ERRORS: dict[type, Code] = {
    errors.ImageTooLargeError: Code.TOO_LARGE,
    errors.ImageError: Code.BAD_IMAGE,
    errors.NoFaceError: Code.NO_FACE,
    errors.SeveralFacesError: Code.SEVERAL_FACES,
    errors.DifferentPersonError: Code.DIFFERENT_PERSON,
    errors.UnusableFaceError: Code.UNUSABLE_FACE,
    errors.UnknownPersonError: Code.UNKNOWN_PERSON,
    UnknownPhotoError: Code.UNKNOWN_PHOTO,
    NameTakenError: Code.NAME_TAKEN,
    errors.NotEnoughDataError: Code.NOT_ENOUGH_DATA,
    errors.InvalidArgumentError: Code.INVALID_REQUEST,
}
_ROUTING_ERRORS = {404: Code.NOT_FOUND, 405: Code.WRONG_METHOD}


def problem_of(error: Exception) -> Problem:
    """What the caller is told. Paths, addresses and tracebacks go to the log alone."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError | ValidationError):
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]]
        return Problem(Code.INVALID_REQUEST, "; ".join(faults))
    if isinstance(error, HTTPException):
        problem = Problem(_ROUTING_ERRORS.get(error.status_code, Code.BAD_REQUEST), error.detail)
        problem.headers.update(error.headers or {})
        return problem
    for kind in type(error).__mro__:
        if kind in _LIBRARY_ERRORS:
            return Problem(_LIBRARY_ERRORS[kind], str(error))
    if isinstance(error, errors.StoreError | errors.ModelError):
        _log.error("%s", error)
        return Problem(Code.UNAVAILABLE, "The gallery cannot be used now; see the log.", retry_after=1)
    _log.error("A request failed", exc_info=error)
    return Problem(Code.FAULT, "The request failed through a fault in sidelight; see the log.")


def problem_response(problem: Problem) -> Response:
    status = HTTPStatus(problem.code.status)
    body = ProblemDetails(title=status.phrase, status=status, detail=problem.detail, code=problem.code.word)
    challenge = {"WWW-Authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else {}
    return Response(body.model_dump_json(), status, problem.headers | challenge, MEDIA_TYPE)
