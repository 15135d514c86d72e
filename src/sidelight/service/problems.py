"""Every way that a request can fail, and how the native API says so (RFC 9457)."""

import math
from enum import Enum
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from sidelight.errors import SidelightError

MEDIA_TYPE = "application/problem+json"


class Code(Enum):
    """A stable name for programs, and its HTTP status."""

    BAD_IMAGE = "bad_image", 400
    BAD_REQUEST = "bad_request", 400
    CHALLENGE_INVALID = "challenge_invalid", 400
    KEY_MISSING = "key_missing", 401
    KEY_MALFORMED = "key_malformed", 401
    KEY_UNKNOWN = "key_unknown", 401
    INVITATION_INVALID = "invitation_invalid", 401
    FORBIDDEN = "forbidden", 403
    FRESH_SIGN_IN_NEEDED = "fresh_sign_in_needed", 403
    CHALLENGE_REQUIRED = "challenge_required", 403
    NOT_FOUND = "not_found", 404
    UNKNOWN_PERSON = "unknown_person", 404
    UNKNOWN_PHOTO = "unknown_photo", 404
    WRONG_METHOD = "wrong_method", 405
    TOO_SLOW = "too_slow", 408
    NAME_TAKEN = "name_taken", 409
    ALREADY_ENROLLED = "already_enrolled", 409
    NOT_ENOUGH_DATA = "not_enough_data", 409
    WOULD_ERASE = "would_erase", 409
    LIVENESS_UNAVAILABLE = "liveness_unavailable", 409
    TOO_LARGE = "too_large", 413
    WRONG_MEDIA_TYPE = "wrong_media_type", 415
    INVALID_REQUEST = "invalid_request", 422
    NO_FACE = "no_face", 422
    SEVERAL_FACES = "several_faces", 422
    DIFFERENT_PERSON = "different_person", 422
    POOR_PHOTO = "poor_photo", 422
    UNUSABLE_FACE = "unusable_face", 422
    LOCKED_OUT = "locked_out", 429
    RATE_LIMITED = "rate_limited", 429
    FAULT = "fault", 500
    OVERLOADED = "overloaded", 503
    UNAVAILABLE = "unavailable", 503

    def __init__(self, word: str, status: int) -> None:
        self.word = word
        self.status = status


class Skipped(BaseModel):
    """A photo that was not enrolled."""

    image: str = Field(description="The part's file name.")
    index: int = Field(description="Its place among the images, from 0.")
    reason: str
    code: str = Field(description="The error that it would have been alone.")
    other_person: str | None = None


class WouldErase(BaseModel):
    attempts: int
    changes: int
    photos: int
    people: int
    names: list[str] = Field(description="The first twenty.")


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="For people: what went wrong, and what to do next.")
    code: str = Field(json_schema_extra={"enum": [code.word for code in Code]})
    field: str | None = Field(None, description="The value that is at fault.")
    other_person: str | None = Field(None, description="Who already has that face or that name.")
    skipped: list[Skipped] | None = None
    would_erase: WouldErase | None = None


class Problem(SidelightError):
    """A refusal, in words that the caller may see. `members` are further fields of ProblemDetails."""

    def __init__(self, code: Code, detail: str, *, retry_after: float | None = None, **members: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.members = members
        self.headers = {"Retry-After": str(math.ceil(retry_after))} if retry_after else {}


def problem_response(problem: Problem) -> Response:
    status = HTTPStatus(problem.code.status)
    body = ProblemDetails(
        title=status.phrase, status=status, detail=problem.detail, code=problem.code.word, **problem.members
    )
    challenge = {"WWW-Authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else {}
    return Response(body.model_dump_json(exclude_none=True), status, problem.headers | challenge, MEDIA_TYPE)
