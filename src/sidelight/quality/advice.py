"""Tells a person who was refused what to do about it."""

from collections.abc import Mapping

from sidelight.types import Face, Outcome

_DARK = 0.15
_SMALL = 48
_TURNED = 45
_TILTED = 35
_ONE_SIDED = 0.5

ADVICE: Mapping[Outcome, str] = {
    Outcome.NO_FACE: "No face is in view: face the camera, in good light.",
    Outcome.SEVERAL_FACES: "Several faces are in view: step up one at a time.",
    Outcome.TOO_DARK: "It is too dark: add light, or face the light.",
    Outcome.TOO_SMALL: "The face is too small: come closer.",
}


def explain_refusal(face: Face) -> tuple[Outcome, str | None]:
    """The likeliest cause, judged from the picture alone, so it says nothing of how near the score was."""
    if face.light.level < _DARK:
        return Outcome.TOO_DARK, ADVICE[Outcome.TOO_DARK]
    if face.box.width < _SMALL:
        return Outcome.TOO_SMALL, ADVICE[Outcome.TOO_SMALL]
    if abs(face.yaw) > _TURNED or abs(face.pitch) > _TILTED:
        return Outcome.NO_MATCH, "The head is turned away: look straight at the camera."
    if abs(face.light.balance) > _ONE_SIDED:
        return Outcome.NO_MATCH, "Half of the face is in shadow: turn toward the light."
    return Outcome.NO_MATCH, None
