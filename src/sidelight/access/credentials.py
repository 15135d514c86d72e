"""The secrets that stand for a key. Only their hashes are stored."""

import hashlib
import math
import time
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from sidelight.store.access import keys
from sidelight.store.database import Database


class Kind(StrEnum):
    KEY = "key"
    LINK = "link"
    SESSION = "session"
    PAIRING = "pairing"
    KIOSK = "kiosk"


def digest(kind: str, secret: str) -> str:
    """The secrets are random and long, so a slow or salted hash would add nothing."""
    return hashlib.sha256(f"{kind}:{secret}".encode(errors="replace")).hexdigest()


def add(connection: Connection, kind: Kind, secret: str, key_id: int, seconds: float | None = None) -> None:
    expiry = None if seconds is None else time.time() + seconds
    keys.add_credential(connection, digest=digest(kind, secret), kind=kind, key_id=key_id, expires_at=expiry)


def use_up(connection: Connection, kind: Kind, secret: str) -> bool:
    """True for the one caller whose statement deletes it."""
    return keys.drop_credential(connection, digest(kind, secret))


def holder(database: Database, kind: Kind, secret: str) -> dict[str, Any] | None:
    row = keys.holder(database, digest(kind, secret))
    return row if row and (row["expires_at"] or math.inf) > time.time() else None
