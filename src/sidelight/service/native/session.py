"""Signing a browser in and out."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from sidelight import liveness
from sidelight.access import Role
from sidelight.service import browser
from sidelight.service.browser import SESSION_HEADER, SessionSecret
from sidelight.service.gate import Admitted, ClientRoute, SignInRoute
from sidelight.service.links import link_command, secret_in
from sidelight.service.native.inputs import Body
from sidelight.service.native.shapes import Key, Limits
from sidelight.service.problems import Code, Problem
from sidelight.service.state import service_of

keyless = APIRouter(prefix="/v1", tags=["session"], route_class=SignInRoute)
router = APIRouter(prefix="/v1", tags=["session"], route_class=ClientRoute)


class Secret(Body):
    secret: Annotated[str, AfterValidator(secret_in)] = Field(description="A key, a link, or a link's token.")


class SignInHint(BaseModel):
    command: str = Field(
        description="It prints a link, when run in the folder where the service was started."
    )


class SignedIn(BaseModel):
    token: str = Field(description=f"Send it as {SESSION_HEADER}, beside the cookie, with every request.")
    key: Key


class Session(BaseModel):
    key: Key
    engine: str
    engine_notice: str | None = Field(description="For an admin: why a weaker engine runs, and how to move.")
    method: str
    limits: Limits
    time_zone: str
    anti_spoofing: bool = Field(description="Whether the networks that tell a print from a face are there.")
    needs_challenge: bool = Field(description="Whether this key accepts nobody without head turns.")


@keyless.get("/sign-in", openapi_extra={"security": []})
async def how_to_sign_in(request: Request) -> SignInHint:
    gallery = service_of(request).gallery.database.label if browser.from_this_machine(request) else None
    return SignInHint(command=link_command(browser.page_url(request), gallery))


@keyless.post("/session", status_code=201, openapi_extra={"security": []})
def sign_in(request: Request, response: Response, given: Secret) -> SignedIn:
    """For the web page. A program just sends its key with each request."""
    secret = SessionSecret.new()
    key = service_of(request).access.sessions.open(given.secret, secret.whole)
    if key is None:
        raise Problem(Code.KEY_UNKNOWN, "That key or link is unknown, used or expired. Make a new link.")
    end_session(request)
    browser.set_session_cookie(request, response, secret)
    if key.role is Role.ADMIN:  # which is how an admin takes a kiosk's tablet back
        browser.set_kiosk_cookie(request, response, None)
    return SignedIn(token=secret.token, key=Key.of(key))


@router.get("/session")
def get_session(call: Admitted) -> Session:
    """Who is calling, and what the service will take."""
    gallery = call.service.gallery
    return Session(
        key=Key.of(call.key),
        engine=gallery.engine_name,
        engine_notice=gallery.engine_advice if call.is_admin else None,
        method=gallery.method_name,
        limits=Limits(body_bytes=call.service.settings.max_body_bytes),
        time_zone=call.access.settings.time_zone(),
        anti_spoofing=liveness.available(),
        needs_challenge=call.checkpoint().needs_challenge,
    )


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response) -> None:
    end_session(request)
    browser.set_session_cookie(request, response, None)


def end_session(request: Request) -> None:
    if secret := SessionSecret.of(request):
        service_of(request).access.sessions.close(secret.whole)
