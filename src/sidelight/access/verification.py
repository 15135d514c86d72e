"""Attempts that claim a name."""

from dataclasses import replace

from sidelight.access import challenges
from sidelight.access.challenges import Shown
from sidelight.access.referee import Entry, Referee
from sidelight.access.rights import barred
from sidelight.gallery.decisions import as_stranger, with_liveness
from sidelight.store.access import groups
from sidelight.types import Decision, LivenessMode, Outcome, Sample

_RIVALS = 5
_NO_FPIR_LIMIT = 0.999
"""With it, identification has the threshold of verification, so it sees the same near ties."""


def verify(referee: Referee, entry: Entry, name: str, shown: Shown, mode: LivenessMode) -> Entry:
    gallery = referee.gallery
    if shown.challenge is None:
        samples, decision = gallery.main_faces(shown.frames, face=shown.face)
        if samples:
            decision = gallery.verify(name, samples, liveness=mode)
            decision = with_liveness(decision, decision.liveness, mode, trusted_camera=referee.source.trusted)
    else:
        samples, live = challenges.follow(referee, entry, shown, mode)
        if not live:
            return challenges.failed(entry, live)
        decision = replace(gallery.verify(name, samples, liveness="off"), liveness=live)
    if decision and _resembles_barred(referee, decision, samples):
        decision = as_stranger(decision, decision.score)
    return replace(entry, decision=decision)


def _resembles_barred(referee: Referee, decision: Decision, samples: list[Sample]) -> bool:
    """Whether the face is about as like someone who may not enter as it is like the claimed person."""
    gallery, door = referee.gallery, referee.source.door
    if not (door or groups.any_restricted(gallery.database)):
        return False
    scored = next((each for each in samples if each.face is decision.face), samples[0])
    ranking = gallery.using(fpir=_NO_FPIR_LIMIT).rank([scored], top=_RIVALS)[0]
    names = [candidate.person for candidate in ranking.candidates]
    ahead = names.index(decision.person) if decision.person in names else len(names)
    tied = 2 if ranking.decision.outcome is Outcome.AMBIGUOUS else 0
    if not (rivals := {name for name in names[: max(ahead, tied)] if name != decision.person}):
        return False
    with gallery.database.reading() as connection:
        return bool(barred(connection, rivals, door))
