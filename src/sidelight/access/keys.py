"""Keys: who may call the service, and on what terms."""

import math
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from sqlalchemy import Connection

from sidelight.access import credentials
from sidelight.access.clock import utc
from sidelight.access.credentials import Kind
from sidelight.access.doors import door_id_of
from sidelight.access.errors import NotFoundError
from sidelight.access.liveness_policy import LivenessPolicy, check_policy
from sidelight.access.part import Part, check_choice, check_fields, check_label, describe
from sidelight.errors import InvalidArgumentError
from sidelight.store.access import keys

DEFAULT_RATE_LIMIT = 300.0
"""Tries a second: ten cameras that each send every frame."""


class Role(StrEnum):
    ADMIN = "admin"
    CLIENT = "client"
    METRICS = "metrics"
    KIOSK = "kiosk"


@dataclass(frozen=True, slots=True)
class Key:
    id: int
    label: str
    role: Role
    door: str | None
    door_id: int | None
    liveness: LivenessPolicy | None
    """None leaves it to the door, or to the default."""
    require_challenge: bool
    rate_limit: float
    may_erase_everyone: bool
    """Through CompreFace's API, whose clients send that request by mistake."""
    created_at: datetime
    revoked_at: datetime | None

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> Self:
        return cls(
            **{name: row[name] for name in ("id", "label", "door", "door_id", "liveness", "rate_limit")},
            role=Role(row["role"]),
            require_challenge=row["liveness"] == "challenge",
            may_erase_everyone=bool(row["may_erase_everyone"]),
            created_at=utc(row["created_at"]),
            revoked_at=row["revoked_at"] and utc(row["revoked_at"]),
        )


class Keys(Part):
    def create(
        self,
        label: str,
        role: str = Role.CLIENT,
        *,
        door: str | None = None,
        liveness: LivenessPolicy | None = None,
        rate_limit: float = DEFAULT_RATE_LIMIT,
        may_erase_everyone: bool = False,
    ) -> tuple[Key, str]:
        """A new key and its secret: a UUID, which is the shape that CompreFace's clients expect."""
        role = Role(check_choice(role, (Role.CLIENT, Role.ADMIN, Role.METRICS), "a key's role"))
        if may_erase_everyone and role is not Role.ADMIN:
            raise InvalidArgumentError("only an admin's key can be allowed to erase everyone")
        secret = str(uuid.uuid4())
        terms = {"door": door, "liveness": liveness, "rate_limit": rate_limit}
        with self._database.writing() as connection:
            key = add_key(connection, label, role, may_erase_everyone=bool(may_erase_everyone), **terms)
            credentials.add(connection, Kind.KEY, secret, key.id)
            granted = {"role": role, **terms, "may_erase_everyone": may_erase_everyone}
            detail = describe({name: value for name, value in granted.items() if value})
            self._log(connection, "created_key", _subject(key), detail)
        return key, secret

    def find(self, secret: str) -> Key | None:
        """The key in force with this secret."""
        row = credentials.holder(self._database, Kind.KEY, secret.lower())
        return Key.of(row) if row else None

    def as_it_is_now(self, key: Key) -> Key:
        """It may have been changed or revoked since it was read."""
        if row := keys.by_id(self._database, key.id):
            return Key.of(row)
        raise NotFoundError("that key is not one of this gallery's")

    def all(self) -> list[Key]:
        """Revoked ones too, but not those of kiosks that are yet to be paired."""
        with self._database.reading() as connection:
            return [Key.of(row._mapping) for row in keys.without_credential(connection, Kind.PAIRING)]

    def get(self, id_or_label: int | str, *, revoked_too: bool = False) -> Key:
        """An id wins over a label that is a number."""
        among = [key for key in self.all() if revoked_too or key.revoked_at is None]
        by_id = [key for key in among if str(key.id) == str(id_or_label)]
        chosen = by_id or [key for key in among if key.label == id_or_label]
        if not chosen:  # What was typed is not repeated, since it may be the secret itself.
            raise NotFoundError("no key in force has that id or label; see `sidelight keys list`")
        if len(chosen) > 1:
            ids = ", ".join(str(key.id) for key in chosen)
            raise InvalidArgumentError(f"several keys have the label {id_or_label!r}; give an id: {ids}")
        return chosen[0]

    def change(self, id_or_label: int | str, /, **fields: Any) -> Key:
        """Set any of `label`, `door`, `liveness` and `rate_limit`."""
        check_fields(fields, ("label", "door", "liveness", "rate_limit"))
        key = self.get(id_or_label)
        with self._database.writing() as connection:
            if fields:
                keys.change(connection, key.id, **_columns(connection, key.role, fields))
                self._log(connection, "changed_key", _subject(key), describe(fields))
            return Key.of(keys.get(connection, key.id)._mapping)

    def revoke(self, id_or_label: int | str) -> Key:
        """Revoke one key, and with it every session that it opened."""
        key = self.get(id_or_label)
        with self._database.writing() as connection:
            keys.revoke(connection, key.id, time.time())
            self._log(connection, "revoked_key", _subject(key))
            return Key.of(keys.get(connection, key.id)._mapping)


def add_key(connection: Connection, label: str, role: Role, **fields: Any) -> Key:
    defaults = {"rate_limit": DEFAULT_RATE_LIMIT, "may_erase_everyone": False}
    columns = _columns(connection, role, {"label": label, **defaults, **fields})
    key_id = keys.add(connection, **columns, role=role, created_at=time.time())
    return Key.of(keys.get(connection, key_id)._mapping)


def _subject(key: Key) -> str:
    return f"{key.label} (key {key.id})"


def _columns(connection: Connection, role: Role, fields: Mapping[str, Any]) -> dict[str, Any]:
    columns = dict(fields)
    if "label" in columns:
        columns["label"] = check_label(columns["label"], "a key's label")
    if columns.get("liveness") is not None:
        check_policy(columns["liveness"])
    rate = columns.get("rate_limit", DEFAULT_RATE_LIMIT)
    if not isinstance(rate, int | float) or not 0 < rate < math.inf:
        raise InvalidArgumentError(f"the rate limit {rate!r:.60} must be a number above 0")
    if "door" in columns:
        door = columns.pop("door")
        if door is None and role is Role.KIOSK:
            raise InvalidArgumentError("a kiosk needs a door")
        if door is not None and role not in (Role.CLIENT, Role.KIOSK):
            raise InvalidArgumentError("only a client's key can be tied to a door")
        columns["door_id"] = None if door is None else door_id_of(connection, door)
    return columns
