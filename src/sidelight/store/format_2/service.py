"""What format 2 changes for service."""

from alembic.operations import Operations


def upgrade(operations: Operations) -> None:
    pass
