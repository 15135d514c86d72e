"""Keys, and the sign-in links and browser sessions that stand for them. Only hashes are stored."""

import hashlib
import math
import secrets
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from sidelight.errors import InvalidArgumentError
from sidelight.store.access_tables import credentials, keys
from sidelight.store.database import Database

DEFAULT_RATE_LIMIT = 300.0
"""Requests a second: ten cameras that each send every frame."""
LINK_SECONDS = 60 * 60
SESSION_SECONDS = 14 * 24 * 60 * 60
SESSIONS_A_KEY = 100
_LONGEST_LABEL = 100


class Role(StrEnum):
    ADMIN = "admin"
    CLIENT = "client"


class _Kind(StrEnum):
    KEY = "key"
    LINK = "link"
    SESSION = "session"


@dataclass(frozen=True, slots=True)
class Key:
    id: int
    label: str
    role: Role
    require_challenge: bool
    rate_limit: float
    created_at: float
    revoked_at: float | None


# Links open sessions of a key that has no secret of its own, so revoking it signs those browsers out.
_BROWSER = "browser"
_NO_SECRET = keys.c.id.not_in(select(credentials.c.key_id).where(credentials.c.kind == _Kind.KEY))

_HOLDER = (
    select(credentials.c.expires_at, keys)
    .join_from(credentials, keys)
    .where(keys.c.revoked_at.is_(None), credentials.c.digest == bindparam("digest"))
)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        label: str,
        role: Role,
        *,
        require_challenge: bool = False,
        rate_limit: float = DEFAULT_RATE_LIMIT,
    ) -> tuple[Key, str]:
        """A new key and its secret: a UUID, which is the shape that CompreFace's clients expect."""
        if not (label.strip() and label.isprintable() and len(label) <= _LONGEST_LABEL):
            raise InvalidArgumentError(
                f"the label {label!r} must have 1 to {_LONGEST_LABEL} printable characters"
            )
        if not 0 < rate_limit < math.inf:
            raise InvalidArgumentError(f"the rate limit {rate_limit} must be a number above 0")
        secret = str(uuid.uuid4())
        with self._database.writing() as connection:
            key = _add_key(connection, label, role, require_challenge, rate_limit)
            _add_credential(connection, _Kind.KEY, secret, key, None)
        return key, secret

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [_key(row) for row in connection.execute(select(keys).order_by(keys.c.id))]

    def revoke(self, id_or_label: str) -> Key:
        """Revoke one key, and with it every session that it opened."""
        live = [key for key in self.all() if key.revoked_at is None]
        named = [key for key in live if id_or_label in (str(key.id), key.label)]
        chosen = [key for key in named if str(key.id) == id_or_label] or named
        if not chosen:  # What was typed is not repeated, since it may be the secret itself.
            raise InvalidArgumentError("no key in force has that id or label; see `sidelight keys list`")
        if len(chosen) > 1:
            ids = ", ".join(str(key.id) for key in chosen)
            raise InvalidArgumentError(f"several keys have the label {id_or_label!r}; give an id: {ids}")
        key = replace(chosen[0], revoked_at=time.time())
        with self._database.writing() as connection:
            connection.execute(update(keys).where(keys.c.id == key.id).values(revoked_at=key.revoked_at))
            connection.execute(delete(credentials).where(credentials.c.key_id == key.id))
        return key

    def find(self, secret: str) -> Key | None:
        return self._holder(_Kind.KEY, secret.lower())

    def find_session(self, secret: str) -> Key | None:
        return self._holder(_Kind.SESSION, secret)

    def admin_can_sign_in(self) -> bool:
        """Whether anyone holds an admin's key or session. A link does not count: it may have been lost."""
        session = (credentials.c.kind == _Kind.SESSION) & (credentials.c.expires_at > time.time())
        held = (credentials.c.kind == _Kind.KEY) | session
        query = (
            select(keys).join(credentials).where(keys.c.role == Role.ADMIN, keys.c.revoked_at.is_(None), held)
        )
        with self._database.reading() as connection:
            return connection.execute(query).first() is not None

    def create_link(self) -> str:
        """A secret that opens one admin session. Earlier links stop working."""
        secret = secrets.token_urlsafe(32)
        browser = select(keys).where(keys.c.label == _BROWSER, keys.c.revoked_at.is_(None), _NO_SECRET)
        with self._database.writing() as connection:
            row = connection.execute(browser).first()
            key = _key(row) if row else _add_key(connection, _BROWSER, Role.ADMIN, False, DEFAULT_RATE_LIMIT)
            connection.execute(delete(credentials).where(credentials.c.kind == _Kind.LINK))
            _add_credential(connection, _Kind.LINK, secret, key, LINK_SECONDS)
        return secret

    def open_session(self, link_or_key: str, session_secret: str) -> Key | None:
        """Let `session_secret` stand for the key, or for the link, which is used up."""
        linked = self._holder(_Kind.LINK, link_or_key)
        if not (key := linked or self.find(link_or_key)):
            return None
        with self._database.writing() as connection:
            if linked and not _drop_credential(connection, _Kind.LINK, link_or_key):
                return None
            _add_credential(connection, _Kind.SESSION, session_secret, key, SESSION_SECONDS)
            own = select(credentials.c.digest).filter_by(key_id=key.id, kind=_Kind.SESSION)
            oldest = own.order_by(credentials.c.expires_at.desc()).offset(SESSIONS_A_KEY)
            connection.execute(delete(credentials).where(credentials.c.digest.in_(oldest)))
        return key

    def close_session(self, secret: str) -> None:
        with self._database.writing() as connection:
            _drop_credential(connection, _Kind.SESSION, secret)

    def drop_expired(self) -> None:
        with self._database.writing(durable=False) as connection:
            connection.execute(delete(credentials).where(credentials.c.expires_at < time.time()))

    def _holder(self, kind: _Kind, secret: str) -> Key | None:
        row = self._database.one_row(_HOLDER, digest=_digest(kind, secret))
        return _key(row[1:]) if row and (row[0] or math.inf) > time.time() else None


def _digest(kind: _Kind, secret: str) -> str:
    """The secrets are random and long, so a slow or salted hash would add nothing."""
    return hashlib.sha256(f"{kind}:{secret}".encode(errors="replace")).hexdigest()


def _key(row: Sequence[Any]) -> Key:
    key_id, label, role, require_challenge, *rest = row
    return Key(key_id, label, Role(role), bool(require_challenge), *rest)


def _add_key(connection: Connection, label: str, role: Role, require_challenge: bool, rate: float) -> Key:
    added = insert(keys).values(
        label=label, role=role, require_challenge=require_challenge, rate_limit=rate, created_at=time.time()
    )
    return _key(connection.execute(added.returning(keys)).one())


def _add_credential(connection: Connection, kind: _Kind, secret: str, key: Key, seconds: int | None) -> None:
    expiry = None if seconds is None else time.time() + seconds
    connection.execute(
        insert(credentials).values(digest=_digest(kind, secret), kind=kind, key_id=key.id, expires_at=expiry)
    )


def _drop_credential(connection: Connection, kind: _Kind, secret: str) -> bool:
    dropped = connection.execute(delete(credentials).where(credentials.c.digest == _digest(kind, secret)))
    return dropped.rowcount == 1
