"""What is announced: a row of the log at a camera or a door."""

import json
from dataclasses import asdict, dataclass
from typing import Literal, Self, TypeAlias

from sidelight.access import Attempt
from sidelight.types import Outcome

EventType: TypeAlias = Literal["accepted", "refused", "stranger"]


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    time: str
    camera: str | None
    door: str | None
    person: str | None
    outcome: str
    score: float | None
    liveness_checked: bool
    event_type: EventType
    """Home Assistant sorts events by a field of this name."""

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        is_refused = attempt.recognised or attempt.outcome == Outcome.NOT_LIVE
        return cls(
            attempt.id,
            attempt.at.isoformat(timespec="milliseconds"),
            attempt.camera,
            attempt.door,
            attempt.recognised,
            attempt.outcome,
            None if attempt.score is None else round(attempt.score, 2),
            attempt.live is not None,
            "accepted" if attempt.accepted else "refused" if is_refused else "stranger",
        )

    @property
    def place(self) -> str:
        return self.camera or self.door or ""

    def as_json(self) -> str:
        return json.dumps(asdict(self))
