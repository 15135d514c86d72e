"""The refusals that are errors, because no face was judged or its result is withheld."""

import math

from sidelight.errors import InvalidArgumentError, SidelightError


class NotFoundError(InvalidArgumentError):
    """A door, group or key that does not exist."""


class AccessError(SidelightError):
    """A refused call, in words that the caller may see."""


class ForbiddenError(AccessError):
    """A call that this key may not make."""


class ChallengeRequiredError(AccessError):
    """An attempt without the head-turn challenge that its key or door asks for."""


class ChallengeInvalidError(AccessError):
    """A challenge that is used, expired or another key's."""


class LivenessUnavailableError(AccessError):
    """A check for prints that is required, where the weights for it cannot be had."""


class LockedOutError(AccessError):
    """An attempt during the wait that follows repeated failures."""

    def __init__(self, retry_after: float) -> None:
        super().__init__(wait_advice(retry_after))
        self.retry_after = retry_after


def wait_advice(seconds: float) -> str:
    whole = math.ceil(seconds)
    return f"Too many failed attempts; try again in {whole} second{'s' * (whole != 1)}."
