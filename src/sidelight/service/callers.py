"""Finds out who sent a request, from a key, a browser's session or a kiosk's cookie."""

import uuid
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from starlette.requests import Request

from sidelight.access import Access, Key
from sidelight.service.browser import SessionSecret, kiosk_secret, refuse_other_hosts
from sidelight.service.problems import Code, Problem
from sidelight.service.state import service_of


class Caller(NamedTuple):
    key: Key
    signed_in_at: datetime | None = None
    """None unless the request came through a browser's session."""


LookUp = Callable[[Access], Caller]
"""Asks the database, and raises a Problem if the secret does not hold, or holds no longer."""


def by_key_or_session(request: Request) -> LookUp:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    secret = (
        request.path_params.get("api_key")  # CompreFace's address for pictures holds one
        or request.headers.get("x-api-key")
        or (bearer.strip() if scheme.lower() == "bearer" else "")
    )
    if secret:
        return _by_key(secret)
    if not (session := SessionSecret.of(request)):
        raise Problem(
            Code.KEY_MISSING, "Sign in, or send a key in the x-api-key header or as a bearer token."
        )
    refuse_other_hosts(request, service_of(request).settings)

    def look_up(access: Access) -> Caller:
        if found := access.sessions.find(session.whole):
            return Caller(found.key, found.opened_at)
        raise Problem(Code.KEY_UNKNOWN, "The session has ended. Sign in again.")

    return look_up


def by_kiosk_cookie(request: Request) -> LookUp:
    unpaired = "This device is not paired to a door. Ask an admin for a pairing code."
    if not (secret := kiosk_secret(request)):
        raise Problem(Code.KEY_MISSING, unpaired)
    refuse_other_hosts(request, service_of(request).settings)

    def look_up(access: Access) -> Caller:
        if key := access.kiosks.find(secret):
            return Caller(key)
        raise Problem(Code.KEY_UNKNOWN, unpaired)

    return look_up


def _by_key(given: str) -> LookUp:
    try:
        secret = str(uuid.UUID(given))
    except ValueError:
        raise Problem(Code.KEY_MALFORMED, "A key is a UUID; `sidelight keys create` makes one.") from None

    def look_up(access: Access) -> Caller:
        if key := access.keys.find(secret):
            return Caller(key)
        raise Problem(Code.KEY_UNKNOWN, "The key is unknown or revoked. Ask an admin for another.")

    return look_up
