"""How the tables of the product's other areas take part in what happens to a person.

Each area's module defines its tables on `schema.metadata`, and any of the functions below that it needs.
They run inside the gallery's own transaction.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection

from sidelight.store import access_tables, camera_tables, service_tables
from sidelight.store.records import Change

Records = Mapping[str, Iterable[Mapping[str, Any]]]
"""Rows by their kind, such as "attempts"."""

_AREAS = (access_tables, service_tables, camera_tables)


def erase_people(connection: Connection, person_ids: list[int]) -> None:
    """Comes just before these people's rows are deleted."""
    _call("erase_people", connection, person_ids)


def erase_everyone(connection: Connection) -> None:
    """For the names and faces of people who are not enrolled."""
    _call("erase_everyone", connection)


def merge_people(connection: Connection, source_id: int, target_id: int) -> None:
    """Comes just before the source's row is deleted."""
    _call("merge_people", connection, source_id, target_id)


def export_person(connection: Connection, person_id: int) -> Records:
    found: list[Records] = _call("export_person", connection, person_id)
    return {kind: rows for records in found for kind, rows in records.items()}


def log_change(connection: Connection, change: Change) -> None:
    _call("log_change", connection, change)


def _call(hook: str, *arguments: Any) -> list[Any]:
    return [getattr(area, hook)(*arguments) for area in _AREAS if hasattr(area, hook)]
