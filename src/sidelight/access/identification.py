"""Attempts that claim no name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sidelight import liveness
from sidelight.access import challenges
from sidelight.access.attempts import Answer
from sidelight.access.challenges import Shown
from sidelight.access.referee import Entry, Referee
from sidelight.engines.search import PROMINENT
from sidelight.errors import InvalidArgumentError
from sidelight.gallery.decisions import with_liveness, without
from sidelight.types import Decision, LivenessMode, Outcome, Sample


def identify_picture(
    referee: Referee, entry: Entry, shown: Shown, mode: LivenessMode, *, logged: bool
) -> list[Answer]:
    """At a door only the main face counts, so that nobody gets in because a member stands behind them."""
    if len(shown.frames) != 1:
        raise InvalidArgumentError(
            f"Without a challenge, identification takes one picture, not {len(shown.frames)}."
        )
    door, image = referee.source.door, shown.frames[0]
    if door:
        samples, refusal = referee.gallery.main_faces(image, face=shown.face)
    else:
        samples, refusal = referee.gallery.detect(image, face=shown.face), Decision(Outcome.NO_FACE)
    if not samples:
        answer = referee.settle(replace(entry, decision=refusal), logged=logged)
        return [answer] if door else []
    entries = []
    for sample, decision in zip(samples, _decisions(referee, samples), strict=True):
        person = decision.person
        if decision:
            result = liveness.check_frames([sample], mode)
            decision = with_liveness(decision, result, mode, trusted_camera=referee.source.trusted)
        entries.append(replace(entry, decision=decision, person=person))
    return settle_faces(referee, entries, logged=logged)


def identify_challenged(referee: Referee, entry: Entry, shown: Shown, mode: LivenessMode) -> Entry:
    """A failed challenge counts against the person shown, or a photo could be tried without end."""
    samples, live = challenges.follow(referee, entry, shown, mode)
    if not live:
        entry = challenges.failed(entry, live)
        if not (samples and entry.counts):
            return entry
    seen = _decisions(referee, samples[:1])[0]
    decision = replace(seen, liveness=live) if live else replace(entry.decision, face=seen.face)
    return replace(entry, decision=decision, person=seen.person)


def settle_faces(referee: Referee, entries: Sequence[Entry], *, logged: bool = True) -> list[Answer]:
    """One row stands for all the faces with one person and outcome. Faces in the background get none."""
    largest = max((_area(entry.decision) for entry in entries), default=0.0)
    alike: dict[tuple[bool, str | None, Outcome], list[int]] = defaultdict(list)
    for position, entry in enumerate(entries):
        in_front = _area(entry.decision) >= PROMINENT**2 * largest
        alike[in_front, entry.person, entry.decision.outcome].append(position)
    answers = [Answer(entry.decision) for entry in entries]
    for (in_front, person, _), positions in alike.items():
        if not (person or (in_front and logged)):
            continue
        best = max((entries[each] for each in positions), key=lambda entry: entry.decision.score or 0)
        answer = referee.settle(replace(best, tries=len(positions)), logged=logged and in_front)
        for position in positions:
            own = entries[position].decision
            stands = answer.decision is best.decision
            answers[position] = replace(
                answer, decision=own if stands else replace(answer.decision, face=own.face)
            )
    return answers


def _area(decision: Decision) -> float:
    return decision.face.box.area if decision.face else 0.0


def _decisions(referee: Referee, samples: list[Sample]) -> list[Decision]:
    """A refused face is not scored against anyone who is locked out, since that would be a free guess."""
    rankings = referee.gallery.rank(samples, top=2)
    locked = set() if all(each.decision for each in rankings) else referee.locked_out()
    return [each.decision or without(locked, each, 1).decision for each in rankings]
