"""Groups, their members, and the restrictions on single people."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, select

from sidelight.store.access import Row, insert, upsert
from sidelight.store.access_tables import groups, members, restrictions
from sidelight.store.database import Database
from sidelight.store.names import canonical, folded, is_name
from sidelight.store.schema import people, photos
from sidelight.store.writer import batches

_PEOPLE = select(
    people.c.id, people.c.name, restrictions.c.suspended, restrictions.c.last_day
).outerjoin_from(people, restrictions)
_NAMESAKES = _PEOPLE.where(people.c.folded_name == bindparam("folded"))
_HELD_NAMESAKES = _NAMESAKES.with_for_update(of=people, key_share=True)
_RESTRICTED = restrictions.c.suspended | restrictions.c.last_day.is_not(None)
_ANY_RESTRICTED = select(exists().where(_RESTRICTED))
_RESTRICTED_NAMESAKE = (
    select(people.c.id).join(restrictions).where(people.c.folded_name == bindparam("folded"), _RESTRICTED)
)


def find(connection: Connection, name: str) -> Row | None:
    return connection.execute(select(groups).where(groups.c.folded_name == folded(name))).first()


def add(connection: Connection, name: str) -> bool:
    """False if there is such a group already."""
    added = insert(connection, groups).values(name=name, folded_name=folded(name)).on_conflict_do_nothing()
    return connection.scalar(added.returning(groups.c.id)) is not None


def rename(connection: Connection, group_id: int, name: str) -> None:
    connection.execute(
        groups.update().where(groups.c.id == group_id).values(name=name, folded_name=folded(name))
    )


def remove(connection: Connection, group_id: int) -> None:
    connection.execute(groups.delete().where(groups.c.id == group_id))


def with_members(connection: Connection, group_id: int | None = None) -> Sequence[Row]:
    """A row for each member of each group, and one with no person for an empty group."""
    query = select(groups.c.name, people.c.name.label("person")).select_from(
        groups.outerjoin(members).outerjoin(people)
    )
    if group_id is not None:
        query = query.where(groups.c.id == group_id)
    return connection.execute(query.order_by(groups.c.folded_name, people.c.search_name)).all()


def join(connection: Connection, group_id: int, person_id: int) -> bool:
    added = (
        insert(connection, members).values(group_id=group_id, person_id=person_id).on_conflict_do_nothing()
    )
    return connection.scalar(added.returning(members.c.group_id)) is not None


def leave(connection: Connection, group_id: int, person_id: int) -> bool:
    return (
        connection.execute(members.delete().filter_by(group_id=group_id, person_id=person_id)).rowcount == 1
    )


def memberships(connection: Connection, person_ids: Collection[int]) -> Sequence[Row]:
    query = select(members.c.person_id, groups).join(groups).where(members.c.person_id.in_(person_ids))
    return connection.execute(query.order_by(groups.c.folded_name)).all()


def restrict(connection: Connection, person_id: int, **values: Any) -> None:
    upsert(connection, restrictions, person_id=person_id, **values)


def all_restrictions(connection: Connection) -> dict[int, dict[str, Any]]:
    """By person, as `restrict` takes them."""
    rows = connection.execute(select(restrictions))
    return {row.person_id: {"suspended": bool(row.suspended), "last_day": row.last_day} for row in rows}


def any_restricted(database: Database) -> bool:
    return bool((database.one_row(_ANY_RESTRICTED) or (False,))[0])


def is_restricted(database: Database, name: str) -> bool:
    """Whether anyone of this name, in any case, is suspended or has a last day."""
    return database.one_row(_RESTRICTED_NAMESAKE, folded=folded(name)) is not None


def person(connection: Connection, name: str, *, lock: bool = False) -> Row | None:
    """A person's id, name and restrictions. With `lock`, their row is held until the transaction ends."""
    if not is_name(name):
        return None
    rows = connection.execute(_HELD_NAMESAKES if lock else _NAMESAKES, {"folded": folded(name)}).all()
    return next((row for row in rows if canonical(row.name) == canonical(name)), None)


def person_by_id(connection: Connection, person_id: int) -> Row | None:
    return connection.execute(_PEOPLE.where(people.c.id == person_id)).first()


def count_photos(connection: Connection, names: Collection[str]) -> int:
    owners = batches(row.id for row in people_named(connection, set(names)))
    counts = (select(func.count()).where(photos.c.person_id.in_(some)) for some in owners)
    return sum(connection.execute(count).scalar_one() for count in counts)


def people_named(connection: Connection, names: Collection[str]) -> Sequence[Row]:
    """As `person`, for names as they are stored."""
    queries = (_PEOPLE.where(people.c.folded_name.in_(some)) for some in batches(set(map(folded, names))))
    return [row for query in queries for row in connection.execute(query) if row.name in names]
