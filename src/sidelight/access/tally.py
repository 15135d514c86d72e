"""What the frames of one visit add up to. Together they get one attempt's chance of a false match."""

from dataclasses import dataclass, replace

from sidelight.access.attempts import Attempt
from sidelight.access.referee import Entry
from sidelight.gallery.decisions import after_refusals, with_liveness
from sidelight.quality.advice import ADVICE
from sidelight.types import Decision, Liveness, LivenessMode, Outcome

PATIENCE_SECONDS = 2.0
_CLEAR_LOOKS = 3
_TURNED_AWAY = 35
"""Degrees. Someone who walks past shows their side."""
_LONGEST_LEAD = 5
_DOUBTED = Liveness(False, ADVICE[Outcome.NOT_LIVE])


@dataclass(slots=True)
class Tally:
    refusals: int = 0
    """Frames that matched nobody, since the last that let someone in."""
    clear_looks: int = 0
    """Refused frames of a face that was near and facing the camera."""
    first_clear_at: float = 0.0
    print_lead: int = 0
    """How many more frames looked like a print than like a live face."""
    worst: Entry | None = None
    """What to log if nobody is let in: a print before a stranger, and then the highest score."""
    attempt: Attempt | None = None
    """The latest row."""

    def charge(self, decision: Decision) -> Decision:
        decision = after_refusals(self.refusals, decision)
        self.refusals += not decision
        return decision

    def check(self, decision: Decision, result: Liveness, mode: LivenessMode) -> Decision:
        """Live frames must outnumber the others, or a print that is held up for long would get through."""
        if result.passed is False:
            self.print_lead = min(self.print_lead + 1, _LONGEST_LEAD)
        elif result and self.print_lead:
            self.print_lead -= 1
            result = _DOUBTED
        return with_liveness(decision, result, mode, trusted_camera=False)

    def note_refusal(self, entry: Entry, now: float) -> None:
        face = entry.decision.face
        if face and abs(face.yaw) < _TURNED_AWAY and entry.decision.outcome is not Outcome.TOO_SMALL:
            self.clear_looks += 1
            self.first_clear_at = self.first_clear_at or now
        self.worst = max(
            entry, self.worst or entry, key=lambda each: (bool(each.person), each.decision.score or 0)
        )

    def has_stayed(self, now: float) -> bool:
        return self.clear_looks >= _CLEAR_LOOKS and now - self.first_clear_at >= PATIENCE_SECONDS

    def refusal(self, now: float) -> Entry | None:
        """The row of a visit that let nobody in. A passer-by's is no failure, but a print's always is."""
        if self.worst is None:
            return None
        counts = self.has_stayed(now) or self.worst.person is not None
        return replace(self.worst, counts=counts, tries=max(self.refusals, 1))
