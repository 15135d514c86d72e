"""Both APIs get every decision here, so challenges, lockouts and the attempt log hold for all alike."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import IO, Literal

from sidelight import liveness
from sidelight.calibration.scale import best_of
from sidelight.errors import NoFaceError, SeveralFacesError
from sidelight.gallery import Embedding, Photo, Ranking
from sidelight.gallery.recogniser import Probe
from sidelight.liveness import Liveness
from sidelight.quality.advice import explain_refusal
from sidelight.quality.burst import best_frames
from sidelight.service.gate import Call
from sidelight.service.problems import Code, Problem
from sidelight.store.access_attempts import LOCKED_OUT, NOT_LIVE, Attempt
from sidelight.types import Decision, FaceChoice, Outcome, Sample


@dataclass(frozen=True, slots=True)
class Answer:
    decision: Decision
    liveness: Liveness | None = None
    """None if there was no challenge."""

    @property
    def outcome(self) -> Outcome | Literal["not_live"]:
        return NOT_LIVE if self.liveness is not None and not self.liveness else self.decision.outcome


class Checkpoint:
    """Decides for one call. `action` is what the attempt log calls it. Its methods block."""

    def __init__(self, call: Call, action: str, challenge: str | None = None) -> None:
        if challenge is None and call.key.require_challenge:
            raise Problem(Code.CHALLENGE_REQUIRED, "This key accepts nobody without a head-turn challenge.")
        self._service = call.service
        self._gallery = call.service.gallery
        self._key = call.key.id
        self._action = action
        self._challenge = challenge

    def verify(self, person: str, images: Sequence[IO[bytes]], face: FaceChoice | None) -> Answer:
        if self._challenge is None:
            answer = Answer(self._gallery.verify(person, list(images), face=face))
        else:
            frames, live = self._live_frames(self._challenge, images, face)
            answer = Answer(self._gallery.verify(person, frames), live) if live else _not_live(live)
        self._settle(person, answer)
        return answer

    def verify_against(self, photo: Photo, probes: Sequence[Probe]) -> list[Decision]:
        """Several faces or embeddings are one attempt, so as in a burst each try lowers every score."""
        decisions = [_one_of(len(probes), each) for each in self._gallery.compare(photo, probes)]
        counted = max(decisions, key=lambda each: (each.accepted, each.outcome is Outcome.NO_MATCH))
        self._settle(photo.person, Answer(counted))
        return decisions

    def compare(self, reference: Sample | Embedding, probes: Sequence[Probe]) -> list[Decision]:
        decisions = self._gallery.compare(reference, probes)
        self._log([self._attempt(None, Answer(each)) for each in decisions])
        return decisions

    def rank(self, probes: Sequence[Probe], top: int, *, log: bool = True) -> list[Ranking]:
        """Whoever is locked out through this key is neither named nor scored."""
        locked = self._locked_out()
        rankings = self._gallery.rank(list(probes), top=top + len(locked))
        if log:
            self._log([self._identification(Answer(each.decision), locked) for each in rankings])
        return [_without(locked, each, top) for each in rankings] if locked else rankings

    def identify_live(self, images: Sequence[IO[bytes]], face: FaceChoice | None) -> Answer:
        """A failed challenge counts against the person shown, or a photo could be tried without end."""
        frames, live = self._live_frames(self._challenge or "", images, face)
        locked = self._locked_out()
        rankings = self._gallery.rank(frames[:1], top=1 + len(locked))
        named = rankings[0].decision.person if rankings else None
        answer = Answer(rankings[0].decision, live) if live else _not_live(live)
        if named is None:
            self._log([self._attempt(None, answer)])
        elif self._count(named, answer):
            locked = {*locked, named}
        return replace(answer, decision=_without(locked, rankings[0], 1).decision) if live else answer

    def _live_frames(
        self, challenge: str, images: Sequence[IO[bytes]], face: FaceChoice | None
    ) -> tuple[list[Sample], Liveness]:
        """Uses the challenge up. The frames to recognise are the best of those that were checked."""
        turns = self._service.challenges.redeem(self._key, challenge)
        if turns is None:
            raise Problem(Code.CHALLENGE_INVALID, "The challenge is used, expired or another key's.")
        engine, samples = self._gallery.engine, []
        for image in images:
            try:
                samples.append(engine.find_main(image, face))
            except NoFaceError:
                continue
            except SeveralFacesError:
                return [], Liveness(False, "Several faces are in view: step up one at a time.")
        return best_frames(samples), liveness.check(engine, samples, turns)

    def _locked_out(self) -> set[str]:
        return {lockout.person for lockout in self._service.attempts.lockouts(self._key)}

    def _settle(self, person: str, answer: Answer) -> None:
        if wait := self._count(person, answer):
            detail = f"Too many failed attempts; try again in {math.ceil(wait)} seconds."
            raise Problem(Code.LOCKED_OUT, detail, retry_after=wait)

    def _count(self, person: str, answer: Answer) -> float:
        wait = self._service.attempts.settle(self._key, self._attempt(person, answer))
        self._service.metrics.attempts.labels(self._action, LOCKED_OUT if wait else answer.outcome).inc()
        return wait

    def _log(self, attempts: list[Attempt]) -> None:
        self._service.attempts.log(self._key, attempts)
        for attempt in attempts:
            self._service.metrics.attempts.labels(self._action, attempt.outcome).inc()

    def _identification(self, answer: Answer, locked: Collection[str]) -> Attempt:
        person = answer.decision.person
        return (
            Attempt(self._action, person, LOCKED_OUT) if person in locked else self._attempt(person, answer)
        )

    def _attempt(self, person: str | None, answer: Answer) -> Attempt:
        live = None if answer.liveness is None else answer.liveness.passed
        return Attempt(self._action, person, answer.outcome, answer.decision.score, live)


def _not_live(failure: Liveness) -> Answer:
    return Answer(Decision(Outcome.NO_MATCH, advice=failure.reason), failure)


def _refused(decision: Decision, score: float | None) -> Decision:
    """The refusal that a stranger would get for the same picture."""
    outcome, advice = explain_refusal(decision.face) if decision.face else (Outcome.NO_MATCH, None)
    return replace(decision, outcome=outcome, advice=advice, person=None, score=score)


def _one_of(tries: int, decision: Decision) -> Decision:
    if decision.score is None or decision.threshold is None:
        return decision
    score = best_of(decision.score, tries)
    return replace(decision, score=score) if score >= decision.threshold else _refused(decision, score)


def _without(locked: Collection[str], ranking: Ranking, top: int) -> Ranking:
    decision = ranking.decision
    others = [each for each in ranking.candidates if each.person not in locked]
    if not decision or decision.person in locked:
        # Nor may the face pass as whoever looks most like it after that person.
        others = [each for each in others if each.score < (decision.threshold or 0)]
        decision = _refused(decision, others[0].score if others else None)
    return Ranking(decision, tuple(others[:top]))
