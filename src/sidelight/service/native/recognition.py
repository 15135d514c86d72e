"""What a client key may do: detect, verify, identify and ask for a challenge."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from sidelight.liveness import Turn
from sidelight.service.gate import Admitted, ClientRoute
from sidelight.service.native import pictures
from sidelight.service.native.inputs import Body, ImageForm, Name, Words, optional
from sidelight.service.native.shapes import Decision, Liveness
from sidelight.types import LivenessMode

router = APIRouter(prefix="/v1", tags=["recognition"], route_class=ClientRoute)

_NOBODY_TO_CHECK = Liveness(checked=False, reason="No face was found.")


class ChallengeForm(ImageForm):
    challenge: Words | None = optional(
        "A challenge's id. The images are then its frames, in order, unmirrored."
    )


class AttemptForm(ChallengeForm):
    liveness: LivenessMode | None = optional("A client key can only make its own setting stricter.")


class VerifyForm(AttemptForm):
    person: Name


class IdentifyForm(AttemptForm):
    log: bool = Field(True, description="An admin can keep a preview out of the attempt log.")


class Identification(BaseModel):
    decisions: list[Decision] = Field(description="One for each face, largest first; at a door, only one.")
    liveness: Liveness = Field(description="That of the first decision.")


class Challenge(BaseModel):
    id: str
    turns: tuple[Turn, ...] = Field(description="To be made in order. Left is the person's own left.")
    expires_in: int = Field(description="Seconds.")


@router.post("/verify", openapi_extra=VerifyForm.openapi())
async def verify(call: Admitted, request: Request) -> Decision:
    """Is this that person? Several images are a burst. A refusal is a 200 too: read `accepted`."""
    form = await VerifyForm.read(request)
    call.charge_tries(len(form.image))
    answer = await call.decide(
        lambda checkpoint: checkpoint.verify(
            form.person, form.image, face=form.face, challenge=form.challenge, liveness=form.liveness
        )
    )
    return await Decision.of(answer, for_admin=call.is_admin)


@router.post("/identify", openapi_extra=IdentifyForm.openapi())
async def identify(call: Admitted, request: Request) -> Identification:
    """Who is in this one picture, or in a challenge's frames? A stranger is never named."""
    form = await IdentifyForm.read(request)
    images = form.image if form.challenge else form.only_image()
    answers = await call.decide(
        lambda checkpoint: checkpoint.identify(
            images, face=form.face, challenge=form.challenge, liveness=form.liveness, log=form.log
        )
    )
    call.charge_tries(max(len(form.image), len(answers)))
    decisions = [await Decision.of(each, for_admin=call.is_admin) for each in answers]
    return Identification(
        decisions=decisions, liveness=decisions[0].liveness if decisions else _NOBODY_TO_CHECK
    )


@router.post("/challenges", status_code=201)
def create_challenge(call: Admitted, nothing: Body | None = None) -> Challenge:
    """Random head turns, good for one verification or identification through this key."""
    return Challenge.model_validate(call.checkpoint().challenge(), from_attributes=True)


router.post("/detect", openapi_extra=pictures.DetectForm.openapi())(pictures.detect)
router.post("/preview", openapi_extra=ImageForm.openapi())(pictures.preview)
