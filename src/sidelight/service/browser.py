"""Keeps other websites from driving the service through a user's browser."""

import secrets
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from sidelight.access import SESSION_SECONDS
from sidelight.service.problems import Code, Problem
from sidelight.service.settings import Settings
from sidelight.service.state import service_of

SESSION_HEADER = "x-session-token"
KIOSK_PATH = "/v1/kiosk"
_LONGEST_COOKIE_SECONDS = 400 * 24 * 60 * 60  # browsers keep none for longer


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


def set_session_cookie(request: Request, response: Response, secret: SessionSecret | None) -> None:
    """Set the session's cookie, or with None clear it."""
    value, seconds = (secret.cookie, SESSION_SECONDS) if secret else ("", 0)
    response.set_cookie(_cookie_name(request), value, seconds, **_guarded(request))


def kiosk_secret(request: Request) -> str | None:
    return request.cookies.get(_cookie_name(request, "kiosk"))


def set_kiosk_cookie(request: Request, response: Response, secret: str | None) -> None:
    """A kiosk holds no token, since Safari erases what scripts have stored on a page that nobody touches."""
    name, seconds = _cookie_name(request, "kiosk"), _LONGEST_COOKIE_SECONDS if secret else 0
    response.set_cookie(name, secret or "", seconds, path=KIOSK_PATH, **_guarded(request))


def page_url(request: Request) -> str:
    return service_of(request).settings.public_url or _own_origin(request)


def is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)


def from_this_machine(request: Request) -> bool:
    """A proxy on this machine does not count, as it speaks for others."""
    direct = not {"forwarded", "x-forwarded-for"} & set(request.headers)
    return (
        direct
        and is_loopback(_host(request)[0])
        and is_loopback(request.client.host if request.client else "")
    )


def refuse_other_origins(request: Request, settings: Settings) -> None:
    origin = request.headers.get("origin")
    if origin is None or origin == settings.public_url or origin in settings.allowed_origins:
        return
    if origin != _own_origin(request):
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


def _own_origin(request: Request) -> str:
    return f"{request.scope['scheme']}://{request.headers.get('host')}"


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


def _guarded(request: Request) -> dict[str, Any]:
    """A cookie's attributes. Behind a proxy, only the public address tells that the browser uses TLS."""
    public = urlsplit(service_of(request).settings.public_url or "")
    proxied = public.scheme == "https" and public.hostname == _host(request)[0]
    secure = proxied or request.headers.get("origin", _own_origin(request)).startswith("https:")
    return {"httponly": True, "samesite": "strict", "secure": secure}


def _cookie_name(request: Request, use: str = "sidelight") -> str:
    """With the port, so that two services on one host don't sign each other out."""
    return f"{use}{_host(request)[1] or ''}"
