"""Doors, and the groups that each allows."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sidelight.store.access import Row, insert
from sidelight.store.access_tables import door_rules, doors, groups, members
from sidelight.store.names import folded

# A row for each rule of each door, and one with no group for a door that has none.
_DOORS = (
    select(doors, groups.c.name.label("group"), door_rules.c.hours)
    .select_from(doors.outerjoin(door_rules).outerjoin(groups))
    .order_by(doors.c.folded_name, doors.c.id, groups.c.folded_name)
)
_BY_ID = _DOORS.where(doors.c.id == bindparam("id"))
_HOURS_OF = (
    select(door_rules.c.hours)
    .join(members, members.c.group_id == door_rules.c.group_id)
    .where(door_rules.c.door_id == bindparam("door"), members.c.person_id == bindparam("person"))
)


def in_use(connection: Connection) -> Sequence[Row]:
    return connection.execute(_DOORS.where(doors.c.name_in_use.is_not(None))).all()


def by_id(connection: Connection, door_id: int) -> Sequence[Row]:
    return connection.execute(_BY_ID, {"id": door_id}).all()


def id_of(connection: Connection, name: str, *, lock: bool = False) -> int | None:
    query = select(doors.c.id).where(doors.c.name_in_use == folded(name))
    door_id: int | None = connection.scalar(query.with_for_update(key_share=True) if lock else query)
    return door_id


def ever_named(connection: Connection, name: str) -> Sequence[Row]:
    """The doors of that name, removed ones too, the newest first."""
    query = select(doors.c.id, doors.c.time_zone).where(doors.c.folded_name == folded(name))
    return connection.execute(query.order_by(doors.c.id.desc())).all()


def add(connection: Connection, **values: Any) -> int | None:
    """The new door's id, or None if its name is in use."""
    added = insert(connection, doors).values(_with_folded_name(values)).on_conflict_do_nothing()
    door_id: int | None = connection.scalar(added.returning(doors.c.id))
    return door_id


def change(connection: Connection, door_id: int, **values: Any) -> None:
    connection.execute(doors.update().where(doors.c.id == door_id).values(_with_folded_name(values)))


def set_rules(connection: Connection, door_id: int, hours_by_group: Mapping[int, str | None]) -> None:
    connection.execute(door_rules.delete().where(door_rules.c.door_id == door_id))
    for group_id, hours in hours_by_group.items():
        connection.execute(door_rules.insert().values(door_id=door_id, group_id=group_id, hours=hours))


def hours_of(connection: Connection, door_id: int, person_id: int) -> Sequence[str | None]:
    """The hours of each group through which a door allows a person."""
    return connection.scalars(_HOURS_OF, {"door": door_id, "person": person_id}).all()


def _with_folded_name(values: dict[str, Any]) -> dict[str, Any]:
    if "name" not in values:
        return values
    return values | dict.fromkeys(("folded_name", "name_in_use"), folded(values["name"]))
