"""The last word on an attempt: waits, rules, the row in the log and the unlock, in that order."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from sidelight.access.attempts import Answer, Attempt, Source, Unlock
from sidelight.access.doors import Door
from sidelight.access.errors import wait_advice
from sidelight.access.lockouts import PersonRun, SourceRun
from sidelight.access.outcomes import BY_RULE, Refusal
from sidelight.access.relay import UNLOCK_SECONDS
from sidelight.access.rights import refusal_of
from sidelight.access.unlocking import unlock
from sidelight.gallery import Gallery
from sidelight.gallery.decisions import after_refusals, as_stranger, refused_by_rule
from sidelight.store.access import Row, failures, groups, log
from sidelight.types import Decision, Outcome

OnAttempt = Callable[[Attempt], object]

_NO_DECISION = Decision(Outcome.NO_MATCH)


@dataclass(frozen=True, slots=True)
class Entry:
    """An attempt as recognition left it."""

    action: str
    decision: Decision = _NO_DECISION
    person: str | None = None
    """Who was claimed, or whose face it is."""
    claimed: bool = False
    cause: Refusal | None = None
    """For the log, in place of the decision's outcome."""
    counts: bool = True
    """Whether a refusal is a failure."""
    tries: int = 1
    at: float | None = None
    """When it happened, if that was not just now."""

    @property
    def recognised(self) -> bool:
        return self.decision.accepted or (self.cause is Refusal.NOT_CHECKED and not self.claimed)


class Referee:
    """Attempts on one person pass through one at a time, on every replica, so none slips past a lockout."""

    def __init__(
        self,
        gallery: Gallery,
        source: Source,
        on_attempt: OnAttempt | None,
        *,
        arrived: float | None = None,
        wait: bool = True,
    ) -> None:
        self.gallery = recognising_for(gallery, source.door)
        self.source = source
        self._on_attempt, self._arrived, self._wait = on_attempt, arrived, wait

    def settle(self, entry: Entry, *, logged: bool = True, earlier: Attempt | None = None) -> Answer:
        deadline = self.deadline()
        with self.transaction(entry.decision) as connection:
            answer = self.rule(connection, entry, logged=logged, earlier=earlier)
        return answer if answer.attempt is earlier else self.act_on(answer, deadline)

    def deadline(self) -> float:
        return (time.monotonic() if self._arrived is None else self._arrived) + UNLOCK_SECONDS

    def transaction(self, decision: Decision) -> AbstractContextManager[Connection]:
        """Whoever is let in at a door is on the disk before it opens."""
        return self.gallery.database.writing(durable=decision.accepted and self.source.door is not None)

    def rule(
        self, connection: Connection, entry: Entry, *, logged: bool = True, earlier: Attempt | None = None
    ) -> Answer:
        """An attempt that ends as the `earlier` one of its visit did gets no row of its own."""
        identifies = entry.decision.face is not None and not entry.claimed
        at_door = SourceRun(connection, self.source) if self.source.door and identifies else None
        person = groups.person(connection, entry.person, lock=True) if entry.person else None
        now = time.time()
        against = PersonRun(connection, self.source, person.id, now) if person else None
        outcome, wait = self._outcome(connection, entry, person, now), 0.0
        if against and against.wait:
            outcome, wait = Outcome.LOCKED_OUT, against.wait
        elif at_door and at_door.wait and self._must_wait(entry, at_door):
            outcome, wait = Refusal.SLOWED, at_door.wait
        answer = told(entry, outcome, wait)
        if not logged or (earlier and (earlier.person, earlier.outcome) == (entry.person, outcome)):
            return replace(answer, attempt=earlier)
        for run in (at_door, against):
            if run and (entry.counts or outcome == Outcome.MATCH):
                run.count(outcome)
        return replace(answer, attempt=self._log(connection, entry, person, outcome, now))

    def act_on(self, answer: Answer, deadline: float) -> Answer:
        """For an answer whose new row has been committed."""
        attempt = answer.attempt
        if attempt and attempt.unlock and self.source.door:
            answer = unlock(self.gallery.database, self.source.door, answer, deadline, wait=self._wait)
        if attempt and self._on_attempt:
            self._on_attempt(attempt)
        return answer

    def count_failure(self, outcome: str) -> None:
        """For a visit that was logged before it had lasted long enough to be a failure."""
        if self.source.door:
            with self.gallery.database.writing(durable=False) as connection:
                SourceRun(connection, self.source).count(outcome)

    def locked_out(self) -> set[str]:
        with self.gallery.database.reading() as connection:
            return failures.locked_out(connection, self.source.name, time.time())

    def _outcome(self, connection: Connection, entry: Entry, person: Row | None, now: float) -> str:
        if person is None and entry.person and entry.cause in (None, Refusal.NOT_CHECKED):  # erased meanwhile
            return Refusal.UNKNOWN_PERSON if entry.claimed else Outcome.NO_MATCH
        if person and entry.recognised and (rule := refusal_of(connection, person, self.source.door, now)):
            return rule
        return entry.cause or entry.decision.outcome

    def _must_wait(self, entry: Entry, run: SourceRun) -> bool:
        """All the tries in a wait share one attempt's chance, so a clear match still gets in at once."""
        if entry.decision.accepted:
            return not after_refusals(run.tries_in_wait, entry.decision)
        # A print goes on counting against its person, and a camera goes on announcing strangers.
        return entry.person is None and self.source.camera is None

    def _log(
        self, connection: Connection, entry: Entry, person: Row | None, outcome: str, now: float
    ) -> Attempt:
        key, door, decision = self.source.key, self.source.door, entry.decision
        withheld = outcome == Outcome.LOCKED_OUT and not entry.recognised
        row = {
            "at": entry.at or now,
            "action": entry.action,
            "outcome": str(outcome),
            "person_id": person.id if person else None,
            "had_person": person is not None,
            **self.source.ids,
            "camera": self.source.camera,
            "score": None if withheld else decision.score,
            "live": None if withheld else decision.liveness.passed,
            "tries": entry.tries,
            "unlock": Unlock.UNKNOWN.value if outcome == Outcome.MATCH and door and door.unlock_url else None,
            "unlock_error": None,
        }
        names = {"person": person and person.name, "key": key and key.label, "door": door and door.name}
        return Attempt.of({**row, **names, "id": log.add(connection, row)})


def recognising_for(gallery: Gallery, door: Door | None) -> Gallery:
    """At the door's rates. It names restricted people too, so that the log can say who was kept out."""
    fmr, fpir = (door.fmr, door.fpir) if door else (None, None)
    return gallery.using(fmr=fmr, fpir=fpir, restrictions=False)


def told(entry: Entry, outcome: str, wait: float = 0.0) -> Answer:
    """What the person at the camera learns of an outcome."""
    decision = entry.decision
    if outcome == (entry.cause or decision.outcome):
        return Answer(decision)
    if outcome in BY_RULE:
        return Answer(refused_by_rule(decision))
    # Without proof that the face is live, a wait would tell whoever holds a photo that it matches.
    if wait and (outcome == Refusal.SLOWED or entry.claimed or (decision.accepted and decision.liveness)):
        waiting = replace(as_stranger(decision), outcome=Outcome.LOCKED_OUT, advice=wait_advice(wait))
        return Answer(waiting, retry_after=wait)
    failed_challenge = decision.outcome is Outcome.NOT_LIVE and decision.score is None
    return Answer(decision if failed_challenge else as_stranger(decision))
