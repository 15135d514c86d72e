"""What any key may do: detect, verify, identify and ask for a challenge."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from sidelight.liveness import Turn, random_turns
from sidelight.service.checkpoint import Answer, Checkpoint
from sidelight.service.gate import Admitted, ClientRoute
from sidelight.service.native.inputs import ImageForm, Name, Words, optional
from sidelight.service.native.shapes import Decision, Face, Liveness
from sidelight.service.problems import Code, Problem
from sidelight.store.access_challenges import CHALLENGE_SECONDS
from sidelight.store.access_keys import Role

router = APIRouter(prefix="/v1", tags=["recognition"], route_class=ClientRoute)


class AttemptForm(ImageForm):
    challenge: Words | None = optional(
        "A challenge's id. The images are then its frames, in order, unmirrored."
    )


class VerifyForm(AttemptForm):
    person: Name


class IdentifyForm(AttemptForm):
    log: bool = Field(True, description="An admin can keep a preview out of the attempt log.")


class Identification(BaseModel):
    decisions: list[Decision] = Field(description="One for each face, largest first.")
    liveness: Liveness


class Detection(BaseModel):
    faces: list[Face] = Field(description="Largest first.")
    liveness: Liveness = Liveness(checked=False)


class Challenge(BaseModel):
    id: str
    turns: tuple[Turn, ...] = Field(description="To be made in order. Left is the person's own left.")
    expires_in: int = Field(description="Seconds.")


@router.post("/verify", openapi_extra=VerifyForm.openapi())
async def verify(call: Admitted, request: Request) -> Decision:
    """Is this that person? Several images are a burst. A refusal is a 200 too: read `accepted`."""
    form = await VerifyForm.read(request)
    checkpoint = Checkpoint(call, "verify", form.challenge)
    answer = await call.service.workers.recognise(
        lambda: checkpoint.verify(form.person, form.image, form.face)
    )
    return Decision.of(answer)


@router.post("/identify", openapi_extra=IdentifyForm.openapi())
async def identify(call: Admitted, request: Request) -> Identification:
    """Who is in this one picture, or in a challenge's frames? A stranger is never named."""
    form = await IdentifyForm.read(request)
    if not form.log and call.key.role is not Role.ADMIN:
        raise Problem(Code.FORBIDDEN, "Only an admin can keep an attempt out of the log.")
    checkpoint = Checkpoint(call, "identify", form.challenge)

    def work() -> list[Answer]:
        if form.challenge is not None:
            return [checkpoint.identify_live(form.image, form.face)]
        samples = call.service.gallery.detect(form.only_image(), face=form.face)
        return [Answer(ranking.decision) for ranking in checkpoint.rank(samples, top=1, log=form.log)]

    answers = await call.service.workers.recognise(work)
    liveness = Liveness.of(answers[0].liveness if answers else None)
    return Identification(decisions=list(map(Decision.of, answers)), liveness=liveness)


@router.post("/detect", openapi_extra=ImageForm.openapi())
async def detect(call: Admitted, request: Request) -> Detection:
    """Where the faces in one picture are, how they are turned and how they are lit."""
    form, gallery = await ImageForm.read(request), call.service.gallery
    samples = await call.service.workers.recognise(lambda: gallery.detect(form.only_image(), face=form.face))
    return Detection(faces=[Face.of(sample.face) for sample in samples])


@router.post("/challenges", status_code=201)
def create_challenge(call: Admitted) -> Challenge:
    """Random head turns, good for one verification or identification through this key."""
    turns = random_turns()
    issued = call.service.challenges.issue(call.key.id, turns)
    return Challenge(id=issued, turns=turns, expires_in=CHALLENGE_SECONDS)
