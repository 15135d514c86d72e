"""What any key may do: detect, verify, identify and ask for a challenge."""

from typing import Annotated

from fastapi import APIRouter, Form
from pydantic import BaseModel, Field

from sidelight.liveness import Turn, random_turns
from sidelight.service.checkpoint import Answer, Checkpoint
from sidelight.service.gate import Admitted, ClientRoute
from sidelight.service.native.inputs import ChallengeId, ChosenFace, Images, Name, uploads
from sidelight.service.native.shapes import Decision, Face, Liveness
from sidelight.service.problems import Code, Problem
from sidelight.service.uploads import Upload
from sidelight.store.access_challenges import CHALLENGE_SECONDS
from sidelight.store.access_keys import Role

router = APIRouter(prefix="/v1", tags=["recognition"], route_class=ClientRoute)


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


@router.post("/verify")
async def verify(
    call: Admitted,
    person: Annotated[Name, Form()],
    image: Images,
    challenge: ChallengeId = None,
    face: ChosenFace = None,
) -> Decision:
    """Is this that person? Several images are a burst. A refusal is a 200 too: read `accepted`."""
    checkpoint, images = Checkpoint(call, "verify", challenge), uploads(image)
    return Decision.of(await call.service.workers.recognise(lambda: checkpoint.verify(person, images, face)))


@router.post("/identify")
async def identify(
    call: Admitted,
    image: Images,
    challenge: ChallengeId = None,
    face: ChosenFace = None,
    log: Annotated[bool, Form(description="An admin can keep a preview out of the attempt log.")] = True,
) -> Identification:
    """Who is in this picture? A stranger is never named."""
    if not log and call.key.role is not Role.ADMIN:
        raise Problem(Code.FORBIDDEN, "Only an admin can keep an attempt out of the log.")
    checkpoint, images = Checkpoint(call, "identify", challenge), uploads(image)

    def work() -> list[Answer]:
        if challenge is not None:
            return [checkpoint.identify_live(images, face)]
        samples = call.service.gallery.detect(_only(images), face=face)
        return [Answer(ranking.decision) for ranking in checkpoint.rank(samples, top=1, log=log)]

    answers = await call.service.workers.recognise(work)
    liveness = Liveness.of(answers[0].liveness if answers else None)
    return Identification(decisions=list(map(Decision.of, answers)), liveness=liveness)


@router.post("/detect")
async def detect(call: Admitted, image: Images) -> Detection:
    """Where the faces in one picture are, how they are turned and how they are lit."""
    picture = _only(uploads(image))
    samples = await call.service.workers.recognise(lambda: call.service.gallery.detect(picture))
    return Detection(faces=[Face.of(sample.face) for sample in samples])


@router.post("/challenges", status_code=201)
def create_challenge(call: Admitted) -> Challenge:
    """Random head turns, good for one verification or identification through this key."""
    turns = random_turns()
    issued = call.service.challenges.issue(call.key.id, turns)
    return Challenge(id=issued, turns=turns, expires_in=CHALLENGE_SECONDS)


def _only(images: list[Upload]) -> Upload:
    if len(images) != 1:
        raise Problem(Code.INVALID_REQUEST, f"This call takes one image, not {len(images)}.")
    return images[0]
