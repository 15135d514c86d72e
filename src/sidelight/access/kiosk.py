"""A visit at a kiosk. Its frames may arrive at different replicas, so its state is in the database."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from sidelight import liveness
from sidelight.access.attempts import Answer
from sidelight.access.challenges import Shown
from sidelight.access.kiosk_state import ACTION, Visit, load, save
from sidelight.access.referee import Entry, Referee, told
from sidelight.access.rights import barred
from sidelight.access.tally import Tally
from sidelight.gallery.decisions import as_stranger
from sidelight.quality.advice import ADVICE
from sidelight.quality.burst import best_frames
from sidelight.store.access import pending
from sidelight.types import Decision, Face, Liveness, LivenessMode, Outcome

GAP_SECONDS = 3.0
"""A face that comes sooner after an undecided one carries on its visit, so starting anew gains no chances."""
LONGEST_SECONDS = 15.0
"""A visit that is undecided for this long starts anew, or passers-by would raise the bar without end."""
_DOUBTS_FORGIVEN = 1
"""A live face sometimes looks like a print for one frame, which should not end its welcome."""
_AS_BEFORE = "This is the result from earlier in the visit."


@dataclass(frozen=True, slots=True)
class Step:
    visit: str | None
    """Pass it on with the next frame."""
    done: bool
    answer: Answer
    faces: tuple[Face, ...] = ()


def continue_visit(referee: Referee, shown: Shown, visit_id: str | None, mode: LivenessMode | None) -> Step:
    """With no `mode`, it only tells whether a decided visit's person is still there."""
    samples, refusal = referee.gallery.main_faces(shown.frames)
    if not samples:
        return Step(visit_id, False, Answer(refusal))
    sample = best_frames(samples)[0]
    faces = (sample.face,)
    hint = as_stranger(Decision(Outcome.NO_MATCH, face=sample.face))
    if hint.outcome is Outcome.TOO_SMALL:  # not scored, so that the walk up to the kiosk costs nothing
        return Step(visit_id, False, Answer(hint), faces)
    seen = referee.gallery.rank([sample], top=1)[0].decision
    live = liveness.check_frames([sample], mode or "auto") if seen else Liveness(None)
    deadline = referee.deadline()
    with referee.transaction(seen) as connection:
        visit, abandoned = _current(connection, referee, visit_id)
        earlier = visit.tally.attempt
        if visit.done:
            answer, goes_on = _look_again(connection, referee, visit, seen, live, mode)
        elif mode:
            answer, goes_on = _look(connection, referee, visit, seen, live, mode), True
        else:
            answer, goes_on = None, False
        if not goes_on:
            # Another face may be the same person in a poor frame, who must not get a second row and unlock.
            carried = Tally(attempt=earlier, print_lead=visit.tally.print_lead)
            visit = Visit(carried if earlier and earlier.recognised else Tally())
        save(connection, referee.source, visit)
    if abandoned is not None:
        referee.act_on(abandoned, deadline)
    if answer is None:  # nothing is told before the visit is decided, since nothing is counted either
        return Step(visit.id if goes_on else None, False, Answer(hint), faces)
    if answer.attempt is not earlier:
        answer = referee.act_on(answer, deadline)
    return Step(visit.id, True, answer, faces)


def finish_visit(referee: Referee, entry: Entry) -> Step:
    """A visit that one challenge decides."""
    deadline, visit = referee.deadline(), Visit(Tally())
    with referee.transaction(entry.decision) as connection:
        _current(connection, referee, None)
        answer = _decide(connection, referee, visit, entry)
        save(connection, referee.source, visit)
    face = entry.decision.face
    return Step(visit.id, True, referee.act_on(answer, deadline), (face,) if face else ())


def close(connection: Connection, referee: Referee, visit: Visit) -> Answer | None:
    """A visit that ends undecided leaves a row only if it showed a print of someone."""
    entry = None if visit.done else visit.tally.refusal(visit.seen_at)
    return referee.rule(connection, replace(entry, at=visit.seen_at)) if entry and entry.person else None


def _current(connection: Connection, referee: Referee, visit_id: str | None) -> tuple[Visit, Answer | None]:
    """The visit that a frame belongs to, and the answer for one that it shows to have been abandoned."""
    source = referee.source
    visit = load(connection, pending.hold_visit(connection, source=source.name, **source.ids))
    if visit is None:
        return Visit(Tally()), None
    now, named = time.time(), visit.id == visit_id
    if visit.done:
        goes_on = named and now - visit.seen_at < LONGEST_SECONDS
    else:
        goes_on = (named or now - visit.seen_at < GAP_SECONDS) and now - visit.started_at < LONGEST_SECONDS
    return (visit, None) if goes_on else (Visit(Tally()), close(connection, referee, visit))


def _look(
    connection: Connection, referee: Referee, visit: Visit, seen: Decision, live: Liveness, mode: LivenessMode
) -> Answer | None:
    """None while the visit is undecided."""
    tally, now = visit.tally, time.time()
    decision = tally.charge(seen)
    checked = tally.check(decision, live, mode) if decision else decision
    entry = Entry(ACTION, checked, decision.person, tries=tally.refusals + 1)
    if checked:
        return _decide(connection, referee, visit, entry)
    tally.note_refusal(entry, now)
    if not (tally.has_stayed(now) and (refusal := tally.refusal(now))):
        return None
    refusal = replace(refusal, decision=replace(refusal.decision, face=seen.face))  # the state keeps no face
    answer = _decide(connection, referee, visit, refusal)
    # A refusal's score stays in the log, since it would help to tune a forgery.
    return replace(answer, decision=replace(answer.decision, score=None))


def _look_again(
    connection: Connection,
    referee: Referee,
    visit: Visit,
    seen: Decision,
    live: Liveness,
    mode: LivenessMode | None,
) -> tuple[Answer | None, bool]:
    """A decided visit's answer if it holds for this frame, and whether the visit goes on."""
    tally = visit.tally
    answer = _same_answer(visit, tally.charge(seen))
    if not (answer and seen.person):
        return answer, answer is not None
    if barred(connection, [seen.person], referee.source.door):
        return None, False
    # The head-turn challenge also serves cameras whose frames cannot be checked.
    if (mode is None and live.obstacle) or tally.check(answer.decision, live, mode or "auto"):
        return answer, True
    return None, tally.print_lead <= _DOUBTS_FORGIVEN


def _decide(connection: Connection, referee: Referee, visit: Visit, entry: Entry) -> Answer:
    answer = referee.rule(connection, entry, earlier=visit.tally.attempt)
    visit.done, visit.tally.attempt, visit.tally.worst = True, answer.attempt, None
    visit.wait_until = time.time() + answer.retry_after if answer.retry_after else 0.0
    if entry.person:
        visit.tally.refusals = 0
    return answer


def _same_answer(visit: Visit, decision: Decision) -> Answer | None:
    """The answer that the visit got, if this frame shows the same person and any wait is still on."""
    attempt, wait = visit.tally.attempt, max(visit.wait_until - time.time(), 0.0)
    if attempt is None or attempt.erased or attempt.person != decision.person:
        return None
    if visit.wait_until and not wait:
        return None
    score = attempt.score if attempt.accepted else None
    decision = replace(decision, score=score, liveness=Liveness(attempt.live, _AS_BEFORE))
    if attempt.outcome == Outcome.NOT_LIVE:
        decision = replace(decision, outcome=Outcome.NOT_LIVE, person=None, advice=ADVICE[Outcome.NOT_LIVE])
    return replace(told(Entry(ACTION, decision), attempt.outcome, wait), attempt=attempt)
