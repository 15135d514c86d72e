"""Whether to let someone in: liveness, tries, lockouts, doors and the log."""

from sidelight.access.access import Access
from sidelight.access.attempts import Answer, Attempt, Unlock
from sidelight.access.camera import CameraVisit
from sidelight.access.challenges import Challenge
from sidelight.access.changes import Change
from sidelight.access.checkpoint import Checkpoint
from sidelight.access.credentials import digest
from sidelight.access.doors import Door, Rule
from sidelight.access.errors import (
    AccessError,
    ChallengeInvalidError,
    ChallengeRequiredError,
    ForbiddenError,
    LivenessUnavailableError,
    LockedOutError,
    NotFoundError,
)
from sidelight.access.follower import Follower
from sidelight.access.groups import Group
from sidelight.access.keys import DEFAULT_RATE_LIMIT, Key, Role
from sidelight.access.kiosk import Step
from sidelight.access.liveness_policy import LivenessPolicy
from sidelight.access.lockouts import Lockout
from sidelight.access.log import Day, Filter
from sidelight.access.matching import Matching
from sidelight.access.outcomes import Refusal
from sidelight.access.retention import Due, Retention
from sidelight.access.rights import Rights
from sidelight.access.sessions import SESSION_SECONDS, Session

__all__ = [
    "DEFAULT_RATE_LIMIT",
    "SESSION_SECONDS",
    "Access",
    "AccessError",
    "Answer",
    "Attempt",
    "CameraVisit",
    "Challenge",
    "ChallengeInvalidError",
    "ChallengeRequiredError",
    "Change",
    "Checkpoint",
    "Day",
    "Door",
    "Due",
    "Filter",
    "Follower",
    "ForbiddenError",
    "Group",
    "Key",
    "LivenessPolicy",
    "LivenessUnavailableError",
    "LockedOutError",
    "Lockout",
    "Matching",
    "NotFoundError",
    "Refusal",
    "Retention",
    "Rights",
    "Role",
    "Rule",
    "Session",
    "Step",
    "Unlock",
    "digest",
]
