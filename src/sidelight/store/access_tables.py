"""The tables that say who may use the service, and what they did. Times are seconds since 1970."""

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Table,
    Text,
    update,
)

from sidelight.store.schema import Id, metadata, people

keys = Table(
    "keys",
    metadata,
    Column("id", Id, primary_key=True),
    Column("label", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("require_challenge", Boolean, nullable=False),
    Column("rate_limit", Double, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

# Whatever stands for a key, by its hash: the key itself, a sign-in link or a browser's session.
credentials = Table(
    "credentials",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key_id", ForeignKey(keys.c.id), nullable=False),
    Column("expires_at", Double),
)

lockouts = Table(
    "lockouts",
    metadata,
    Column("key_id", ForeignKey(keys.c.id), primary_key=True),
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    Column("failures", Double, nullable=False),
    Column("locked_until", Double, nullable=False),
)

challenges = Table(
    "challenges",
    metadata,
    Column("id", Text, primary_key=True),
    Column("key_id", ForeignKey(keys.c.id), nullable=False),
    Column("turns", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Double, nullable=False),
    Column("key_id", ForeignKey(keys.c.id), nullable=False),
    Column("action", Text, nullable=False),
    Column("person_id", ForeignKey(people.c.id, ondelete="SET NULL"), index=True),
    Column("outcome", Text, nullable=False),
    Column("score", Double),
    Column("live", Boolean),
)

service_settings = Table(
    "service_settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Double, nullable=False),
)


def merge_people(connection: Connection, source_id: int, target_id: int) -> None:
    """Hand one person's attempts to another, before the first is deleted."""
    connection.execute(update(attempts).where(attempts.c.person_id == source_id).values(person_id=target_id))
