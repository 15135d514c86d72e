"""What a caller is told about each kind of exception."""

import logging
from collections.abc import Iterable

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from sidelight import access, errors, gallery
from sidelight.access.invitations import InvitationInvalidError
from sidelight.service.problems import Code, Problem, Skipped
from sidelight.service.wording import explain, field_of, sentence, without_force

_log = logging.getLogger(__name__)

_CODES: dict[type, Code] = {
    errors.ImageTooLargeError: Code.TOO_LARGE,
    errors.ImageError: Code.BAD_IMAGE,
    errors.NoFaceError: Code.NO_FACE,
    errors.SeveralFacesError: Code.SEVERAL_FACES,
    errors.DuplicateFaceError: Code.ALREADY_ENROLLED,
    errors.DifferentPersonError: Code.DIFFERENT_PERSON,
    errors.PoorPhotoError: Code.POOR_PHOTO,
    errors.UnusableFaceError: Code.UNUSABLE_FACE,
    errors.UnknownPersonError: Code.UNKNOWN_PERSON,
    errors.UnknownPhotoError: Code.UNKNOWN_PHOTO,
    errors.NameTakenError: Code.NAME_TAKEN,
    errors.NotEnoughDataError: Code.NOT_ENOUGH_DATA,
    errors.InvalidArgumentError: Code.INVALID_REQUEST,
    access.NotFoundError: Code.NOT_FOUND,
    access.LockedOutError: Code.LOCKED_OUT,
    access.ChallengeRequiredError: Code.CHALLENGE_REQUIRED,
    access.ChallengeInvalidError: Code.CHALLENGE_INVALID,
    access.ForbiddenError: Code.FORBIDDEN,
    access.LivenessUnavailableError: Code.LIVENESS_UNAVAILABLE,
    InvitationInvalidError: Code.INVITATION_INVALID,
}
# The library names only the cause of these.
_NEXT_STEPS = {
    Code.TOO_LARGE: "Make the picture smaller.",
    Code.BAD_IMAGE: "Choose another picture.",
    Code.NO_FACE: "Choose a photo in which the face is large and clear.",
}
# These replace the library's words, which repeat what was sent and may suggest someone else's name.
_DETAILS = {
    Code.UNKNOWN_PERSON: "Nobody is enrolled under that name. Check its spelling and its capitals.",
    Code.UNKNOWN_PHOTO: "There is no such photo. It may have been erased: list the photos again.",
}
_ROUTING = {
    404: (Code.NOT_FOUND, "There is nothing at this address. The calls are listed at /docs."),
    405: (Code.WRONG_METHOD, "This address takes another method. The calls are listed at /docs."),
}
_UNREADABLE = Code.BAD_REQUEST, "The request's body cannot be read. Compare it with the examples at /docs."
_SEE_THE_OUTPUT = "An admin will find the cause in what `sidelight serve` has printed."


def problem_of(error: Exception) -> Problem:
    """Paths, addresses and tracebacks go to the log alone."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError | ValidationError):
        faults = error.errors()[:5]
        detail = " ".join(dict.fromkeys(map(explain, faults)))
        return Problem(Code.INVALID_REQUEST, detail, field=field_of(faults[0]))
    if isinstance(error, HTTPException):
        problem = Problem(*_ROUTING.get(error.status_code, _UNREADABLE))
        problem.headers.update(error.headers or {})
        return problem
    if isinstance(error, errors.StoreError | errors.ModelError):
        _log.error("%s", error)
        return Problem(Code.UNAVAILABLE, f"The gallery cannot be used now. {_SEE_THE_OUTPUT}", retry_after=1)
    if code := next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), None):
        return Problem(
            code,
            _DETAILS.get(code) or f"{sentence(str(error))} {_NEXT_STEPS.get(code, '')}".strip(),
            retry_after=getattr(error, "retry_after", None),
            other_person=getattr(error, "other", None),
            skipped=skipped_of(getattr(error, "skipped", ())) or None,
        )
    _log.error("A request failed", exc_info=error)
    return Problem(Code.FAULT, f"The request failed through a fault in sidelight. {_SEE_THE_OUTPUT}")


def skipped_of(inputs: Iterable[gallery.Skipped]) -> list[Skipped]:
    def one(skipped: gallery.Skipped, problem: Problem) -> Skipped:
        return Skipped(
            image=skipped.image,
            index=skipped.position,
            reason=without_force(problem.detail),
            code=problem.code.word,
            other_person=problem.members.get("other_person"),
        )

    return [one(each, problem_of(each.error)) for each in inputs]
