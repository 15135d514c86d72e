"""Cameras, with the doors that they belong to."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from sidelight.store.access import Row, insert
from sidelight.store.access_tables import doors
from sidelight.store.camera_tables import cameras
from sidelight.store.names import folded

_ALL = (
    select(cameras, doors.c.name.label("door"))
    .select_from(cameras.outerjoin(doors))
    .order_by(cameras.c.folded_name)
)


def every(connection: Connection) -> Sequence[Row]:
    return connection.execute(_ALL).all()


def find(connection: Connection, camera: int | str) -> Row | None:
    """By its id or its name."""
    is_it = cameras.c.id == camera if isinstance(camera, int) else cameras.c.folded_name == folded(camera)
    return connection.execute(_ALL.where(is_it)).first()


def add(connection: Connection, **columns: Any) -> int | None:
    """None if the name is taken."""
    added = insert(connection, cameras).values(**columns, folded_name=folded(columns["name"]))
    camera_id: int | None = connection.scalar(added.on_conflict_do_nothing().returning(cameras.c.id))
    return camera_id


def change(connection: Connection, camera_id: int, **columns: Any) -> None:
    if "name" in columns:
        columns["folded_name"] = folded(columns["name"])
    connection.execute(cameras.update().filter_by(id=camera_id).values(columns))


def remove(connection: Connection, camera_id: int) -> None:
    connection.execute(cameras.delete().filter_by(id=camera_id))
