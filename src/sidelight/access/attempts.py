"""A row of the log, where it came from, and the answer that goes with it."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from sidelight.access.clock import utc
from sidelight.access.doors import Door
from sidelight.access.keys import Key, Role
from sidelight.access.outcomes import BY_RULE, Refusal
from sidelight.types import Decision, Outcome

_RECOGNISED = BY_RULE | {Outcome.MATCH, Refusal.NOT_CHECKED, Refusal.SLOWED}


class Unlock(StrEnum):
    SENT = "sent"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """The call is under way, or the process ended before it could log the result."""


@dataclass(frozen=True, slots=True)
class Attempt:
    id: int
    at: datetime
    action: str
    outcome: str
    person: str | None
    """Who was claimed or shown; None for a stranger, and once they are erased."""
    erased: bool
    key: str | None
    key_id: int | None
    door: str | None
    camera: str | None
    score: float | None
    live: bool | None
    """None if that was not checked."""
    tries: int
    """How many faces or frames the row stands for."""
    unlock: Unlock | None
    unlock_error: str | None

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> Self:
        derived: dict[str, Any] = {
            "at": utc(row["at"]),
            "erased": row["had_person"] and row["person_id"] is None,
            "unlock": row["unlock"] and Unlock(row["unlock"]),
        }
        return cls(**{name: row[name] for name in _STORED}, **derived)

    @property
    def accepted(self) -> bool:
        return self.outcome == Outcome.MATCH

    @property
    def recognised(self) -> str | None:
        """The name, if the face was that person's: not a name that was only claimed, nor that of a print."""
        seen = self.outcome in _RECOGNISED or (self.outcome == Outcome.LOCKED_OUT and self.live)
        return self.person if seen else None


_STORED = [field.name for field in fields(Attempt) if field.name not in ("at", "erased", "unlock")]


@dataclass(frozen=True, slots=True)
class Source:
    """Through what attempts come."""

    key: Key | None = None
    door: Door | None = None
    camera: str | None = None

    @property
    def name(self) -> str:
        """Failures are counted under it, so trouble at one device spares the door's others."""
        if self.key:
            return f"key {self.key.id}"
        if self.camera is not None:
            return f"camera {self.camera}"
        return f"door {self.door.id}" if self.door else "library"

    @property
    def trusted(self) -> bool:
        """Whoever holds any other key picks the picture, and could pick one that cannot be checked."""
        return self.key is None or self.key.role is Role.ADMIN

    @property
    def ids(self) -> dict[str, int | None]:
        return {"key_id": self.key.id if self.key else None, "door_id": self.door.id if self.door else None}


@dataclass(frozen=True, slots=True)
class Answer:
    """Whether someone is let in. It is true only when they are."""

    decision: Decision
    """What they may be told."""
    attempt: Attempt | None = None
    """The log's row, which has the true cause of a refusal."""
    retry_after: float | None = None
    """The seconds to wait, after the outcome `locked_out`."""
    unlocking: "Future[bool] | None" = None

    @property
    def unlocked(self) -> bool | None:
        """Whether the relay confirmed, waiting for it if need be. None if no relay was called."""
        if self.unlocking:
            return self.unlocking.result()
        unlock = self.attempt.unlock if self.attempt else None
        return None if unlock in (None, Unlock.UNKNOWN) else unlock is Unlock.SENT

    def __bool__(self) -> bool:
        return self.decision.accepted
