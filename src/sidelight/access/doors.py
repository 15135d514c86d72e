"""Doors: which groups may enter and when, how sure a match must be, and the relay that unlocks."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, TypeAlias

from sqlalchemy import Connection

from sidelight import liveness
from sidelight.access.errors import NotFoundError
from sidelight.access.groups import group_named
from sidelight.access.hours import check_hours
from sidelight.access.liveness_policy import LivenessPolicy, check_policy
from sidelight.access.part import Part, check_choice, check_fields, check_label, describe, is_label
from sidelight.access.relay import check_url, shown_url
from sidelight.gallery import NameTakenError
from sidelight.gallery.time_zone import site_time_zone, zone_named
from sidelight.store.access import Row, doors, keys
from sidelight.store.erasure import note_erasure

Allowed: TypeAlias = Iterable[str] | Mapping[str, str | None]
"""Groups, or the hours of each group."""

_FIELDS = ("name", "allow", "time_zone", "liveness", "fmr", "fpir", "unlock_url", "unlock_method")


@dataclass(frozen=True, slots=True)
class Rule:
    group: str
    hours: str | None
    """None is always."""

    def __str__(self) -> str:
        return f"{self.group} ({self.hours})" if self.hours else self.group


@dataclass(frozen=True, slots=True)
class Door:
    id: int
    name: str
    allow: tuple[Rule, ...]
    time_zone: str
    liveness: LivenessPolicy
    fmr: float | None
    fpir: float | None
    """None takes the gallery's rate."""
    unlock_url: str | None
    """With *** for each part that may hold a secret."""
    unlock_method: str
    removed: bool

    @property
    def allowed(self) -> str:
        """The rules, in words."""
        return ", ".join(map(str, self.allow)) or "nobody"

    @property
    def hours_by_group(self) -> dict[str, str | None]:
        return {rule.group: rule.hours for rule in self.allow}


