"""The face crops that cameras keep for a while."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from sidelight.store.access import Row
from sidelight.store.camera_tables import camera_faces, cameras
from sidelight.store.records import face_from_json, face_to_json
from sidelight.store.schema import people
from sidelight.types import Sample
from sidelight.vision.decode import decode_crop, encode_crop


def columns_of(sample: Sample) -> dict[str, Any]:
    landmarks = sample.landmarks.tolist()
    return {"face": face_to_json(sample.face), "crop_landmarks": landmarks, "png": encode_crop(sample.crop)}


def sample_of(row: Row) -> Sample:
    return Sample(face_from_json(row.face), decode_crop(row.png), np.array(row.crop_landmarks, np.float32))


def add(connection: Connection, camera_id: int, most: int, **columns: Any) -> int | None:
    """Keeps the newest `most`. None if the camera no longer keeps faces."""
    keeps = select(cameras.c.keep_faces).filter_by(id=camera_id).with_for_update(read=True)
    if not connection.scalar(keeps):
        return None
    face_id: int | None = connection.scalar(
        camera_faces.insert().values(camera_id=camera_id, **columns).returning(camera_faces.c.id)
    )
    surplus = (
        select(camera_faces.c.id)
        .filter_by(camera_id=camera_id)
        .order_by(camera_faces.c.id.desc())
        .offset(most)
    )
    connection.execute(camera_faces.delete().where(camera_faces.c.id.in_(surplus)))
    return face_id


def change(connection: Connection, face_id: int, **columns: Any) -> None:
    connection.execute(camera_faces.update().filter_by(id=face_id).values(columns))


def newest_first(connection: Connection, camera_id: int, since: float) -> Sequence[Row]:
    listed = select(*camera_faces.c["id", "at", "outcome"], people.c.name).select_from(
        camera_faces.outerjoin(people)
    )
    kept = listed.where(camera_faces.c.camera_id == camera_id, camera_faces.c.at > since)
    return connection.execute(kept.order_by(camera_faces.c.id.desc())).all()


def find(connection: Connection, camera_id: int, face_id: int, since: float) -> Row | None:
    query = select(camera_faces).filter_by(camera_id=camera_id, id=face_id).where(camera_faces.c.at > since)
    return connection.execute(query).first()


def oldest_time(connection: Connection) -> float | None:
    oldest: float | None = connection.scalar(select(func.min(camera_faces.c.at)))
    return oldest


def remove(connection: Connection, **which: int) -> None:
    connection.execute(camera_faces.delete().filter_by(**which))


def remove_before(connection: Connection, moment: float) -> None:
    connection.execute(camera_faces.delete().where(camera_faces.c.at <= moment))
