"""CompreFace's error codes."""

from enum import IntEnum

from starlette.responses import JSONResponse, Response

from sidelight.service.problems import Code, Problem


class Number(IntEnum):
    OTHER = 0
    FIELD_MISSING = 5
    KEY_UNKNOWN = 10
    KEY_MISSING = 20
    FILE_TYPE = 21
    BAD_VALUE = 26
    NO_FACE = 28
    SEVERAL_FACES = 31
    PARAMETER_MISSING = 33
    PART_MISSING = 34
    FORBIDDEN_CHARACTER = 36
    ENGINE_FAILED = 41
    UNKNOWN_SUBJECT = 42
    SUBJECT_EXISTS = 43
    UNKNOWN_IMAGE = 44


class BadRequest(Problem):
    """A refusal that only this API has a code for."""

    def __init__(self, number: Number, detail: str) -> None:
        super().__init__(Code.BAD_REQUEST, detail)
        self.number = number


_STATUS_AND_NUMBER = {
    Code.KEY_MISSING: (400, Number.KEY_MISSING),
    Code.KEY_MALFORMED: (400, Number.BAD_VALUE),
    Code.KEY_UNKNOWN: (404, Number.KEY_UNKNOWN),
    Code.BAD_IMAGE: (400, Number.NO_FACE),
    Code.NO_FACE: (400, Number.NO_FACE),
    Code.UNUSABLE_FACE: (400, Number.NO_FACE),
    Code.SEVERAL_FACES: (400, Number.SEVERAL_FACES),
    Code.DIFFERENT_PERSON: (400, Number.OTHER),
    Code.ALREADY_ENROLLED: (400, Number.OTHER),
    Code.POOR_PHOTO: (400, Number.OTHER),  # code 28 has a fixed message, which would hide the cause
    Code.NOT_ENOUGH_DATA: (400, Number.OTHER),
    Code.INVALID_REQUEST: (400, Number.BAD_VALUE),
    Code.UNKNOWN_PERSON: (404, Number.UNKNOWN_SUBJECT),
    Code.NAME_TAKEN: (400, Number.SUBJECT_EXISTS),
    Code.UNKNOWN_PHOTO: (404, Number.UNKNOWN_IMAGE),
    Code.WRONG_METHOD: (404, Number.OTHER),
    Code.FAULT: (500, Number.ENGINE_FAILED),
    Code.UNAVAILABLE: (500, Number.ENGINE_FAILED),
}
# Clients compare these word for word.
_MESSAGES = {
    Number.NO_FACE: "No face is found in the given image",
    Number.SEVERAL_FACES: "More than one face in the source image",
}


def error_response(problem: Problem) -> Response:
    status, number = _STATUS_AND_NUMBER.get(problem.code, (problem.code.status, Number.OTHER))
    if isinstance(problem, BadRequest):
        number = problem.number
    return JSONResponse(
        {"message": _MESSAGES.get(number, problem.detail), "code": number}, status, problem.headers
    )
