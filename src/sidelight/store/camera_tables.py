"""The tables of the cameras and their events. Times are seconds since 1970."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    LargeBinary,
    Table,
    Text,
)

from sidelight.store.access_tables import doors
from sidelight.store.schema import PERSONAL, Id, metadata, people

cameras = Table(
    "cameras",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("door_id", ForeignKey(doors.c.id)),
    Column("keep_faces", Boolean, nullable=False),
    info=PERSONAL,
    sqlite_autoincrement=True,  # Home Assistant knows a camera by its id
)

camera_faces = Table(
    "camera_faces",
    metadata,
    Column("id", Id, primary_key=True),
    Column("camera_id", ForeignKey(cameras.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("at", Double, nullable=False),
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE")),
    Column("outcome", Text, nullable=False),
    Column("face", JSON, nullable=False),
    Column("crop_landmarks", JSON, nullable=False),
    Column("png", LargeBinary, nullable=False),
    info=PERSONAL,
    sqlite_autoincrement=True,
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Id, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("done_to", BigInteger, nullable=False),  # the last row of the log that needs no more sending
    info=PERSONAL,
    sqlite_autoincrement=True,
)

# Which replica does each job that only one may do, and how that job is faring.
leases = Table(
    "leases",
    metadata,
    Column("job", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("report", JSON, nullable=False),
)


def erase_people(connection: Connection, person_ids: list[int]) -> None:
    """Every kept face goes, since one that was not recognised may be theirs too."""
    connection.execute(camera_faces.delete())


def merge_people(connection: Connection, source_id: int, target_id: int) -> None:
    connection.execute(camera_faces.update().filter_by(person_id=source_id).values(person_id=target_id))
