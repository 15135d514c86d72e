"""What each person may do: their groups, their last day, and whether they are suspended."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from sidelight.access.clock import as_day
from sidelight.access.doors import Door
from sidelight.access.groups import Membership, group_named, person_named
from sidelight.access.hours import within
from sidelight.access.outcomes import Refusal
from sidelight.access.part import check_fields
from sidelight.gallery.restrictions import is_past_last_day
from sidelight.gallery.time_zone import zone_named
from sidelight.store.access import Row, doors, groups


@dataclass(frozen=True, slots=True)
class Rights:
    person: str
    groups: tuple[str, ...]
    suspended: bool
    last_day: date | None
    """They are let in until this day ends."""


class PeopleRights(Membership):
    def of(self, name: str) -> Rights:
        with self._database.reading() as connection:
            return _rights(connection, [person_named(connection, name, lock=False)])[0]

    def of_many(self, names: Iterable[str]) -> dict[str, Rights]:
        """For names as the gallery lists them. Those that are no longer enrolled are left out."""
        with self._database.reading() as connection:
            found = _rights(connection, groups.people_named(connection, set(names)))
        return {rights.person: rights for rights in found}

    def suspend(self, name: str) -> Rights:
        """Keep a person and their history, and let them in nowhere."""
        return self.change(name, suspended=True)

    def unsuspend(self, name: str) -> Rights:
        return self.change(name, suspended=False)

    def change(self, name: str, /, **fields: Any) -> Rights:
        """Set any of `suspended`, `last_day` and `groups`."""
        check_fields(fields, ("suspended", "last_day", "groups"))
        with self._database.writing() as connection:
            person = person_named(connection, name)
            if (suspended := bool(fields.get("suspended", person.suspended))) != bool(person.suspended):
                groups.restrict(connection, person.id, suspended=suspended)
                self._log(connection, "suspended" if suspended else "unsuspended", person_id=person.id)
            given = fields.get("last_day", person.last_day)
            if (last_day := None if given is None else as_day(given)) != person.last_day:
                groups.restrict(connection, person.id, last_day=last_day)
                self._log(connection, "set_last_day", detail=str(last_day or "none"), person_id=person.id)
            if "groups" in fields:
                self._set_groups(connection, person.id, fields["groups"] or ())
            return _rights(connection, [person_named(connection, name)])[0]

    def check(self, **fields: Any) -> None:
        """Refuse what `change` would refuse for anyone, and change nothing."""
        if fields.get("last_day") is not None:
            as_day(fields["last_day"])
        with self._database.reading() as connection:
            _groups_named(connection, fields.get("groups") or ())

    def _set_groups(self, connection: Connection, person_id: int, names: Iterable[str]) -> None:
        wanted = _groups_named(connection, names)
        for group in groups.memberships(connection, [person_id]):
            if group.id not in {each.id for each in wanted}:
                self._leave(connection, group, person_id)
        for group in wanted:
            self._join(connection, group, person_id)


def refusal_of(connection: Connection, person: Row, door: Door | None, now: float) -> Refusal | None:
    """The rule that keeps a person out now, if one does."""
    if person.suspended:
        return Refusal.SUSPENDED
    if is_past_last_day(connection, person, now, door.time_zone if door else None):
        return Refusal.PAST_LAST_DAY
    if door is None:
        return None
    if not (hours := doors.hours_of(connection, door.id, person.id)):
        return Refusal.NOT_ALLOWED
    moment = datetime.fromtimestamp(now, zone_named(door.time_zone))
    return None if any(within(each, moment) for each in hours) else Refusal.OUT_OF_HOURS


def barred(connection: Connection, names: Collection[str], door: Door | None) -> set[str]:
    """Those of these people whom a rule keeps out now."""
    people = groups.people_named(connection, names)
    return {person.name for person in people if refusal_of(connection, person, door, time.time())}


def _groups_named(connection: Connection, names: Iterable[str]) -> list[Row]:
    return [group_named(connection, name) for name in ([names] if isinstance(names, str) else names)]


def _rights(connection: Connection, people: Collection[Row]) -> list[Rights]:
    joined: dict[int, list[str]] = {person.id: [] for person in people}
    for group in groups.memberships(connection, list(joined)):
        joined[group.person_id].append(group.name)
    return [Rights(each.name, tuple(joined[each.id]), bool(each.suspended), each.last_day) for each in people]
