"""How a decision reads, as text and as JSON."""

from dataclasses import asdict
from typing import Any, NoReturn

import typer

from sidelight.cli.common import Status
from sidelight.cli.output import print_json, say
from sidelight.types import Decision, Outcome


def decision_json(decision: Decision) -> dict[str, Any]:
    fields = {"accepted": decision.accepted, **asdict(decision)}
    fields["liveness"]["checked"] = decision.liveness.checked
    if decision.face:
        fields["face"]["box"] = decision.face.box._asdict()
        fields["face"]["light"]["side"] = decision.face.light.side
    return fields


def score_text(decision: Decision) -> str:
    """Empty when nothing was scored."""
    if decision.score is None or decision.threshold is None:
        return ""
    digits = 1 if abs(decision.score - decision.threshold) > 0.1 else 3
    return f" (score {decision.score:.{digits}f}, needs {decision.threshold:.{digits}f})"


def outcome_text(decision: Decision) -> str:
    return decision.outcome.replace("_", " ")


def verdict_text(decision: Decision) -> str:
    if decision.accepted:
        return f"Accepted: {decision.person or 'the same person'}{score_text(decision)}"
    return f"Not accepted: {outcome_text(decision)}{score_text(decision)}. {decision.advice or ''}".rstrip()


def liveness_text(decision: Decision) -> str:
    liveness = decision.liveness
    if liveness.checked:
        return f"The liveness check {'passed' if liveness else 'failed'}."
    return (
        f"Liveness was not checked. {'' if liveness.reason == decision.advice else liveness.reason}".rstrip()
    )


def identity_text(decision: Decision) -> str:
    why = ", since two enrolled people both pass" if decision.outcome is Outcome.AMBIGUOUS else ""
    return f"{decision.person or outcome_text(decision)}{why}{score_text(decision)}"


def colour_of(decision: Decision) -> str:
    return "green" if decision.accepted else "red"


def finish_with(decision: Decision, *, as_json: bool) -> NoReturn:
    """Print a command's one decision, and end with its exit status."""
    if as_json:
        print_json(decision_json(decision))
    else:
        say(f"{verdict_text(decision).rstrip('.')}. {liveness_text(decision)}", colour=colour_of(decision))
    raise typer.Exit(Status.DONE if decision.accepted else Status.NOT_ACCEPTED)
