"""The library's values as JSON."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from sidelight import gallery, types
from sidelight.liveness import Liveness as CheckedLiveness
from sidelight.quality.coverage import Coverage, coverage
from sidelight.service.checkpoint import Answer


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
    checked: bool = Field(description="False without a challenge: a photo of the person may then pass.")
    passed: bool | None = None
    reason: str | None = None

    @classmethod
    def of(cls, result: CheckedLiveness | None) -> Self:
        if result is None:
            return cls(checked=False)
        return cls(checked=True, passed=result.passed, reason=result.reason)


class Decision(BaseModel):
    accepted: bool
    outcome: types.Outcome | Literal["not_live"]
    person: str | None = Field(description="Null unless the face was accepted.")
    score: float | None = Field(description="-log10 of the chance that a stranger would score as high.")
    threshold: float | None = Field(description="The score that was needed.")
    advice: str | None = Field(description="After a refusal, what to do about it.")
    face: Face | None
    liveness: Liveness

    @classmethod
    def of(cls, answer: Answer) -> Self:
        decision = answer.decision
        return cls(
            accepted=decision.accepted,
            outcome=answer.outcome,
            person=decision.person,
            score=decision.score,
            threshold=decision.threshold,
            advice=decision.advice,
            face=Face.of(decision.face) if decision.face else None,
            liveness=Liveness.of(answer.liveness),
        )


class Photo(BaseModel):
    id: str
    person: str
    enrolled_at: datetime
    source: str = Field(description="Through what it was enrolled.")
    consent: str
    face: Face

    @classmethod
    def of(cls, photo: gallery.Photo) -> Self:
        return cls(
            id=photo.id,
            person=photo.person,
            enrolled_at=photo.enrolled_at,
            source=photo.source,
            consent=photo.consent,
            face=Face.of(photo.face),
        )


class Person(BaseModel):
    name: str
    coverage: Coverage
    photos: list[Photo]

    @classmethod
    def of(cls, person: gallery.Person) -> Self:
        return cls(name=person.name, coverage=person.coverage, photos=list(map(Photo.of, person.photos)))
