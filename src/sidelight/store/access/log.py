"""The log of attempts and the log of changes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, Table, bindparam, func, select, true, tuple_

from sidelight.store.access import Row
from sidelight.store.access_tables import attempts, changes, doors, keys
from sidelight.store.reader import name_holds
from sidelight.store.schema import people
from sidelight.types import Outcome

_FEW_PEOPLE = 200
"""Up to this many, reading each person's rows is quicker than going through the log in order."""

_ADD = attempts.insert().returning(attempts.c.id)
_ROWS = select(
    attempts, people.c.name.label("person"), keys.c.label.label("key"), doors.c.name.label("door")
).select_from(attempts.outerjoin(people).outerjoin(keys).outerjoin(doors, doors.c.id == attempts.c.door_id))
_AFTER = _ROWS.where(attempts.c.id > bindparam("after")).order_by(attempts.c.id).limit(bindparam("limit"))
_PLACE = tuple_(attempts.c.at, attempts.c.id)


@dataclass(frozen=True, slots=True)
class Selection:
    """Which attempts are wanted; None leaves that side open."""

    since: float | None = None
    until: float | None = None
    person_id: int | None = None
    name_parts: Sequence[str] = ()
    door_ids: Collection[int] = ()
    camera: str | None = None
    key_id: int | None = None
    accepted: bool | None = None
    outcome: str | None = None


def add(connection: Connection, values: dict[str, Any]) -> int:
    attempt_id: int = connection.execute(_ADD, values).scalar_one()
    return attempt_id


def note_unlock(connection: Connection, attempt_id: int, unlock: str, error: str | None) -> None:
    connection.execute(attempts.update().filter_by(id=attempt_id).values(unlock=unlock, unlock_error=error))


def by_ids(connection: Connection, ids: Collection[int]) -> Sequence[Row]:
    return connection.execute(_ROWS.where(attempts.c.id.in_(ids)).order_by(attempts.c.id)).all()


def after(connection: Connection, attempt_id: int, limit: int) -> Sequence[Row]:
    return connection.execute(_AFTER, {"after": attempt_id, "limit": limit}).all()


def newest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(attempts.c.id))) or 0


def newest_first(connection: Connection, wanted: Selection, before: int | None, limit: int) -> Sequence[Row]:
    at = before and connection.scalar(select(attempts.c.at).where(attempts.c.id == before))
    if at is not None and wanted.until is not None and at < wanted.until:
        wanted = replace(wanted, until=None)  # with two bounds, SQLite may start from the further one
    conditions = _conditions(connection, wanted)
    if before is not None:
        conditions.append((at, before) > _PLACE if at else attempts.c.id < before)
    return _page(connection, conditions, (attempts.c.at.desc(), attempts.c.id.desc()), limit)


def oldest_first(connection: Connection, wanted: Selection, last: Row | None, limit: int) -> Sequence[Row]:
    if last is None:
        conditions = _conditions(connection, wanted)
    else:
        conditions = [*_conditions(connection, replace(wanted, since=None)), (last.at, last.id) < _PLACE]
    return _page(connection, conditions, (attempts.c.at, attempts.c.id), limit)


def first_time(connection: Connection, wanted: Selection) -> float | None:
    query = select(attempts.c.at).where(*_conditions(connection, wanted)).order_by(attempts.c.at).limit(1)
    at: float | None = connection.scalar(query)
    return at


def first_and_last_times(connection: Connection, wanted: Selection) -> Sequence[Row]:
    spans = (
        select(
            attempts.c.person_id,
            func.min(attempts.c.at).label("first"),
            func.max(attempts.c.at).label("last"),
        )
        .where(*_conditions(connection, wanted))
        .group_by(attempts.c.person_id)
        .subquery()
    )
    query = select(people.c.name, spans.c.first, spans.c.last).join(spans, spans.c.person_id == people.c.id)
    return connection.execute(query.order_by(people.c.search_name, people.c.id)).all()


def count_before(connection: Connection, table: Table, moment: float) -> int:
    return connection.execute(select(func.count()).where(table.c.at < moment)).scalar_one()


def drop_before(connection: Connection, table: Table, moment: float, limit: int) -> int:
    return _drop_oldest(connection, table, table.c.at < moment, limit)


def id_span(connection: Connection) -> int:
    """Never less than the number of attempts, and much quicker to learn."""
    return newest_id(connection) - (connection.scalar(select(func.min(attempts.c.id))) or 1) + 1


def count_by_key(connection: Connection) -> dict[int | None, int]:
    counts = connection.execute(select(attempts.c.key_id, func.count()).group_by(attempts.c.key_id))
    return {key_id: count for key_id, count in counts}  # noqa: C416 - dict() takes a result for a mapping


def drop_oldest_of_key(connection: Connection, key_id: int | None, limit: int) -> int:
    return _drop_oldest(connection, attempts, attempts.c.key_id == key_id, limit)


def newest_changes(connection: Connection, before: int | None, limit: int) -> Sequence[Row]:
    query = select(changes, people.c.name.label("person")).outerjoin_from(changes, people)
    if before is not None:
        query = query.where(changes.c.id < before)
    return connection.execute(query.order_by(changes.c.id.desc()).limit(limit)).all()


def _page(connection: Connection, conditions: list[Any], order: tuple[Any, ...], limit: int) -> Sequence[Row]:
    """The ids are chosen first, so that names are joined to one page and not to every row that is sorted."""
    ids = select(attempts.c.id).where(*conditions).order_by(*order).limit(limit)
    return connection.execute(_ROWS.where(attempts.c.id.in_(ids)).order_by(*order)).all()


def _drop_oldest(connection: Connection, table: Table, which: ColumnElement[bool], limit: int) -> int:
    oldest = select(table.c.id).where(which).order_by(table.c.at).limit(limit)
    return connection.execute(table.delete().where(table.c.id.in_(oldest))).rowcount


def _conditions(connection: Connection, wanted: Selection) -> list[ColumnElement[bool]]:
    log = attempts.c
    accepted = log.outcome == Outcome.MATCH
    # From the condition that leaves the fewest rows, as a rule, to the one that leaves the most.
    candidates = (
        (wanted.person_id is not None, log.person_id == wanted.person_id),
        (bool(wanted.name_parts), _named(connection, wanted.name_parts)),
        (wanted.outcome not in (None, Outcome.MATCH), log.outcome == wanted.outcome),
        (wanted.camera is not None, log.camera == wanted.camera),
        (wanted.key_id is not None, log.key_id == wanted.key_id),
        (bool(wanted.door_ids), log.door_id.in_(wanted.door_ids)),
        (wanted.outcome == Outcome.MATCH or wanted.accepted is True, accepted),
        (wanted.accepted is False, ~accepted),
    )
    conditions = [condition for applies, condition in candidates if applies]
    if connection.dialect.name == "sqlite":  # it has no statistics from which to choose an index
        conditions[1:] = [func.likely(condition, type_=Boolean) for condition in conditions[1:]]
    if wanted.since is not None:
        conditions.append(log.at >= wanted.since)
    if wanted.until is not None:
        conditions.append(log.at < wanted.until)
    return conditions


def _named(connection: Connection, name_parts: Sequence[str]) -> ColumnElement[bool]:
    if not name_parts:
        return true()
    named = select(people.c.id).where(*map(name_holds, name_parts))
    few = connection.scalars(named.limit(_FEW_PEOPLE + 1)).all()
    if len(few) <= _FEW_PEOPLE:
        return attempts.c.person_id.in_(few)
    return (attempts.c.person_id + 0).in_(named)  # adding 0 keeps the planner from the index by person
