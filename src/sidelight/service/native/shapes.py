"""The library's values as JSON."""

import asyncio
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from sidelight import access, gallery, types
from sidelight.quality.coverage import Coverage, coverage
from sidelight.service.failures import skipped_of
from sidelight.service.problems import Skipped
from sidelight.service.settings import MAX_IMAGES
from sidelight.vision.decode import MAX_PIXELS


class Box(BaseModel):
    left: float
    top: float
    right: float
    bottom: float


class Point(BaseModel):
    x: float
    y: float


class Light(BaseModel):
    level: float = Field(description="From 0 (black) to 1 (white).")
    balance: float = Field(description="From -1 (lit from the picture's right) to 1 (from its left).")
    side: types.LightSide


class Face(BaseModel):
    box: Box = Field(description="In pixels of the picture as displayed.")
    landmarks: list[Point] = Field(description="Eyes, nose tip and mouth corners, from the picture's left.")
    confidence: float
    yaw: float = Field(description="Degrees; positive when the nose points to the picture's left.")
    pitch: float = Field(description="Degrees; positive when the nose points up.")
    roll: float = Field(description="Degrees; positive when the head leans clockwise.")
    light: Light
    covers: tuple[str, ...] = Field(description="The angles and light sides that this face would cover.")

    @classmethod
    def of(cls, face: types.Face) -> Self:
        return cls(
            box=Box(**face.box._asdict()),
            landmarks=[Point(x=x, y=y) for x, y in face.landmarks],
            confidence=face.confidence,
            yaw=face.yaw,
            pitch=face.pitch,
            roll=face.roll,
            light=Light(level=face.light.level, balance=face.light.balance, side=face.light.side),
            covers=coverage([face]).covered,
        )


class Liveness(BaseModel):
    checked: bool = Field(description="If not, a photo of the person could have passed.")
    passed: bool | None = None
    reason: str | None = Field(default=None, description="Why it failed, or why it was not checked.")

    @classmethod
    def of(cls, result: types.Liveness) -> Self:
        return cls(checked=result.checked, passed=result.passed, reason=result.reason)


class Decision(BaseModel):
    accepted: bool
    outcome: str = Field(description="`match`, or why not. Only an admin is told which rule refused.")
    person: str | None = Field(description="Null unless the face was accepted.")
    score: float | None = Field(description="-log10 of the chance that a stranger would score as high.")
    threshold: float | None = Field(description="The score that was needed.")
    advice: str | None = Field(description="After a refusal, what to do about it.")
    face: Face | None
    liveness: Liveness
    unlocked: bool | None = Field(
        description="Whether the door's relay was reached; null if none was called."
    )
    retry_after: float | None = Field(description="With `locked_out`, the seconds to wait.")

    @classmethod
    async def of(cls, answer: access.Answer, *, for_admin: bool = False) -> Self:
        """Waits for the relay, without holding a thread."""
        decision = answer.decision
        by_rule = for_admin and decision.outcome is types.Outcome.REFUSED
        return cls(
            accepted=decision.accepted,
            outcome=answer.attempt.outcome if by_rule and answer.attempt else decision.outcome,
            person=decision.person,
            score=decision.score,
            threshold=decision.threshold,
            advice=decision.advice,
            face=Face.of(decision.face) if decision.face else None,
            liveness=Liveness.of(decision.liveness),
            unlocked=await asyncio.shield(asyncio.wrap_future(answer.unlocking))
            if answer.unlocking
            else None,
            retry_after=answer.retry_after,
        )


class Enrollment(BaseModel):
    person: str
    added: list[str] = Field(description="The new photos' ids.")
    duplicates: list[str] = Field(description="The ids of photos that the person already had.")
    skipped: list[Skipped]
    coverage: Coverage

    @classmethod
    def of(cls, report: gallery.EnrollReport) -> Self:
        return cls(
            person=report.person,
            added=[photo.id for photo in report.added],
            duplicates=[photo.id for photo in report.duplicates],
            skipped=skipped_of(report.skipped),
            coverage=report.coverage,
        )


class Key(BaseModel):
    id: int
    label: str
    role: access.Role
    door: str | None
    liveness: str | None = Field(description="Null: the door's, or `auto`.")
    require_challenge: bool
    rate_limit: float = Field(description="Tries a second.")
    may_erase_everyone: bool
    created_at: datetime
    revoked_at: datetime | None

    @classmethod
    def of(cls, key: access.Key) -> Self:
        return cls.model_validate(key, from_attributes=True)


class Limits(BaseModel):
    body_bytes: int
    pixels: int = MAX_PIXELS
    images: int = MAX_IMAGES
