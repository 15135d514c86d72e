"""Matches pictures for an API that has no way to show that a face is live. It opens no door."""

from collections.abc import Sequence

from sidelight.access.errors import ChallengeRequiredError, ForbiddenError, LockedOutError
from sidelight.access.identification import settle_faces
from sidelight.access.keys import Key, Role
from sidelight.access.outcomes import Refusal
from sidelight.access.referee import Entry, Referee
from sidelight.access.rights import barred
from sidelight.gallery import Embedding, Photo, Ranking
from sidelight.gallery.decisions import as_stranger, one_of, without
from sidelight.gallery.recogniser import Probe
from sidelight.types import Decision, Outcome, Sample


class Matching:
    def __init__(self, referee: Referee, key: Key, action: str) -> None:
        self._referee, self._key, self._action = referee, key, action
        self._gallery = referee.gallery
        if key.require_challenge and key.door_id is None:
            referee.settle(Entry(action, cause=Refusal.CHALLENGE_MISSING))
            raise ChallengeRequiredError("This key accepts nobody without a head-turn challenge.")
        if key.door_id is not None or key.liveness == "required":
            referee.settle(Entry(action, cause=Refusal.FORBIDDEN))
            raise ForbiddenError(
                "This call only matches pictures, so it is closed to a door's key and to one that requires "
                "liveness. Use /v1/verify or /v1/identify."
            )

    def rank(self, probes: Sequence[Probe], top: int) -> list[Ranking]:
        """Whoever is locked out or barred is not named or scored. A client learns only accepted names."""
        if not probes:
            self._referee.settle(Entry(self._action, Decision(Outcome.NO_FACE)))
            return []
        is_admin = self._key.role is Role.ADMIN
        top = top if is_admin else 1
        hidden = self._referee.locked_out()
        rankings = self._gallery.rank(list(probes), top=top + 1 + len(hidden))
        entries = [Entry(self._action, each.decision, each.decision.person) for each in rankings]
        answers = settle_faces(self._referee, entries)
        hidden |= {
            each.person for each, answer in zip(entries, answers, strict=True) if each.person and not answer
        }
        if is_admin:
            with self._gallery.database.reading() as connection:
                hidden |= barred(
                    connection, {each.person for one in rankings for each in one.candidates}, None
                )
        shown = [without(hidden, each, top) for each in rankings]
        return [each if is_admin or each.decision else Ranking(each.decision, ()) for each in shown]

    def verify_against(self, photo: Photo, probes: Sequence[Probe]) -> list[Decision]:
        """Several faces or embeddings are one attempt, so as in a burst each try lowers every score."""
        decisions = [one_of(len(probes), each) for each in self._gallery.compare(photo, probes)]
        counted = max(
            decisions,
            key=lambda each: (each.accepted, each.outcome is Outcome.NO_MATCH),
            default=Decision(Outcome.NO_FACE),
        )
        answer = self._referee.settle(
            Entry(self._action, counted, photo.person, claimed=True, tries=len(probes))
        )
        if answer.retry_after:
            raise LockedOutError(answer.retry_after)
        return decisions if answer.decision is counted else list(map(as_stranger, decisions))

    def compare(self, reference: Sample | Embedding, probes: Sequence[Probe]) -> list[Decision]:
        decisions = self._gallery.compare(reference, probes)
        settle_faces(self._referee, [Entry(self._action, each) for each in decisions])
        return decisions
