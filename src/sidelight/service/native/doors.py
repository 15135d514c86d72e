"""Groups of people, and the doors that allow them."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from sidelight import access
from sidelight.access import Group, LivenessPolicy
from sidelight.service.gate import AdminRoute, Admitted, Call
from sidelight.service.native.inputs import Body, Name, Words, unchanged
from sidelight.service.problems import Code, Problem

router = APIRouter(prefix="/v1", tags=["doors"], route_class=AdminRoute)


class Groups(BaseModel):
    groups: list[Group]


class NewGroup(Body):
    name: Words
    members: tuple[Name, ...] = ()


class GroupChange(Body):
    name: Words = unchanged()
    add: tuple[Name, ...] = ()
    remove: tuple[Name, ...] = ()


class Rule(Body):
    group: Words
    hours: Words | None = Field(None, description="Null is always.", examples=["mon-fri 08:00-18:00"])


class DoorChange(Body):
    name: Words = unchanged()
    allow: list[Rule] = unchanged("It replaces the list. A door with none allows nobody.")
    time_zone: Words | None = None
    liveness: LivenessPolicy = unchanged()
    fmr: float | None = None
    fpir: float | None = None
    unlock_url: str | None = Field(
        None, max_length=2000, description="A browser needs a fresh sign-in for it."
    )
    unlock_method: Literal["GET", "POST"] = unchanged()


class NewDoor(DoorChange):
    name: Words


class Door(BaseModel):
    name: str
    allow: list[Rule]
    time_zone: str
    liveness: str
    fmr: float | None = Field(description="Null: the service's own.")
    fpir: float | None
    unlock_url: str | None = Field(description="With its secrets hidden.")
    unlock_method: str
    warning: str | None = None


class Doors(BaseModel):
    doors: list[Door]


@router.get("/groups")
def list_groups(call: Admitted) -> Groups:
    return Groups(groups=call.access.groups.all())


@router.post("/groups", status_code=201)
def create_group(call: Admitted, new: NewGroup) -> Group:
    return call.access.groups.create(new.name, *new.members)


@router.patch("/group")
def change_group(call: Admitted, name: Words, change: GroupChange) -> Group:
    return call.access.groups.change(name, name=change.name, add=change.add, drop=change.remove)


@router.delete("/group", status_code=204)
def remove_group(call: Admitted, name: Words) -> None:
    """Its people stay enrolled."""
    call.access.groups.remove(name)


@router.get("/doors")
def list_doors(call: Admitted) -> Doors:
    return Doors(doors=[_described(call, door) for door in call.access.doors.all()])


@router.post("/doors", status_code=201)
def create_door(call: Admitted, new: NewDoor) -> Door:
    return _described(call, call.access.doors.add(**_settings(call, new)))


@router.patch("/door")
def change_door(call: Admitted, name: Words, change: DoorChange) -> Door:
    """Fields that are left out stay as they are."""
    return _described(call, call.access.doors.change(name, **_settings(call, change)))


@router.delete("/door", status_code=204)
def remove_door(call: Admitted, name: Words) -> None:
    """Its keys and kiosks are revoked. Its attempts stay in the log."""
    call.access.doors.remove(name)


def _settings(call: Call, change: DoorChange) -> dict[str, Any]:
    given = change.given()
    if change.unlock_url is not None:
        call.require_fresh_sign_in()
    if "allow" in given:
        given["allow"] = {rule.group: rule.hours for rule in change.allow}
        if len(given["allow"]) < len(change.allow):
            raise Problem(Code.INVALID_REQUEST, "List each group once, with all its hours.", field="allow")
    return given


def _described(call: Call, door: access.Door) -> Door:
    described = Door.model_validate(door, from_attributes=True)
    described.warning = call.access.doors.warning(door)
    return described
