"""The causes of refusal that only the log tells apart."""

from enum import StrEnum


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
