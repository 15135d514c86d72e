"""The causes of refusal that only the log tells apart."""

from dataclasses import replace
from enum import StrEnum

from sidelight.types import Decision, Outcome


class Refusal(StrEnum):
    NOT_ALLOWED = "not_allowed"
    OUT_OF_HOURS = "out_of_hours"
    SUSPENDED = "suspended"
    PAST_LAST_DAY = "past_last_day"
    SLOWED = "slowed"
    NOT_CHECKED = "not_checked"
    UNKNOWN_PERSON = "unknown_person"
    CHALLENGE_MISSING = "challenge_missing"
    CHALLENGE_INVALID = "challenge_invalid"
    CHALLENGE_EXPIRED = "challenge_expired"
    FORBIDDEN = "forbidden"


BY_RULE = frozenset({Refusal.NOT_ALLOWED, Refusal.OUT_OF_HOURS, Refusal.SUSPENDED, Refusal.PAST_LAST_DAY})


def refused(decision: Decision) -> Decision:
    """What a person is told when a rule keeps them out. Others may be watching, so not which rule."""
    advice = "You can't be let in here now. Ask whoever is in charge."
    return replace(decision, outcome=Outcome.REFUSED, person=None, score=None, advice=advice)
