"""Verification and identification for one key or door: the way in."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from sidelight.access import challenges, kiosk, kiosk_state, verification
from sidelight.access.attempts import Answer, Source
from sidelight.access.challenges import Challenge, Shown
from sidelight.access.errors import (
    ChallengeRequiredError,
    ForbiddenError,
    LivenessUnavailableError,
    LockedOutError,
)
from sidelight.access.identification import identify_challenged, identify_picture
from sidelight.access.liveness_policy import LivenessPolicy, check_policy, strictest
from sidelight.access.outcomes import Refusal
from sidelight.access.referee import Entry, Referee
from sidelight.errors import UnknownPersonError
from sidelight.gallery.recogniser import FaceInput
from sidelight.gallery.results import Decisions
from sidelight.liveness import NO_WEIGHTS, available
from sidelight.store.names import check_name
from sidelight.types import FaceChoice, LivenessMode

Frames: TypeAlias = "FaceInput | list[Any] | tuple[Any, ...]"


class Checkpoint:
    """It can be kept: each call reads the key and the door afresh."""

    def __init__(self, referee: Callable[[], Referee]) -> None:
        self._referee = referee

    @property
    def needs_challenge(self) -> bool:
        return _needs_challenge(_policy(self._referee().source))

    def challenge(self) -> Challenge:
        """Random head turns, good for one attempt."""
        return challenges.issue(self._referee())

    def verify(
        self,
        name: str,
        image: Frames,
        *,
        face: FaceChoice | None = None,
        challenge: str | None = None,
        liveness: LivenessPolicy | None = None,
    ) -> Answer:
        """Is this that person, and may they come in? A list is a burst, or a challenge's frames."""
        referee, entry = self._referee(), Entry("verify", person=check_name(name), claimed=True)
        mode = _mode(referee, entry, _policy(referee.source, liveness), challenge)
        try:
            entry = verification.verify(referee, entry, name, _shown(image, face, challenge), mode)
        except UnknownPersonError:
            entry = replace(entry, cause=Refusal.UNKNOWN_PERSON)
        answer = referee.settle(entry)
        if answer.retry_after:
            raise LockedOutError(answer.retry_after)
        if answer.attempt and answer.attempt.outcome == Refusal.UNKNOWN_PERSON:
            raise UnknownPersonError(f"{name!r} is not enrolled, or has no photo that counts")
        return answer

    def identify(
        self,
        image: Frames,
        *,
        face: FaceChoice | None = None,
        challenge: str | None = None,
        liveness: LivenessPolicy | None = None,
        log: bool = True,
    ) -> list[Answer]:
        """An answer for each face. At a door, and for a challenge, there is one: for the main face."""
        referee, entry, shown = self._referee(), Entry("identify"), _shown(image, face, challenge)
        source = referee.source
        if not log and (source.door or not source.trusted):
            raise ForbiddenError("Only an admin can keep an attempt out of the log.")
        is_admin = source.key is not None and source.trusted
        mode = _mode(referee, entry, _policy(source, liveness, "off" if is_admin else "auto"), challenge)
        if challenge is None:
            answers = identify_picture(referee, entry, shown, mode, logged=log)
        else:
            answers = [referee.settle(identify_challenged(referee, entry, shown, mode))]
        for answer in answers:
            if answer.retry_after and answer.attempt and answer.attempt.outcome == Refusal.SLOWED:
                raise LockedOutError(answer.retry_after)
        return Decisions(answers)

    def visit_step(self, image: Frames, visit: str | None = None, challenge: str | None = None) -> kiosk.Step:
        """Take a kiosk's next frames. Pass on the `visit` of the step before."""
        referee, entry, shown = self._referee(), Entry(kiosk_state.ACTION), _shown(image, None, challenge)
        policy = _policy(referee.source)
        if _needs_challenge(policy):
            if challenge is None and visit is not None:
                return kiosk.continue_visit(referee, shown, visit, None)
            policy = "challenge"
        mode = _mode(referee, entry, policy, challenge)
        if challenge is None:
            return kiosk.continue_visit(referee, shown, visit, mode)
        return kiosk.finish_visit(referee, identify_challenged(referee, entry, shown, mode))


def _shown(image: Frames, face: FaceChoice | None, challenge: str | None) -> Shown:
    return Shown(list(image) if isinstance(image, list | tuple) else [image], face, challenge)


def _policy(
    source: Source, asked: LivenessPolicy | None = None, default: LivenessPolicy = "auto"
) -> LivenessPolicy:
    """A caller can make a key's or a door's policy stricter, and never looser."""
    if asked is not None:
        check_policy(asked)
    own = strictest(*(each.liveness for each in (source.key, source.door) if each))
    return strictest(own or (None if source.trusted else default), asked) or default


def _needs_challenge(policy: LivenessPolicy) -> bool:
    return policy == "challenge" or (policy == "required" and not available())


def _mode(referee: Referee, entry: Entry, policy: LivenessPolicy, challenge: str | None) -> LivenessMode:
    """How single frames are checked. An attempt that cannot meet the policy is refused unseen."""
    if challenge is not None:
        return "off" if policy == "off" else "auto"
    if policy != "challenge" and not _needs_challenge(policy):
        return policy
    referee.settle(replace(entry, cause=Refusal.CHALLENGE_MISSING))
    if policy == "required":
        raise LivenessUnavailableError(f"{NO_WEIGHTS} Until then, only a head-turn challenge lets anyone in.")
    holder = "door" if referee.source.door else "key"
    raise ChallengeRequiredError(f"This {holder} accepts nobody without a head-turn challenge.")
