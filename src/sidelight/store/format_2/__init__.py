"""The step from format 1 to format 2, with a module for each area of the product."""

from alembic.operations import Operations

from sidelight.store.format_2 import access, cameras, gallery, service


def upgrade(operations: Operations) -> None:
    for area in (gallery, access, service, cameras):
        area.upgrade(operations)
