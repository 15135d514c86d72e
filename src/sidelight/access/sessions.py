"""Browsers that stand for a key: an admin's sign-in, and a kiosk that is paired to a door."""

import secrets
import time
from datetime import datetime
from typing import NamedTuple

from sidelight.access import credentials
from sidelight.access.clock import DAY_SECONDS, utc
from sidelight.access.credentials import Kind
from sidelight.access.keys import Key, Keys, Role, add_key
from sidelight.access.part import Part
from sidelight.store.access import keys

LINK_SECONDS = 60 * 60
PAIRING_SECONDS = 10 * 60
SESSION_SECONDS = 14 * DAY_SECONDS
SESSIONS_A_KEY = 100

# Links open sessions of a key that has no secret of its own, so revoking it signs those browsers out.
_BROWSER = "browser"


class Session(NamedTuple):
    key: Key
    opened_at: datetime


class Sessions(Part):
    def create_link(self) -> str:
        """A secret that opens one admin session. Earlier links stop working."""
        secret = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            earlier = [
                row.id
                for row in keys.without_credential(connection, Kind.KEY)
                if (row.label, row.role, row.revoked_at) == (_BROWSER, Role.ADMIN, None)
            ]
            for key_id in earlier:
                keys.keep_newest_credentials(connection, Kind.LINK, key_id, 0)
            key_id = earlier[0] if earlier else add_key(connection, _BROWSER, Role.ADMIN).id
            credentials.add(connection, Kind.LINK, secret, key_id, LINK_SECONDS)
        return secret

    def open(self, link_or_key: str, session_secret: str) -> Key | None:
        """Let `session_secret` stand for the key, or for the link, which is used up."""
        linked = credentials.holder(self._database, Kind.LINK, link_or_key)
        key = Key.of(linked) if linked else Keys(self._gallery).find(link_or_key)
        if key is None or key.role is Role.METRICS:
            return None
        with self._database.writing() as connection:
            if linked and not credentials.use_up(connection, Kind.LINK, link_or_key):
                return None
            credentials.add(connection, Kind.SESSION, session_secret, key.id, SESSION_SECONDS)
            keys.keep_newest_credentials(connection, Kind.SESSION, key.id, SESSIONS_A_KEY)
        return key

    def find(self, secret: str) -> Session | None:
        row = credentials.holder(self._database, Kind.SESSION, secret)
        return Session(Key.of(row), utc(row["expires_at"] - SESSION_SECONDS)) if row else None

    def close(self, secret: str) -> None:
        with self._database.writing() as connection:
            credentials.use_up(connection, Kind.SESSION, secret)

    def admin_can_sign_in(self) -> bool:
        """Whether anyone holds an admin's key or session. A link does not count: it may have been lost."""
        with self._database.reading() as connection:
            return keys.any_held(connection, Role.ADMIN, (Kind.KEY, Kind.SESSION), time.time())


class Kiosks(Part):
    def create_link(self, door: str, label: str | None = None) -> tuple[str, datetime]:
        """A secret that pairs one browser to a door, and when it expires."""
        secret = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            key = add_key(connection, label or f"{door:.90} kiosk", Role.KIOSK, door=door)
            credentials.add(connection, Kind.PAIRING, secret, key.id, PAIRING_SECONDS)
            self._log(connection, "created_kiosk_link", key.door, key.label)
        return secret, utc(time.time() + PAIRING_SECONDS)

    def pair(self, secret: str) -> tuple[Key, str] | None:
        """Use a link up. The kiosk's own secret lasts until its key is revoked."""
        row = credentials.holder(self._database, Kind.PAIRING, secret)
        kiosk_secret = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            if not (row and credentials.use_up(connection, Kind.PAIRING, secret)):
                return None
            credentials.add(connection, Kind.KIOSK, kiosk_secret, row["id"])
        return Key.of(row), kiosk_secret

    def find(self, kiosk_secret: str) -> Key | None:
        row = credentials.holder(self._database, Kind.KIOSK, kiosk_secret)
        return Key.of(row) if row else None
