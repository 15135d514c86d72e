"""What an admin watches and sets: attempts, lockouts, keys, retention and metrics."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.housekeeping import sweep
from sidelight.service.native.inputs import Name, PageSize, RowId, Words
from sidelight.service.native.session import Key

router = APIRouter(tags=["operation"], route_class=AdminRoute)


class Attempt(BaseModel):
    id: int
    at: datetime
    key: str = Field(description="The key's label.")
    action: str
    person: str | None = Field(description="Who was claimed or recognised; null once they are erased.")
    outcome: str = Field(description="A decision's outcome, or `locked_out`.")
    score: float | None
    live: bool | None = Field(description="Whether a challenge was passed; null if there was none.")


class Attempts(BaseModel):
    attempts: list[Attempt] = Field(description="Newest first.")
    next_before: int | None = Field(description="Pass it as `before` for the next page.")


class Lockout(BaseModel):
    person: str
    key: str
    key_id: int
    failures: float
    locked_until: datetime


class Lockouts(BaseModel):
    lockouts: list[Lockout]


class Keys(BaseModel):
    keys: list[Key]


class Retention(BaseModel):
    retention_days: float | None = Field(
        strict=True,
        examples=[None],
        description="Older photos and attempts are erased, and people left with no photo. Null keeps all.",
    )


@router.get("/v1/attempts")
def list_attempts(
    call: Admitted,
    person: Annotated[Name | None, Query()] = None,
    outcome: Words | None = None,
    before: RowId | None = None,
    limit: PageSize = 50,
) -> Attempts:
    found = call.service.attempts.newest(limit + 1, before=before, person=person, outcome=outcome)
    return Attempts(
        attempts=[Attempt(**asdict(each)) for each in found[:limit]],
        next_before=found[limit - 1].id if len(found) > limit else None,
    )


@router.get("/v1/lockouts")
def list_lockouts(call: Admitted) -> Lockouts:
    """The delays that are in force."""
    return Lockouts(lockouts=[Lockout(**asdict(each)) for each in call.service.attempts.lockouts()])


@router.delete("/v1/lockouts", status_code=204)
def lift_lockout(call: Admitted, person: Name, key_id: RowId | None = None) -> None:
    """Forget a person's failures, through one key or through all."""
    call.service.attempts.lift(call.service.gallery.person(person).name, key_id)


@router.get("/v1/keys")
def list_keys(call: Admitted) -> Keys:
    """Keys are made and revoked on the command line alone."""
    return Keys(keys=list(map(Key.of, call.service.keys.all())))


@router.get("/v1/settings")
def get_settings(call: Admitted) -> Retention:
    return Retention(retention_days=call.service.shared.retention())


@router.put("/v1/settings")
def set_settings(call: Admitted, retention: Retention) -> Retention:
    """A retention period takes effect at once, on every replica."""
    call.service.shared.set_retention(retention.retention_days)
    sweep(call.service)
    return retention


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(call: Admitted) -> Response:
    """This replica's figures, for Prometheus."""
    return Response(generate_latest(call.service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
