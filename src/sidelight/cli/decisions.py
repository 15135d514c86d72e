"""How a decision reads, as text and as JSON."""

from dataclasses import asdict
from typing import Any

from sidelight.types import Decision


def decision_json(decision: Decision) -> dict[str, Any]:
    fields = {"accepted": decision.accepted, **asdict(decision)}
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
        return f"Accepted: {decision.person}{score_text(decision)}"
    return f"Not accepted: {outcome_text(decision)}{score_text(decision)}. {decision.advice or ''}".rstrip()


def identity_text(decision: Decision) -> str:
    return f"{decision.person or outcome_text(decision)}{score_text(decision)}"


def colour_of(decision: Decision) -> str:
    return "green" if decision.accepted else "red"
