"""A tablet that is paired to a door. Its cookie opens these calls and no others, and nothing signs it out."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from sidelight.access import Key
from sidelight.service import browser
from sidelight.service.gate import AdminRoute, Admitted, KioskRoute, SignInRoute
from sidelight.service.links import Link
from sidelight.service.native import pictures
from sidelight.service.native.inputs import Body, Words, optional
from sidelight.service.native.recognition import ChallengeForm, create_challenge
from sidelight.service.native.session import Secret, end_session
from sidelight.service.native.shapes import Decision, Face, Limits
from sidelight.service.problems import Code, Problem
from sidelight.service.state import Service, service_of

admin = APIRouter(prefix="/v1", tags=["kiosk"], route_class=AdminRoute)
keyless = APIRouter(prefix=browser.KIOSK_PATH, tags=["kiosk"], route_class=SignInRoute)
router = APIRouter(prefix=browser.KIOSK_PATH, tags=["kiosk"], route_class=KioskRoute)


class NewKiosk(Body):
    door: Words
    label: Words | None = None


class Kiosk(BaseModel):
    door: str | None
    label: str
    challenge: bool = Field(description="Whether visitors must turn their heads.")
    limits: Limits


class VisitForm(ChallengeForm):
    visit: Words | None = optional("From the last answer. Leave it out for a visitor's first frame.")


class Visit(BaseModel):
    visit: str | None
    done: bool = Field(description="Until it is, send more frames.")
    decision: Decision
    faces: list[Face]


@admin.post("/kiosk-links", status_code=201)
def create_kiosk_link(call: Admitted, request: Request, new: NewKiosk) -> Link:
    """It pairs one tablet, within ten minutes. A browser needs a fresh sign-in for this."""
    call.require_fresh_sign_in()
    return Link.of(request, "pair", *call.access.kiosks.create_link(new.door, new.label))


@keyless.post("/pair", status_code=201, openapi_extra={"security": []})
def pair_kiosk(request: Request, response: Response, given: Secret) -> Kiosk:
    """Whoever was signed in on this browser is signed out, since visitors will stand in front of it."""
    service = service_of(request)
    if not (paired := service.access.kiosks.pair(given.secret)):
        raise Problem(Code.KEY_UNKNOWN, "That pairing code is used or expired. Ask an admin for a new one.")
    key, secret = paired
    end_session(request)
    browser.set_session_cookie(request, response, None)
    browser.set_kiosk_cookie(request, response, secret)
    return _kiosk(service, key)


@router.get("")
def get_kiosk(call: Admitted, request: Request, response: Response) -> Kiosk:
    """It also renews the cookie."""
    browser.set_kiosk_cookie(request, response, browser.kiosk_secret(request))
    return _kiosk(call.service, call.key)


@router.post("/visits", openapi_extra=VisitForm.openapi())
async def visit(call: Admitted, request: Request) -> Visit:
    """A visitor's next frames. All the frames of a visit are one attempt, and one row in the log."""
    form = await VisitForm.read(request)
    call.charge_tries(len(form.image))
    step = await call.decide(
        lambda checkpoint: checkpoint.visit_step(form.image, visit=form.visit, challenge=form.challenge)
    )
    decision = await Decision.of(step.answer)
    return Visit(visit=step.visit, done=step.done, decision=decision, faces=list(map(Face.of, step.faces)))


router.post("/detect", name="kiosk_detect", openapi_extra=pictures.DetectForm.openapi())(pictures.detect)
router.post("/challenges", name="create_kiosk_challenge", status_code=201)(create_challenge)


def _kiosk(service: Service, key: Key) -> Kiosk:
    return Kiosk(
        door=key.door,
        label=key.label,
        challenge=service.access.checkpoint(key).needs_challenge,
        limits=Limits(body_bytes=service.settings.max_body_bytes),
    )
