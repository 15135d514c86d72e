"""Invitations to enroll, and the photos that wait in them for an admin's approval."""

from sqlalchemy import JSON, Column, Connection, ForeignKey, Integer, LargeBinary, Table, Text, select

from sidelight.store.access_tables import groups
from sidelight.store.schema import PERSONAL, Id, UtcTime, metadata, people

# An invitation has either a person, or the name of someone who was not enrolled when it was made.
invitations = Table(
    "invitations",
    metadata,
    Column("id", Id, primary_key=True),
    Column("digest", Text, unique=True),  # of the link's secret, until it is used
    Column("person_id", ForeignKey(people.c.id, ondelete="CASCADE")),
    Column("name", Text),
    Column("folded_name", Text),
    Column("consent_statement", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Column("submitted_at", UtcTime),
    sqlite_autoincrement=True,  # or a late click on Approve could reach a newer invitation
    info=PERSONAL,
)

invitation_groups = Table(
    "invitation_groups",
    metadata,
    Column("invitation_id", ForeignKey(invitations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("group_id", ForeignKey(groups.c.id, ondelete="CASCADE"), primary_key=True),
)

invitation_photos = Table(
    "invitation_photos",
    metadata,
    Column("invitation_id", ForeignKey(invitations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("face", JSON, nullable=False),
    Column("crop_landmarks", JSON, nullable=False),
    Column("png", LargeBinary, nullable=False),
    info=PERSONAL,
)


def erase_people(connection: Connection, person_ids: list[int]) -> None:
    """Also the invitations that were made in their names before they were enrolled some other way."""
    namesakes = select(invitations.c.id, people.c.id).join(
        people, people.c.folded_name == invitations.c.folded_name
    )
    erased = set(person_ids)
    if theirs := [each for each, person_id in connection.execute(namesakes) if person_id in erased]:
        connection.execute(invitations.delete().where(invitations.c.id.in_(theirs)))


def erase_everyone(connection: Connection) -> None:
    connection.execute(invitations.delete())


def merge_people(connection: Connection, source_id: int, target_id: int) -> None:
    connection.execute(invitations.update().filter_by(person_id=source_id).values(person_id=target_id))
