"""Head-turn challenges: each is good for one attempt, through the key that asked for it."""

import secrets
import time
from dataclasses import dataclass, replace

from sidelight import liveness
from sidelight.access.errors import ChallengeInvalidError
from sidelight.access.outcomes import Refusal
from sidelight.access.referee import Entry, Referee
from sidelight.errors import InvalidArgumentError
from sidelight.gallery.recogniser import FaceInput
from sidelight.liveness import Turn
from sidelight.quality.advice import ADVICE
from sidelight.quality.burst import best_frames
from sidelight.store.access import pending
from sidelight.types import Decision, FaceChoice, Liveness, LivenessMode, Obstacle, Outcome, Sample

CHALLENGE_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Challenge:
    id: str
    turns: tuple[Turn, ...]
    expires_in: int = CHALLENGE_SECONDS


@dataclass(frozen=True, slots=True)
class Shown:
    """What a caller sends: one picture, a burst, or a challenge's frames with its id."""

    frames: list[FaceInput]
    face: FaceChoice | None = None
    challenge: str | None = None


def issue(referee: Referee) -> Challenge:
    challenge = Challenge(secrets.token_urlsafe(18), liveness.random_turns())
    row = {"id": challenge.id, "turns": " ".join(challenge.turns), **referee.source.ids}
    with referee.gallery.database.writing(durable=False) as connection:
        pending.add_challenge(connection, **row, expires_at=time.time() + CHALLENGE_SECONDS)
    return challenge


def _redeem(referee: Referee, challenge: str | None, entry: Entry) -> list[str]:
    """Use a challenge up, and return its turns. If it is no good, `entry` is logged as refused."""
    row = None
    if isinstance(challenge, str) and challenge.isprintable():
        with referee.gallery.database.writing() as connection:
            row = pending.take_challenge(connection, challenge, referee.source.ids["key_id"])
    if row and row.expires_at > time.time():
        return str(row.turns).split()
    referee.settle(replace(entry, cause=Refusal.CHALLENGE_EXPIRED if row else Refusal.CHALLENGE_INVALID))
    raise ChallengeInvalidError("The challenge is used, expired or another key's. Start a new one.")


def follow(referee: Referee, entry: Entry, shown: Shown, mode: LivenessMode) -> tuple[list[Sample], Liveness]:
    """The best of the frames, in which to recognise the person, and whether a live head made the turns."""
    gallery, frames, face = referee.gallery, shown.frames, shown.face
    turns = _redeem(referee, shown.challenge, entry)
    if len(frames) > liveness.MAX_FRAMES:
        raise InvalidArgumentError(
            f"A challenge takes at most {liveness.MAX_FRAMES} frames, not {len(frames)}."
        )
    samples = []
    for frame in frames:
        found, refusal = gallery.main_faces(frame, face=face)
        if not found and refusal.outcome is Outcome.SEVERAL_FACES:
            return [], Liveness(False, ADVICE[Outcome.SEVERAL_FACES], Obstacle.SEVERAL_PEOPLE)
        samples += found
    best, turned = best_frames(samples), liveness.check(gallery.engine, samples, turns)
    if turned:
        # Several prints, shown in turn, can pass for a head; the check of single frames knows them.
        still = liveness.check_frames(best, mode)
        if still.passed is False and still.obstacle is None:
            return best, still
    return best, turned


def failed(entry: Entry, result: Liveness) -> Entry:
    """If the frames show two people, one may have left the check to the next, and neither is to blame."""
    decision = Decision(Outcome.NOT_LIVE, advice=result.reason, liveness=result)
    return replace(entry, decision=decision, counts=result.obstacle is not Obstacle.SEVERAL_PEOPLE)
