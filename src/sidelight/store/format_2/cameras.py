"""What format 2 changes for cameras."""

from alembic.operations import Operations


def upgrade(operations: Operations) -> None:
    pass
