"""Format 2 adds invitations."""

from alembic.operations import Operations

from sidelight.store.service_tables import invitation_groups, invitation_photos, invitations


def upgrade(operations: Operations) -> None:
    for table in (invitations, invitation_groups, invitation_photos):
        table.create(operations.get_bind())
