"""Signing a browser in and out."""

from dataclasses import asdict
from datetime import datetime
from typing import Self

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from sidelight.service.browser import SESSION_HEADER, SessionSecret, set_cookie
from sidelight.service.gate import Admitted, ClientRoute, SignInRoute
from sidelight.service.problems import Code, Problem
from sidelight.service.settings import MAX_IMAGES
from sidelight.service.state import service_of
from sidelight.store import access_keys
from sidelight.vision.decode import MAX_PIXELS

keyless = APIRouter(prefix="/v1", tags=["session"], route_class=SignInRoute)
router = APIRouter(prefix="/v1", tags=["session"], route_class=ClientRoute)


class Key(BaseModel):
    id: int
    label: str
    role: access_keys.Role
    require_challenge: bool
    rate_limit: float = Field(description="Requests a second.")
    created_at: datetime
    revoked_at: datetime | None

    @classmethod
    def of(cls, key: access_keys.Key) -> Self:
        return cls(**asdict(key))


class SignIn(BaseModel):
    secret: str = Field(description="A key, or the token in a sign-in link.")


class SignedIn(BaseModel):
    token: str = Field(description=f"Send it as {SESSION_HEADER}, beside the cookie, with every request.")
    key: Key


class Limits(BaseModel):
    body_bytes: int
    pixels: int
    images: int


class Session(BaseModel):
    key: Key
    engine: str
    method: str
    limits: Limits


@keyless.post("/session", status_code=201, openapi_extra={"security": []})
def sign_in(request: Request, response: Response, given: SignIn) -> SignedIn:
    """For the web page. A program just sends its key with each request."""
    secret = SessionSecret.new()
    key = service_of(request).keys.open_session(given.secret.strip(), secret.whole)
    if key is None:
        raise Problem(
            Code.KEY_UNKNOWN,
            "The key or link is unknown, used or expired. `sidelight keys link` makes a link.",
        )
    set_cookie(request, response, secret)
    return SignedIn(token=secret.token, key=Key.of(key))


@router.get("/session")
def get_session(call: Admitted) -> Session:
    """Who is calling, and what the service will take."""
    gallery = call.service.gallery
    limits = Limits(body_bytes=call.service.settings.max_body_bytes, pixels=MAX_PIXELS, images=MAX_IMAGES)
    return Session(
        key=Key.of(call.key), engine=gallery.engine_name, method=gallery.method_name, limits=limits
    )


@router.delete("/session", status_code=204)
def sign_out(call: Admitted, request: Request, response: Response) -> None:
    if secret := SessionSecret.of(request):
        call.service.keys.close_session(secret.whole)
    set_cookie(request, response, None)
