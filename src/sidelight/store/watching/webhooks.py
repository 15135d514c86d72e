"""Webhooks, and how far through the log each has got."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from sidelight.store.access import Row
from sidelight.store.camera_tables import webhooks

_ALL = select(webhooks).order_by(webhooks.c.id)


def every(connection: Connection) -> Sequence[Row]:
    return connection.execute(_ALL).all()


def add(connection: Connection, url: str, secret: str, done_to: int) -> Row:
    return connection.execute(
        webhooks.insert().values(url=url, secret=secret, done_to=done_to).returning(webhooks)
    ).one()


def remove(connection: Connection, webhook_id: int) -> Row | None:
    return connection.execute(webhooks.delete().filter_by(id=webhook_id).returning(webhooks)).first()


def mark_done(connection: Connection, webhook_id: int, attempt_id: int) -> None:
    behind = webhooks.update().where(webhooks.c.id == webhook_id, webhooks.c.done_to < attempt_id)
    connection.execute(behind.values(done_to=attempt_id))
