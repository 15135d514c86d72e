"""The tables that say who may enter, and what happened. Times are seconds since 1970."""

import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    select,
)

from sidelight.store.records import Change
from sidelight.store.schema import PERSONAL, Id, metadata, people

# A removed door keeps its row, for the log, and so that what was tied to it stays tied to a shut door.
doors = Table(
    "doors",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False),
    Column("name_in_use", Text, unique=True),  # the folded name, until the door is removed
    Column("time_zone", Text, nullable=False),
    Column("liveness", Text, nullable=False),
    Column("fmr", Double),
    Column("fpir", Double),
    Column("unlock_url", Text),
    Column("unlock_method", Text, nullable=False),
    info=PERSONAL,
)

groups = Table(
    "groups",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
)

members = Table(
    "members",
    metadata,
    Column("group_id", ForeignKey(groups.c.id, ondelete="CASCADE"), primary_key=True),
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), primary_key=True, index=True),
)

door_rules = Table(
    "door_rules",
    metadata,
    Column("door_id", ForeignKey(doors.c.id), primary_key=True),
    Column("group_id", ForeignKey(groups.c.id, ondelete="CASCADE"), primary_key=True),
    Column("hours", Text),
)

restrictions = Table(
    "restrictions",
    metadata,
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), primary_key=True),
    Column("suspended", Boolean),
    Column("last_day", Date),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Id, primary_key=True),
    Column("label", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("liveness", Text),
    Column("rate_limit", Double, nullable=False),
    Column("may_erase_everyone", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

# Whatever stands for a key, by its hash: the key itself, a link, a browser's session or a kiosk's cookie.
credentials = Table(
    "credentials",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key_id", ForeignKey(keys.c.id, ondelete="CASCADE"), nullable=False),
    Column("expires_at", Double),
)

# A source is the key, camera or door through which attempts come.
lockouts = Table(
    "lockouts",
    metadata,
    Column("source", Text, primary_key=True),
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    Column("key_id", ForeignKey(keys.c.id)),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("failures", Integer, nullable=False),
    Column("weight", Double, nullable=False),
    Column("locked_until", Double, nullable=False),
)

slowdowns = Table(
    "slowdowns",
    metadata,
    Column("source", Text, primary_key=True),
    Column("weight", Double, nullable=False),
    Column("failed_at", Double, nullable=False),
    Column("tries_since", Integer, nullable=False),
)

challenges = Table(
    "challenges",
    metadata,
    Column("id", Text, primary_key=True),
    Column("key_id", ForeignKey(keys.c.id)),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("turns", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# Each kiosk's visit under way. Its state holds ids and counts, and never a name or a face.
visits = Table(
    "visits",
    metadata,
    Column("source", Text, primary_key=True),
    Column("key_id", ForeignKey(keys.c.id)),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("seen_at", Double, nullable=False),
    Column("state", Text),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("person_id", ForeignKey(people.c.id, ondelete="SET NULL")),
    Column("had_person", Boolean, nullable=False),  # tells an erased person from a stranger
    Column("key_id", ForeignKey(keys.c.id)),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("camera", Text),
    Column("score", Double),
    Column("live", Boolean),
    Column("tries", BigInteger, nullable=False),
    Column("unlock", Text),
    Column("unlock_error", Text),
    Index("attempts_by_time", "at", "id"),
    *(
        Index(f"attempts_by_{column}", column, "at")
        for column in ("person_id", "key_id", "door_id", "camera", "outcome")
    ),
    sqlite_autoincrement=True,  # an event's id is never given out twice
)

changes = Table(
    "changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("via", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("key_id", ForeignKey(keys.c.id)),
    Column("action", Text, nullable=False),
    Column("person_id", ForeignKey(people.c.id, ondelete="SET NULL"), index=True),
    Column("had_person", Boolean, nullable=False),
    Column("subject", Text),  # a door, group, key or setting, and never a person
    Column("detail", Text, nullable=False),
)

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    info=PERSONAL,
)


def log_change(connection: Connection, change: Change, subject: str | None = None) -> None:
    actor = change.actor
    who = {"via": actor.via, "actor": actor.name, "key_id": actor.key_id}
    whom = {"person_id": change.person_id, "had_person": change.person_id is not None, "subject": subject}
    what = {"at": time.time(), "action": change.action, "detail": change.detail}
    connection.execute(changes.insert(), who | whom | what)


def merge_people(connection: Connection, source_id: int, target_id: int) -> None:
    """The merged person has the history and the groups of both, and the stricter of their restrictions."""
    # Held first, or an attempt that is logged meanwhile would lose its person.
    connection.execute(select(people.c.id).where(people.c.id == source_id).with_for_update())
    for log in (attempts, changes):
        connection.execute(log.update().where(log.c.person_id == source_id).values(person_id=target_id))
    joined = select(members.c.group_id).where(members.c.person_id == target_id)
    not_joined = members.update().where(members.c.person_id == source_id, members.c.group_id.not_in(joined))
    connection.execute(not_joined.values(person_id=target_id))
    of_either = restrictions.delete().where(restrictions.c.person_id.in_([source_id, target_id]))
    if rows := connection.execute(of_either.returning(restrictions)).all():
        suspended = any(row.suspended for row in rows)
        last_day = min((row.last_day for row in rows if row.last_day), default=None)
        connection.execute(
            restrictions.insert().values(person_id=target_id, suspended=suspended, last_day=last_day)
        )


def export_person(connection: Connection, person_id: int) -> Mapping[str, Iterable[Mapping[str, Any]]]:
    def timed(query: Any) -> list[dict[str, Any]]:
        rows = connection.execute(query).mappings()
        return [{**row, "at": datetime.fromtimestamp(row["at"], UTC)} for row in rows]

    tried = select(
        *attempts.c["id", "at", "action", "outcome", "score", "live", "camera", "unlock"],
        keys.c.label.label("key"),
        doors.c.name.label("door"),
    ).select_from(attempts.outerjoin(keys).outerjoin(doors, doors.c.id == attempts.c.door_id))
    changed = select(*changes.c["at", "action", "subject", "detail"]).order_by(changes.c.id)
    joined = select(groups.c.name).join(members).where(members.c.person_id == person_id)
    limits = connection.execute(select(restrictions).filter_by(person_id=person_id)).first()
    rights = {
        "groups": list(connection.scalars(joined)),
        "suspended": bool(limits and limits.suspended),
        "last_day": str(limits.last_day) if limits and limits.last_day else None,
    }
    return {
        "attempts": timed(tried.where(attempts.c.person_id == person_id).order_by(attempts.c.id)),
        "changes": timed(changed.where(changes.c.person_id == person_id)),
        "rights": [rights],
    }
