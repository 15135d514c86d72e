"""The one place where a score meets a threshold, and where repeated tries are paid for.

Only `decide` accepts a face. Every other function here can only turn a match into a refusal.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sidelight.calibration.scale import best_of
from sidelight.gallery.results import Candidate, Ranking
from sidelight.liveness import refuses
from sidelight.quality.advice import ADVICE, explain_refusal
from sidelight.types import Decision, Face, Liveness, LivenessMode, Outcome

NOT_NEEDED = Liveness(None, "Only a face that would be accepted is checked.")

CLEAR_LEAD = 1.0
CLEAR_LEAD_SHARE = 0.15
"""When two people pass, the first must lead by this score and this share of it: high scores vary more."""


def decide(face: Face | None, nearest: Sequence[tuple[str | None, float]], threshold: float) -> Decision:
    """The decision for a face, from the scores of the nearest people, best first."""
    person, score = nearest[0] if nearest else (None, None)
    decision = Decision(Outcome.MATCH, person, score, face, threshold)
    if score is None or not reaches(score, threshold):
        return as_stranger(decision, score)
    for _, rival in nearest[1:2]:
        if reaches(rival, threshold) and score - rival < max(CLEAR_LEAD, CLEAR_LEAD_SHARE * score):
            return _refused(decision, Outcome.AMBIGUOUS, ADVICE[Outcome.AMBIGUOUS])
    return decision


def reaches(score: float, threshold: float) -> bool:
    return score >= threshold


def margin(decision: Decision) -> float | None:
    """How far the score is above its threshold, for display; None when nothing was scored."""
    if decision.score is None or decision.threshold is None:
        return None
    return decision.score - decision.threshold


def one_of(tries: int, decision: Decision) -> Decision:
    """The decision when it is one of several tries that share one attempt's chance of a false match."""
    if decision.score is None or decision.threshold is None:
        return decision
    score = best_of(decision.score, tries)
    if reaches(score, decision.threshold):
        return replace(decision, score=score)
    return as_stranger(decision, score)


def after_refusals(refusals: int, decision: Decision) -> Decision:
    """For tries with no end in sight: try n gets the share 1/(n(n+1)) of the rate, and these add up to 1."""
    return one_of((refusals + 1) * (refusals + 2), decision)


def as_stranger(decision: Decision, score: float | None = None) -> Decision:
    """The refusal that a stranger would get for the same picture."""
    outcome, advice = explain_refusal(decision.face) if decision.face else (Outcome.NO_MATCH, None)
    return Decision(outcome, None, score, decision.face, decision.threshold, advice, NOT_NEEDED)


def without(names: Collection[str], ranking: Ranking, top: int) -> Ranking:
    """The ranking with these people neither named nor scored."""
    decision = ranking.decision
    threshold = decision.threshold or 0
    others = [each for each in ranking.candidates if each.person not in names]
    rivals: Sequence[Candidate] = ranking.candidates[: 2 if decision.outcome is Outcome.AMBIGUOUS else 1]
    if any(each.person in names for each in rivals):
        # Nor may the face pass as whoever looks most like it after that person.
        others = [each for each in others if not reaches(each.score, threshold)]
        decision = as_stranger(decision, others[0].score if others else None)
    return Ranking(decision, tuple(others[:top]))


def with_liveness(
    decision: Decision, liveness: Liveness, mode: LivenessMode = "auto", *, trusted_camera: bool = True
) -> Decision:
    """The decision with the result of a check against prints and screens, which a match must pass."""
    decision = replace(decision, liveness=liveness)
    if decision.accepted and refuses(liveness, mode, trusted_camera=trusted_camera):
        return _refused(decision, Outcome.NOT_LIVE, liveness.reason or ADVICE[Outcome.NOT_LIVE])
    return decision


def refused_by_rule(decision: Decision) -> Decision:
    """What a person is told when a rule keeps them out. Others may be watching, so not which rule."""
    advice = "You can't be let in here now. Ask whoever is in charge."
    return replace(_refused(decision, Outcome.REFUSED, advice), score=None)


def _refused(decision: Decision, outcome: Outcome, advice: str) -> Decision:
    return replace(decision, outcome=outcome, person=None, advice=advice)
