"""The SQL for invitations. One that has expired is never read, whether or not it has been erased yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, literal, select

from sidelight.store.access_tables import groups
from sidelight.store.erasure import note_erasure
from sidelight.store.names import folded
from sidelight.store.reader import Reader
from sidelight.store.records import face_from_json, face_to_json
from sidelight.store.schema import people
from sidelight.store.service_tables import invitation_groups, invitation_photos, invitations
from sidelight.types import Face, Sample
from sidelight.vision.decode import decode_crop, encode_crop

_photos = invitation_photos.c


@dataclass(frozen=True)
class Invitation:
    id: int
    person: str
    consent_statement: str
    """As it stood when the invitation was made, so that what is recorded is what the person read."""
    created_at: datetime
    expires_at: datetime
    submitted_at: datetime | None
    groups: tuple[str, ...]
    faces: tuple[Face, ...]
    """Of the photos that wait for approval."""


def add(connection: Connection, name: str, group_names: Sequence[str], **columns: object) -> int:
    person = Reader(connection).person(name)
    whose = {"person_id": person.id} if person else {"name": name, "folded_name": folded(name)}
    added = invitations.insert().values(**whose, **columns).returning(invitations.c.id)
    invitation_id: int = connection.execute(added).scalar_one()
    chosen = select(literal(invitation_id), groups.c.id).where(groups.c.name.in_(group_names))
    connection.execute(invitation_groups.insert().from_select(["invitation_id", "group_id"], chosen))
    return invitation_id


def read(connection: Connection, now: datetime, **matching: object) -> list[Invitation]:
    """Newest first."""
    row = invitations.c
    times = row.created_at, row.expires_at, row.submitted_at
    query = (
        select(row.id, func.coalesce(people.c.name, row.name), row.consent_statement, *times)
        .select_from(invitations.outerjoin(people))
        .where(row.expires_at > now, *(row[name] == value for name, value in matching.items()))
        .order_by(row.id.desc())
    )
    return [
        Invitation(*found, _groups(connection, found.id), _faces(connection, found.id))
        for found in connection.execute(query).all()
    ]


def submit(
    connection: Connection, invitation_id: int, samples: Sequence[Sample], now: datetime, expires_at: datetime
) -> bool:
    """True for the one caller whose statement uses the link up."""
    unused = invitations.update().filter_by(id=invitation_id, submitted_at=None)
    used = unused.where(invitations.c.expires_at > now).values(
        digest=None, submitted_at=now, expires_at=expires_at
    )
    if not connection.execute(used).rowcount:
        return False
    rows = [
        {
            "invitation_id": invitation_id,
            "position": position,
            "face": face_to_json(sample.face),
            "crop_landmarks": sample.landmarks.tolist(),
            "png": encode_crop(sample.crop),
        }
        for position, sample in enumerate(samples)
    ]
    connection.execute(invitation_photos.insert(), rows)
    return True


def samples(connection: Connection, invitation_id: int) -> list[Sample]:
    query = select(invitation_photos).filter_by(invitation_id=invitation_id).order_by(_photos.position)
    return [
        Sample(face_from_json(row.face), decode_crop(row.png), np.array(row.crop_landmarks, np.float32))
        for row in connection.execute(query)
    ]


def crop(connection: Connection, invitation_id: int, position: int) -> bytes:
    query = select(_photos.png).filter_by(invitation_id=invitation_id, position=position)
    png: bytes = connection.execute(query).scalar_one()
    return png


def erase(connection: Connection, invitation_id: int) -> None:
    _erase(connection, invitations.c.id == invitation_id)


def erase_expired(connection: Connection, now: datetime) -> None:
    _erase(connection, invitations.c.expires_at <= now)


def _erase(connection: Connection, which: ColumnElement[bool]) -> None:
    if connection.scalar(select(invitations.c.id).where(which).limit(1)):
        note_erasure(connection)
        connection.execute(invitations.delete().where(which))


def _groups(connection: Connection, invitation_id: int) -> tuple[str, ...]:
    query = select(groups.c.name).join(invitation_groups).filter_by(invitation_id=invitation_id)
    return tuple(sorted(connection.scalars(query)))


def _faces(connection: Connection, invitation_id: int) -> tuple[Face, ...]:
    query = select(_photos.face).filter_by(invitation_id=invitation_id).order_by(_photos.position)
    return tuple(map(face_from_json, connection.scalars(query)))
