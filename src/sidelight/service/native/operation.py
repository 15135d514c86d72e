"""Running the service: its settings, what is still to be set up, and its metrics."""

import zoneinfo
from typing import Annotated, Any

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from sidelight.access import Due, Role
from sidelight.access.invitations import Invitations
from sidelight.cameras.registry import Cameras
from sidelight.gallery.time_zone import zone_named
from sidelight.service.gate import AdminRoute, Admitted, Call, MetricsRoute
from sidelight.service.housekeeping import sweep
from sidelight.service.native.downloads import file_answer
from sidelight.service.native.inputs import Body, Words
from sidelight.service.problems import Code, Problem, WouldErase
from sidelight.service.retention import RetentionChange
from sidelight.service.wording import sentence

router = APIRouter(prefix="/v1", tags=["operation"], route_class=AdminRoute)
monitoring = APIRouter(tags=["operation"], route_class=MetricsRoute)

_NAMES_SHOWN = 20
_PERIODS = {"log_retention_days": "log_days", "face_retention_days": "face_days", "retention_days": "both"}
_Days = Annotated[float | None, Field(strict=True, examples=[None])]


class Settings(BaseModel):
    time_zone: str
    log_retention_days: float | None = Field(description="Older attempts are erased. Null keeps all.")
    face_retention_days: float | None = Field(description="Whoever has not matched for this long is erased.")
    retention_days: float | None = Field(description="Both periods if they are the same, and otherwise null.")
    consent_statement: str = Field(description="What an invited person is asked to agree to.")


class SettingsChange(Body):
    time_zone: Words | None = Field(None, description="Null is this machine's.")
    log_retention_days: _Days = None
    face_retention_days: _Days = None
    retention_days: _Days = Field(None, description="It sets each period that is not given by itself.")
    consent_statement: str | None = Field(None, description="Null is the built-in one.")
    confirm: bool = Field(False, strict=True, description="Set a period even though it erases something now.")


class TimeZones(BaseModel):
    time_zones: list[str]


class Overview(BaseModel):
    people: int
    people_needing_photo: int
    groups: int
    doors: int
    doors_allowing_nobody: int
    kiosks: int
    cameras: int
    invitations_waiting: int
    attempts: bool = Field(description="Whether anyone has tried yet.")


@router.get("/settings")
def get_settings(call: Admitted) -> Settings:
    access = call.access
    kept = access.retention.get()
    return Settings(
        time_zone=access.settings.time_zone(),
        log_retention_days=kept.log_days,
        face_retention_days=kept.face_days,
        retention_days=kept.log_days if kept.log_days == kept.face_days else None,
        consent_statement=Invitations(access).consent_statement(),
    )


@router.put("/settings")
def set_settings(call: Admitted, change: SettingsChange) -> Settings:
    """Fields that are left out stay. A period that would erase something gets 409 until it is confirmed."""
    access, given = call.access, change.given()
    if change.time_zone is not None:
        zone_named(change.time_zone)  # before anything is changed
    retention = RetentionChange.of(access, _periods(call, given))
    if retention.due and retention.needs_confirming and not change.confirm:
        raise _would_erase(retention.due)
    if "consent_statement" in given:
        Invitations(access).set_consent_statement(change.consent_statement)
    if "time_zone" in given:
        access.settings.set_time_zone(change.time_zone)
    retention.apply(access)
    if given.keys() & _PERIODS:
        sweep(call.service)
    return get_settings(call)


@router.get("/time-zones")
def list_time_zones() -> TimeZones:
    return TimeZones(time_zones=sorted(zoneinfo.available_timezones() - {"localtime", "Factory"}))


@router.get("/overview")
def get_overview(call: Admitted) -> Overview:
    """What has been set up so far, and what waits for an admin."""
    access, gallery = call.access, call.gallery
    doors = access.doors.all()
    return Overview(
        people=gallery.count_people(),
        people_needing_photo=gallery.count_people(needing_photo=True),
        groups=len(access.groups.all()),
        doors=len(doors),
        doors_allowing_nobody=sum(not door.allow for door in doors),
        kiosks=sum(key.role is Role.KIOSK and not key.revoked_at for key in access.keys.all()),
        cameras=len(Cameras(gallery).all()),
        invitations_waiting=Invitations(access).count_waiting(),
        attempts=bool(access.log.page(limit=1)),
    )


@monitoring.get("/metrics", **file_answer("text/plain"))
async def metrics(call: Admitted) -> Response:
    """This replica's figures, for Prometheus. A key with the role `metrics` opens nothing else."""
    return Response(generate_latest(call.service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _periods(call: Call, given: dict[str, Any]) -> dict[str, float | None]:
    """When the settings come back whole, only the periods that were edited count."""
    fields = given.keys() & _PERIODS
    if len(fields) == len(_PERIODS):
        current = get_settings(call)
        fields = {field for field in fields if given[field] != getattr(current, field)}
    return {_PERIODS[field]: given[field] for field in fields}


def _would_erase(due: Due) -> Problem:
    names = list(due.people[:_NAMES_SHOWN])
    erased = WouldErase(
        attempts=due.attempts, changes=due.changes, photos=due.photos, people=len(due.people), names=names
    )
    detail = f'{sentence(str(due))} Nothing was changed. To go ahead, send it again with "confirm": true.'
    return Problem(Code.WOULD_ERASE, detail, would_erase=erased)