class Doors(Part):
    def add(
        self,
        name: str,
        *,
        allow: Allowed = (),
        time_zone: str | None = None,
        liveness: LivenessPolicy = "required",
        fmr: float | None = None,
        fpir: float | None = None,
        unlock_url: str | None = None,
        unlock_method: Literal["GET", "POST"] = "GET",
    ) -> Door:
        """A door allows nobody but the members of the groups in `allow`."""
        fields = {"name": name, "time_zone": time_zone, "liveness": liveness, "fmr": fmr, "fpir": fpir}
        fields |= {"unlock_url": unlock_url, "unlock_method": unlock_method}
        with self._database.writing() as connection:
            door_id = doors.add(connection, **self._checked(connection, fields))
            if door_id is None:
                raise _taken(name)
            doors.set_rules(connection, door_id, _rules(connection, allow))
            door = door_by_id(connection, door_id)
            given = [field for field in _FIELDS[1:] if getattr(door, field)]
            self._log(connection, "added_door", door.name, _described(door, given))
        return door

    def change(self, door: str, /, **fields: Any) -> Door:
        """Set any of what `add` takes. A new `allow` replaces the old."""
        check_fields(fields, _FIELDS)
        with self._database.writing() as connection:
            old = door_by_id(connection, door_id_of(connection, door, lock=True))
            columns = self._checked(connection, fields)
            if "name" in columns and doors.id_of(connection, columns["name"]) not in (None, old.id):
                raise _taken(columns["name"])
            if "allow" in columns:
                doors.set_rules(connection, old.id, _rules(connection, columns.pop("allow") or ()))
            if columns:
                doors.change(connection, old.id, **columns)
            new = door_by_id(connection, old.id)
            # Two URLs can differ only in what is not shown.
            changed = [each for each in fields if getattr(old, each) != getattr(new, each)]
            if "unlock_url" in fields and old.unlock_url:
                changed.append("unlock_url")
                note_erasure(connection)
            if changed:
                self._log(connection, "changed_door", old.name, _described(new, changed))
        self._gallery.finish_erasures()
        return new

    def remove(self, name: str) -> None:
        """Its keys and kiosks are revoked, and its cameras let nobody in. Its rows stay in the log."""
        with self._database.writing() as connection:
            door = door_by_id(connection, door_id_of(connection, name, lock=True))
            doors.set_rules(connection, door.id, {})
            doors.change(connection, door.id, name_in_use=None, unlock_url=None)
            tied = keys.of_door(connection, door.id)
            for key in tied:
                keys.revoke(connection, key.id, time.time())
            revoked = ", ".join(f"key {key.id}" for key in tied)
            self._log(connection, "removed_door", door.name, revoked and f"revoked {revoked}")
            if door.unlock_url:
                note_erasure(connection)
        self._gallery.finish_erasures()

    def get(self, name: str) -> Door:
        with self._database.reading() as connection:
            return door_by_id(connection, door_id_of(connection, name))

    def by_id(self, door_id: int) -> Door:
        """Also one that was removed."""
        with self._database.reading() as connection:
            return door_by_id(connection, door_id)

    def all(self) -> list[Door]:
        with self._database.reading() as connection:
            return [_door(list(rows)) for _, rows in groupby(doors.in_use(connection), lambda row: row.id)]

    def warning(self, door: Door) -> str | None:
        if door.liveness == "required" and not liveness.available():
            return (
                f"{liveness.NO_WEIGHTS} Until then, this door's page asks for the head-turn challenge, "
                "and API calls without a challenge get an error."
            )
        return None

    def camera_warning(self, door: Door) -> str | None:
        if door.removed:
            cause = "it has been removed."
        elif door.liveness == "challenge":
            cause = "it asks for the head-turn challenge, which needs a screen."
        elif door.liveness != "off" and not liveness.available():
            cause = f"faces cannot be checked. {liveness.NO_WEIGHTS}"
        else:
            return None
        return f"Faces are announced, but the door stays shut: {cause}"

    def _checked(self, connection: Connection, fields: Mapping[str, Any]) -> dict[str, Any]:
        columns = dict(fields)
        if "name" in columns:
            columns["name"] = check_label(columns["name"], "a door's name")
        if "time_zone" in columns:
            columns["time_zone"] = zone_named(columns["time_zone"] or site_time_zone(connection)).key
        if columns.get("unlock_url") is not None:
            columns["unlock_url"] = check_url(columns["unlock_url"])
        check_policy(columns.get("liveness", "required"))
        check_choice(columns.get("unlock_method", "GET"), ("GET", "POST"), "the unlock method")
        self._gallery.using(fmr=columns.get("fmr"), fpir=columns.get("fpir"))  # refuses what is no rate
        return columns


def door_id_of(connection: Connection, name: str, *, lock: bool = False) -> int:
    if is_label(name) and (door_id := doors.id_of(connection, name, lock=lock)):
        return door_id
    raise no_such_door(name)


def door_by_id(connection: Connection, door_id: int) -> Door:
    if rows := doors.by_id(connection, door_id):
        return _door(rows)
    raise no_such_door(door_id)


def no_such_door(name: object) -> NotFoundError:
    return NotFoundError(f"there is no door {name!r:.110}; add it first, or check its name")


def _door(rows: Sequence[Row]) -> Door:
    row = rows[0]
    allow = tuple(Rule(each.group, each.hours) for each in rows if each.group)
    terms = row.time_zone, row.liveness, row.fmr, row.fpir
    relay = row.unlock_url and shown_url(row.unlock_url), row.unlock_method
    return Door(row.id, row.name, allow, *terms, *relay, removed=row.name_in_use is None)


def _rules(connection: Connection, allow: Allowed) -> dict[int, str | None]:
    hours = (
        allow if isinstance(allow, Mapping) else dict.fromkeys([allow] if isinstance(allow, str) else allow)
    )
    return {group_named(connection, group).id: check_hours(each) for group, each in hours.items()}


def _described(door: Door, fields: Iterable[str]) -> str:
    return describe({field: door.allowed if field == "allow" else getattr(door, field) for field in fields})


def _taken(name: str) -> NameTakenError:
    return NameTakenError(f"there is a door {name!r} already")
