"""The gallery's tables in the current format. Changing one needs a step in `formats.UPGRADES`."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    Uuid,
    text,
)
from sqlalchemy.types import TypeEngine

from sidelight.types import Floats

KEY_SIZE = 128
KEY_PARTS = 4

metadata = MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_refers_%(column_0_N_name)s",
        "pk": "%(table_name)s_primary",
    }
)

Id = BigInteger().with_variant(Integer(), "sqlite")


class UtcTime(TypeDecorator[datetime]):
    """A moment, with its time zone in Python and as UTC in either database."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class SearchKey(TypeDecorator[Any]):
    """A unit vector: pgvector's half-precision type on PostgreSQL, signed bytes on SQLite."""

    impl = LargeBinary
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if dialect.name != "postgresql":
            return dialect.type_descriptor(LargeBinary())
        from pgvector.sqlalchemy import HALFVEC

        return dialect.type_descriptor(HALFVEC(KEY_SIZE))

    def process_bind_param(self, value: Floats | None, dialect: Dialect) -> Floats | bytes | None:
        return value if value is None or dialect.name == "postgresql" else quantise(value).tobytes()


def quantise(key: Floats) -> np.typing.NDArray[np.int8]:
    # A unit vector's 128 parts have a spread of 0.09, so clipping at 0.5 loses next to nothing.
    return np.rint(np.clip(key * 254, -127, 127)).astype(np.int8)


gallery = Table(
    "sidelight",
    metadata,
    Column("format", Integer, nullable=False),
    Column("engine", Text, nullable=False),
    Column("method", Text, nullable=False),
    Column("tag", Text, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("searchable_people", BigInteger, nullable=False),
    Column("unscrubbed_revision", BigInteger),  # of an erasure whose bytes may still be in the files
)

people = Table(
    "people",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text().with_variant(Text(collation="C"), "postgresql"), nullable=False, index=True),
    sqlite_autoincrement=True,  # an id is never given out twice, so caches can trust it
)

photos = Table(
    "photos",
    metadata,
    Column("id", Id, primary_key=True),
    Column("uuid", Uuid(as_uuid=False), nullable=False, unique=True),
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("enrolled_at", UtcTime, nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("consent", Text, nullable=False),
    Column("face", JSON, nullable=False),
    Column("crop_landmarks", JSON, nullable=False),
    UniqueConstraint("person_id", "digest"),
    sqlite_autoincrement=True,
)

crops = Table(
    "crops",
    metadata,
    Column("photo_id", ForeignKey(photos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("padding", LargeBinary, nullable=False),  # see SqliteDatabase.scrub
    Column("png", LargeBinary, nullable=False),
)

templates = Table(
    "templates",
    metadata,
    Column("photo_id", ForeignKey(photos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)


def key_part(column: str, part: int) -> str:
    """PostgreSQL's expression for one part of a key. An index serves only queries that spell it the same."""
    size = KEY_SIZE // KEY_PARTS
    return f"(CAST(subvector({column}, {1 + part * size}, {size}) AS halfvec({size})))"


key_part_indexes = [
    Index(
        f"search_keys_by_part_{part}",
        text(f"{key_part('key', part)} halfvec_cosine_ops"),
        postgresql_using="hnsw",
        postgresql_with={"m": 16, "ef_construction": 64},
    ).ddl_if(dialect="postgresql")
    for part in range(KEY_PARTS)
]

# Also the change log: a row holds the revision of its last change, and stays, keyless, after an erasure.
search_keys = Table(
    "search_keys",
    metadata,
    Column("person_id", Id, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("key", SearchKey),
    *key_part_indexes,
)
