"""What format 2 changes for cameras."""

from alembic.operations import Operations

from sidelight.store.camera_tables import camera_faces, cameras, leases, webhooks


def upgrade(operations: Operations) -> None:
    for table in (cameras, camera_faces, webhooks, leases):
        table.create(operations.get_bind())
