"""Tells a person who was refused what to do about it."""

from collections.abc import Mapping

from sidelight.types import Face, Outcome
from sidelight.vision.picture import Picture

_DARK = 0.15
_WASHED_OUT = 0.88
_WHITE_FRAME = 0.97
_SMALL = 48
_TURNED = 45
_TILTED = 35
_ONE_SIDED = 0.5

ADVICE: Mapping[Outcome, str] = {
    Outcome.NO_FACE: "No face is in view: face the camera, in good light.",
    Outcome.SEVERAL_FACES: "Several faces are in view: step up one at a time.",
    Outcome.TOO_DARK: "It is too dark: add light, or face the light.",
    Outcome.TOO_BRIGHT: "The picture is washed out: step out of the glare, or lower the camera's exposure.",
    Outcome.AMBIGUOUS: "Two enrolled people look alike here: face the camera in good light, and try again.",
    Outcome.NOT_LIVE: "The camera could not confirm a live face: face it from arm's length, in good light.",
    Outcome.TOO_SMALL: "The face is too small: come closer.",
}


def explain_no_face(picture: Picture) -> tuple[Outcome, str]:
    """Why a picture shows no face: a black or a white frame could not show one."""
    median, brightest = picture.levels()
    outcome = Outcome.NO_FACE
    if brightest < _DARK:
        outcome = Outcome.TOO_DARK
    elif median > _WHITE_FRAME:
        outcome = Outcome.TOO_BRIGHT
    return outcome, ADVICE[outcome]


def explain_refusal(face: Face) -> tuple[Outcome, str | None]:
    """The likeliest cause, judged from the picture alone, so it says nothing of how near the score was."""
    if face.light.level < _DARK:
        return Outcome.TOO_DARK, ADVICE[Outcome.TOO_DARK]
    if face.light.level > _WASHED_OUT:
        return Outcome.TOO_BRIGHT, ADVICE[Outcome.TOO_BRIGHT]
    if face.box.width < _SMALL:
        return Outcome.TOO_SMALL, ADVICE[Outcome.TOO_SMALL]
    if abs(face.yaw) > _TURNED or abs(face.pitch) > _TILTED:
        return Outcome.NO_MATCH, "The head is turned away: look straight at the camera."
    if abs(face.light.balance) > _ONE_SIDED:
        return Outcome.NO_MATCH, "Half of the face is in shadow: turn toward the light."
    return Outcome.NO_MATCH, None
