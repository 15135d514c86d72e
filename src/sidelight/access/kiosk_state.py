"""A kiosk's visit between two frames. It is stored with ids in place of names, and with no face."""

import json
import secrets
import time
from dataclasses import dataclass, field

from sqlalchemy import Connection

from sidelight.access.attempts import Attempt, Source
from sidelight.access.referee import Entry
from sidelight.access.tally import Tally
from sidelight.store.access import Row, groups, log, pending
from sidelight.types import Decision, Liveness, Outcome

ACTION = "kiosk"
_OF_VISIT = ("id", "started_at", "done", "wait_until")
_OF_TALLY = ("refusals", "clear_looks", "first_clear_at", "print_lead")


@dataclass(slots=True)
class Visit:
    tally: Tally
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    started_at: float = field(default_factory=lambda: time.time())
    seen_at: float = 0.0
    done: bool = False
    wait_until: float = 0.0


def save(connection: Connection, source: Source, visit: Visit) -> None:
    tally, worst = visit.tally, visit.tally.worst
    state = {name: getattr(visit, name) for name in _OF_VISIT} | {
        name: getattr(tally, name) for name in _OF_TALLY
    }
    state["attempt"] = tally.attempt and tally.attempt.id
    if worst:
        person, decision = groups.person(connection, worst.person or ""), worst.decision
        state["worst"] = (
            person and person.id,
            decision.outcome,
            decision.score,
            decision.advice,
            decision.liveness.passed,
        )
    pending.save_visit(connection, source.name, time.time(), json.dumps(state))


def load(connection: Connection, row: Row) -> Visit | None:
    if row.state is None:
        return None
    state = json.loads(row.state)
    tally = Tally(**{name: state[name] for name in _OF_TALLY})
    for logged in log.by_ids(connection, [state["attempt"]]) if state["attempt"] else ():
        tally.attempt = Attempt.of(logged._mapping)
    if "worst" in state:
        person_id, outcome, score, advice, live = state["worst"]
        person = person_id and groups.person_by_id(connection, person_id)
        decision = Decision(Outcome(outcome), score=score, advice=advice, liveness=Liveness(live))
        tally.worst = Entry(ACTION, decision, person.name if person else None)
    return Visit(tally, seen_at=row.seen_at, **{name: state[name] for name in _OF_VISIT})
