"""The gallery's tables in the current format. Changing one needs a step in `formats.UPGRADES`."""

from __future__ import annotations

import math
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    Uuid,
    false,
)
from sqlalchemy.types import TypeEngine

from sidelight.types import Floats

PAGE_SIZE = 4096
PERSONAL = {"personal": True}
"""The `info` of a table that holds names, faces or secrets, of which an erasure must leave no trace."""

metadata = MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_refers_%(column_0_N_name)s",
        "pk": "%(table_name)s_primary",
    }
)

Id = BigInteger().with_variant(Integer(), "sqlite")
_Bytewise = Text().with_variant(Text(collation="C"), "postgresql")  # sorts alike in both databases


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

        return dialect.type_descriptor(HALFVEC())

    def process_bind_param(self, value: Floats | None, dialect: Dialect) -> Floats | bytes | None:
        return value if value is None or dialect.name == "postgresql" else quantise(value).tobytes()


def quantise(key: Floats) -> np.typing.NDArray[np.int8]:
    return np.asarray(np.rint(np.clip(key * _byte_scale(len(key)), -127, 127)), np.int8)


def stored_key(value: Any) -> Floats:
    """The vector in a search key as either database returns it."""
    if isinstance(value, bytes):
        return np.asarray(np.frombuffer(value, np.int8) / _byte_scale(len(value)), np.float32)
    return np.asarray(value.to_list() if hasattr(value, "to_list") else value, np.float32)


def _byte_scale(width: int) -> float:
    # A unit vector's parts have a deviation of 1 / sqrt(width), and clipping at 5.6 of those loses nothing.
    return 127 / 5.6 * math.sqrt(width)


def crop_padding(dialect: Dialect) -> bytes:
    """See SqliteDatabase.rewrite_personal_tables."""
    return bytes(PAGE_SIZE if dialect.name == "sqlite" else 0)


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
    Column("rewritten_revision", BigInteger),  # of the last erasure after which the tables were rewritten
    # Random for each change, since a gallery that is restored or made again repeats its revisions.
    Column("stamp", BigInteger, nullable=False, server_default="0"),
    Column("fell_back", Boolean, nullable=False, server_default=false()),  # its engine was not chosen
    Column("key_width", Integer),
)

people = Table(
    "people",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", _Bytewise, nullable=False, index=True),
    Column("search_name", _Bytewise, nullable=False, index=True, server_default=""),
    info=PERSONAL,
    sqlite_autoincrement=True,  # an id is never given out twice, so caches can trust it
)

# When each person was last matched or enrolled, in seconds since 1970.
activity = Table(
    "activity",
    metadata,
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE"), primary_key=True),
    Column("at", Double, nullable=False, index=True),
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
    info=PERSONAL,
    sqlite_autoincrement=True,
)

crops = Table(
    "crops",
    metadata,
    Column("photo_id", ForeignKey(photos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("padding", LargeBinary, nullable=False),
    Column("png", LargeBinary, nullable=False),
    info=PERSONAL,
)

templates = Table(
    "templates",
    metadata,
    Column("photo_id", ForeignKey(photos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("vector", LargeBinary, nullable=False),
    Column("flaw", Text),  # why the photo does not count
    info=PERSONAL,
)

# Also the change log: a row holds the revision of its last change, and stays, keyless, after an erasure.
search_keys = Table(
    "search_keys",
    metadata,
    Column("person_id", Id, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("key", SearchKey),
    info=PERSONAL,
)


def personal_tables() -> list[Table]:
    return [table for table in metadata.tables.values() if table.info.get("personal")]
