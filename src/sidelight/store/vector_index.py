"""The search keys' indexes on PostgreSQL: pgvector's HNSW, one for each quarter of a key.

Faces spread almost evenly over a key's dimensions, where a graph gives a search little to steer by. In a
quarter of them it steers well, and a true match is near in at least one quarter. This is the idea of Norouzi,
Punjani and Fleet, "Fast Search in Hamming Space with Multi-Index Hashing".
"""

import functools

from sqlalchemy import Connection, TextClause, bindparam, func, select, text

from sidelight.store.schema import search_keys
from sidelight.types import Floats

PARTS = 4
CANDIDATES = 64
"""From each index."""
MOST_CANDIDATES = 1000
"""pgvector's limit."""

_SET_EFFORT = select(func.set_config("hnsw.ef_search", bindparam("candidates"), True))


def replace_indexes(connection: Connection, width: int | None) -> None:
    """Give a PostgreSQL gallery the indexes for keys of this width, or none."""
    for part in range(PARTS if connection.dialect.name == "postgresql" else 0):
        connection.exec_driver_sql(f"DROP INDEX IF EXISTS search_keys_by_part_{part}")
        if width is None:
            continue
        connection.exec_driver_sql(
            f"CREATE INDEX search_keys_by_part_{part} ON search_keys USING hnsw "
            f"({_part('key', part, width)} halfvec_cosine_ops) WITH (m = 16, ef_construction = 64)"
        )
        # ANALYZE would otherwise keep samples of the keys, which outlive their people's erasure.
        connection.exec_driver_sql(f"ALTER INDEX search_keys_by_part_{part} ALTER 1 SET STATISTICS 0")


def nearest(connection: Connection, key: Floats, count: int) -> list[int]:
    candidates = min(max(CANDIDATES, count), MOST_CANDIDATES)
    connection.execute(_SET_EFFORT, {"candidates": str(candidates)})
    values = {"key": key, "candidates": candidates, "count": count}
    return list(connection.scalars(_nearest_query(len(key)), values))


@functools.cache
def _nearest_query(width: int) -> TextClause:
    probe = "CAST(:key AS halfvec)"
    near_in_any_part = " UNION ALL ".join(
        f"(SELECT person_id, key <#> {probe} AS distance FROM search_keys"
        f" ORDER BY {_part('key', part, width)} <=> {_part(probe, part, width)} LIMIT :candidates)"
        for part in range(PARTS)
    )
    return text(
        f"SELECT DISTINCT person_id, distance FROM ({near_in_any_part}) AS near"
        " WHERE distance IS NOT NULL ORDER BY distance LIMIT :count"
    ).bindparams(bindparam("key", type_=search_keys.c.key.type))


def _part(column: str, part: int, width: int) -> str:
    """An index serves only the queries that spell its expression the same way."""
    size = width // PARTS
    return f"(CAST(subvector({column}, {1 + part * size}, {size}) AS halfvec({size})))"
