"""The URLs that are told of each event."""

import base64
import secrets
from dataclasses import dataclass

from sidelight.access import NotFoundError
from sidelight.access.part import Part
from sidelight.errors import InvalidArgumentError
from sidelight.store.access import log
from sidelight.store.erasure import note_erasure
from sidelight.store.watching import leases, webhooks
from sidelight.urls import SecretUrl

_MOST_WEBHOOKS = 20


@dataclass(frozen=True, slots=True)
class Webhook:
    id: int
    url: str
    """Only its scheme, host and port, since a webhook's path is often its secret."""
    problem: str | None = None
    """Why the latest delivery failed."""


class Webhooks(Part):
    def add(self, url: str) -> tuple[Webhook, str]:
        """The webhook, and the secret that signs its requests."""
        address = webhook_address(url)
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        with self._database.writing() as connection:
            known = [row.url for row in webhooks.every(connection)]
            if address.whole in known:
                raise InvalidArgumentError("that URL is a webhook already; remove it first for a new secret")
            if len(known) >= _MOST_WEBHOOKS:
                raise InvalidArgumentError(f"there can be at most {_MOST_WEBHOOKS} webhooks")
            row = webhooks.add(connection, address.whole, secret, log.newest_id(connection))
            self._log(connection, "added_webhook", address.origin)
        return Webhook(row.id, address.origin), secret

    def remove(self, webhook_id: int) -> None:
        with self._database.writing() as connection:
            note_erasure(connection)
            if (row := webhooks.remove(connection, webhook_id)) is None:
                raise NotFoundError(f"there is no webhook {webhook_id}")
            self._log(connection, "removed_webhook", webhook_address(row.url).origin)
        self._gallery.finish_erasures()

    def all(self) -> list[Webhook]:
        with self._database.reading() as connection:
            rows, reports = webhooks.every(connection), leases.reports(connection)
        return [
            Webhook(
                row.id, webhook_address(row.url).origin, reports.get(webhook_job(row.id), {}).get("problem")
            )
            for row in rows
        ]


def webhook_address(url: str) -> SecretUrl:
    return SecretUrl.parse(url, "a webhook's URL", ("http", "https"))


def webhook_job(webhook_id: int) -> str:
    return f"webhook {webhook_id}"
