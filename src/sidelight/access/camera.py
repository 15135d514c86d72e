"""One face's stay in front of a camera that the service watches."""

import time
from collections.abc import Callable
from dataclasses import replace

from sidelight import liveness
from sidelight.access.attempts import Answer, Attempt
from sidelight.access.outcomes import Refusal
from sidelight.access.referee import Entry, Referee
from sidelight.access.tally import Tally
from sidelight.gallery.decisions import with_liveness
from sidelight.types import Liveness, Obstacle, Sample

_ACTION = "camera"
_NO_SCREEN = Liveness(None, "A camera cannot ask for the head-turn challenge.")


class CameraVisit:
    """For one thread at a time."""

    def __init__(self, referee: Callable[[], Referee]) -> None:
        self._referee = referee  # made afresh for each frame, so that a change to the door holds at once
        self._tally = Tally()
        self._uncounted = False  # logged as a stranger, but so far only a passer-by
        self.person: str | None = None
        """Whose face the latest frame showed, before liveness and the door's rules."""

    @property
    def attempt(self) -> Attempt | None:
        return self._tally.attempt

    def look(self, sample: Sample) -> Answer:
        """Someone who is recognised gets their row, and the unlock, at once. Others wait for `conclude`."""
        referee, tally = self._referee(), self._tally
        decision = tally.charge(referee.gallery.rank([sample], top=1)[0].decision)
        self.person = decision.person
        if decision and tally.attempt and tally.attempt.accepted and tally.attempt.person == decision.person:
            tally.refusals = 0
            return Answer(decision, tally.attempt)
        entry = Entry(_ACTION, decision, decision.person, tries=tally.refusals + 1)
        door = referee.source.door
        if decision and door and door.liveness != "off":
            result = _NO_SCREEN if door.liveness == "challenge" else liveness.check_frames([sample])
            if result.checked and result.obstacle is not Obstacle.NO_COLOUR:
                entry = replace(entry, decision=tally.check(decision, result, "required"))
            else:
                unchecked = with_liveness(decision, replace(result, passed=None), "required")
                entry = replace(entry, decision=unchecked, cause=Refusal.NOT_CHECKED)
        if not entry.recognised:
            tally.note_refusal(entry, time.time())
            if self._uncounted and tally.has_stayed(time.time()):
                referee.count_failure(entry.decision.outcome)
                self._uncounted = False
            return Answer(entry.decision, tally.attempt)
        answer = referee.settle(entry, earlier=tally.attempt)
        tally.attempt, tally.worst, tally.refusals, self._uncounted = answer.attempt, None, 0, False
        return answer

    def conclude(self) -> Attempt | None:
        """Log the stranger or the print that was seen so far. A stranger who holds up a print gets both."""
        tally = self._tally
        entry = tally.refusal(time.time())
        if entry and (tally.attempt is None or entry.person not in (None, tally.attempt.person)):
            tally.attempt, tally.worst = self._referee().settle(entry).attempt, None
            self._uncounted = not entry.counts
        return tally.attempt
