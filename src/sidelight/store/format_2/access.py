"""What format 2 changes for access."""

from alembic.operations import Operations


def upgrade(operations: Operations) -> None:
    pass
