"""Keeps other websites from driving the service through a user's browser."""

import secrets
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from sidelight.service.problems import Code, Problem
from sidelight.service.settings import Settings
from sidelight.store.access_keys import SESSION_SECONDS

SESSION_HEADER = "x-session-token"


@dataclass(frozen=True, slots=True)
class SessionSecret:
    """Two halves, each useless alone.

    No script can read the cookie, but browsers send it to every port of the host. The token stays with
    the page's own origin, which makes it the guard against forged requests too.
    """

    cookie: str
    token: str

    @classmethod
    def new(cls) -> "SessionSecret":
        return cls(secrets.token_urlsafe(32), secrets.token_urlsafe(32))

    @classmethod
    def of(cls, request: Request) -> "SessionSecret | None":
        cookie, token = request.cookies.get(_cookie_name(request)), request.headers.get(SESSION_HEADER)
        return cls(cookie, token) if cookie and token else None

    @property
    def whole(self) -> str:
        return f"{self.cookie}.{self.token}"


def set_cookie(request: Request, response: Response, secret: SessionSecret | None) -> None:
    """Set the session's cookie, or with None clear it."""
    response.set_cookie(
        _cookie_name(request),
        secret.cookie if secret else "",
        max_age=SESSION_SECONDS if secret else 0,
        httponly=True,
        samesite="strict",
        secure=request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:"),
    )


def refuse_other_origins(request: Request, settings: Settings) -> None:
    origin = request.headers.get("origin")
    if origin is None or origin == settings.public_url or origin in settings.allowed_origins:
        return
    if origin != f"{request.scope['scheme']}://{request.headers.get('host')}":
        raise Problem(
            Code.FORBIDDEN,
            "Requests from other websites are refused. Start the service with --allow-origin to let one in, "
            "or with --public-url if it is behind a proxy.",
        )


def refuse_other_hosts(request: Request, settings: Settings) -> None:
    """Any website can point its own name at this machine, so the page opens only under names that we know.

    Over TLS the certificate does this job. Calls that carry a key need no such check.
    """
    if request.scope["scheme"] == "https":
        return
    name = _host(request)[0]
    if name not in ("localhost", urlsplit(settings.public_url or "").hostname) and not _is_address(name):
        raise Problem(
            Code.FORBIDDEN, "To open the page under this name, start the service with --public-url."
        )


def _host(request: Request) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{request.headers.get('host', '')}")
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _cookie_name(request: Request) -> str:
    """With the port, so that two services on one host don't sign each other out."""
    return f"sidelight{_host(request)[1] or ''}"
