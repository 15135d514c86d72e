"""What an admin looks up: attempts, each day's first and last time, changes and lockouts."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from sidelight.access import Change, Day, Filter, Lockout
from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.native.downloads import download, file_answer
from sidelight.service.native.inputs import Name, PageSize, RowId, Words

router = APIRouter(prefix="/v1", tags=["log"], route_class=AdminRoute)

_CSV = "text/csv"
_Moment = Annotated[Words | None, Query(description="A date, or a date and time, in ISO 8601.")]


async def _filter(
    *,
    since: _Moment = None,
    until: _Moment = None,
    person: Annotated[Name | None, Query(description="A whole name, or else a part of one.")] = None,
    search: Annotated[Words | None, Query(description="Part of a name.")] = None,
    door: Words | None = None,
    camera: Words | None = None,
    key_id: RowId | None = None,
    accepted: bool | None = None,
    outcome: Words | None = None,
    time_zone: Annotated[Words | None, Query(description="By default the door's, or the setting.")] = None,
) -> Filter:
    return Filter(**locals())


Filtered = Annotated[Filter, Depends(_filter)]


class Attempt(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    at: datetime
    key: str | None = Field(description="The key's label; null for a camera, Python or the command line.")
    key_id: int | None
    door: str | None
    camera: str | None
    action: str
    person: str | None = Field(description="Who was claimed or recognised; null once they are erased.")
    erased: bool = Field(description="It tells an erased person from a stranger.")
    outcome: str
    accepted: bool
    score: float | None
    live: bool | None = Field(description="Whether liveness was passed; null if it was not checked.")
    tries: int = Field(description="The faces or embeddings that this row stands for.")
    unlock: str | None = Field(
        description="`sent`, `failed` or `unknown`; null if no relay was to be called."
    )
    unlock_error: str | None


class Paged(BaseModel):
    next_before: int | None = Field(description="Pass it as `before` for the next page.")


class Attempts(Paged):
    attempts: list[Attempt] = Field(description="Newest first.")
    time_zone: str


class Changes(Paged):
    changes: list[Change] = Field(description="Newest first.")


class Days(BaseModel):
    days: list[Day]
    time_zone: str


class Lockouts(BaseModel):
    lockouts: list[Lockout]


@router.get("/attempts", response_model=Attempts)
def list_attempts(call: Admitted, wanted: Filtered, before: RowId | None = None, limit: PageSize = 50) -> Any:
    log = call.access.log
    rows = log.page(wanted, before=before, limit=limit + 1)
    return _page("attempts", rows, limit) | {"time_zone": log.time_zone(wanted)}


@router.get("/attempts.csv", **file_answer(_CSV))
def download_attempts(call: Admitted, wanted: Filtered) -> Response:
    """Oldest first, in local time."""
    return download(call.access.log.csv(wanted), "attempts.csv", _CSV)


@router.get("/days", response_model=Days)
def list_days(call: Admitted, wanted: Filtered) -> Any:
    """Each person's first and last accepted attempt on each day, in local time."""
    return {"days": call.access.log.days(wanted), "time_zone": call.access.log.time_zone(wanted)}


@router.get("/days.csv", **file_answer(_CSV))
def download_days(call: Admitted, wanted: Filtered) -> Response:
    return download(call.access.log.days_csv(wanted), "days.csv", _CSV)


@router.get("/changes", response_model=Changes)
def list_changes(call: Admitted, before: RowId | None = None, limit: PageSize = 50) -> Any:
    """Who enrolled, renamed, exported or erased someone, or changed a door, a key or a setting."""
    return _page("changes", call.access.changes.page(before=before, limit=limit + 1), limit)


@router.get("/lockouts", response_model=Lockouts)
def list_lockouts(call: Admitted, counting: Annotated[bool, Query(alias="all")] = False) -> Any:
    """The waits that are in force. With `all`, also the runs of failures that are still being counted."""
    return {"lockouts": call.access.lockouts.all(counting=counting)}


@router.delete("/lockouts", status_code=204)
def lift_lockout(call: Admitted, person: Name, key_id: RowId | None = None) -> None:
    """Forget a person's failures, through one key or through all."""
    call.access.lockouts.lift(person, key_id)


def _page(name: str, rows: list[Any], limit: int) -> dict[str, Any]:
    """`rows` holds one more than the limit if there is a next page."""
    return {name: rows[:limit], "next_before": rows[limit - 1].id if len(rows) > limit else None}
