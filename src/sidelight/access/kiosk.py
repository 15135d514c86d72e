"""A visit at a kiosk. Its frames may arrive at different replicas, so its state is in the database."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from sidelight import liveness
from sidelight.access.attempts import Answer, Attempt
from sidelight.access.challenges import Shown
from sidelight.access.kiosk_state import ACTION, Visit, load, save
from sidelight.access.referee import Entry, Referee, told
from sidelight.access.tally import Tally
from sidelight.gallery.decisions import as_stranger, with_liveness
from sidelight.quality.advice import ADVICE
from sidelight.quality.burst import best_frames
from sidelight.store.access import pending
from sidelight.types import Decision, Face, Liveness, LivenessMode, Outcome

GAP_SECONDS = 3.0
"""A face that comes sooner after an undecided one carries on its visit, so starting anew gains no chances."""
LONGEST_SECONDS = 15.0
"""A visit that is undecided for this long starts anew, or passers-by would raise the bar without end."""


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
    live = liveness.check_frames([sample], mode) if seen and mode else Liveness(None)
    deadline = referee.deadline()
    with referee.transaction(seen) as connection:
        visit, abandoned = _current(connection, referee, visit_id)
        earlier = visit.tally.attempt
        if visit.done:
            answer = _same_answer(visit, visit.tally.charge(seen))
        else:
            answer = _look(connection, referee, visit, seen, live, mode) if mode else None
        if answer is None and visit.done:
            # It may be the same person in a poor frame, who must not get a second row and unlock.
            visit = Visit(Tally(attempt=earlier if earlier and earlier.accepted else None))
            visit_id = None
        elif mode or visit.done:
            visit_id = visit.id
        else:
            visit_id = None
        save(connection, referee.source, visit)
    if abandoned is not None:
        referee.act_on(abandoned, deadline)
    if answer is None:  # nothing is told before the visit is decided, since nothing is counted either
        return Step(visit_id, False, Answer(hint), faces)
    return Step(
        visit_id, True, answer if answer.attempt is earlier else referee.act_on(answer, deadline), faces
    )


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
    if tally.has_let_in(decision):
        visit.done = True
        return _same_answer(visit, decision)
    checked = tally.check(decision, live, mode) if decision else decision
    entry = Entry(ACTION, checked, decision.person, tries=tally.refusals + 1)
    if checked:
        return _decide(connection, referee, visit, entry)
    tally.note_refusal(entry, now)
    if not (tally.has_stayed(now) and (refusal := tally.refusal(now))):
        return None
    # Scores stay in the log: the kiosk shows none, and they would help to tune a forgery.
    answer = _decide(
        connection, referee, visit, replace(refusal, decision=replace(refusal.decision, face=seen.face))
    )
    return replace(answer, decision=replace(answer.decision, score=None))


def _decide(connection: Connection, referee: Referee, visit: Visit, entry: Entry) -> Answer:
    answer = referee.rule(connection, entry)
    visit.done, visit.tally.attempt, visit.tally.worst = True, answer.attempt, None
    visit.wait_until = time.time() + answer.retry_after if answer.retry_after else 0.0
    if entry.person:
        visit.tally.refusals = 0
    return answer


def _same_answer(visit: Visit, decision: Decision) -> Answer | None:
    """The answer that the visit got, if this frame shows the same person and any wait is still on."""
    attempt, wait = visit.tally.attempt, visit.wait_until - time.time()
    if (
        attempt is None
        or attempt.person != decision.person
        or attempt.erased
        or (visit.wait_until and wait <= 0)
    ):
        return None
    return replace(
        told(Entry(ACTION, _as_logged(decision, attempt)), attempt.outcome, max(wait, 0)), attempt=attempt
    )


def _as_logged(decision: Decision, attempt: Attempt) -> Decision:
    if attempt.outcome == Outcome.NOT_LIVE:
        return Decision(
            Outcome.NOT_LIVE,
            face=decision.face,
            advice=ADVICE[Outcome.NOT_LIVE],
            liveness=Liveness(attempt.live),
        )
    return with_liveness(
        replace(decision, score=attempt.score if attempt.accepted else None), Liveness(attempt.live), "off"
    )
