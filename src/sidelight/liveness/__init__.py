"""A head-turn challenge, against printed and on-screen photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sidelight.engines import Engine
from sidelight.errors import InvalidArgumentError
from sidelight.liveness.depth import nose_parallax
from sidelight.liveness.turns import Turn, frames_of_turns, random_turns
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.types import Sample

__all__ = ["MAX_FRAMES", "Liveness", "Turn", "check", "random_turns"]

MAX_FRAMES = 40
_FACING = 25
"""Degrees within which the first frame faces the camera."""
_DEPTH_NEEDED = 0.04
_SAME_PERSON = 2.0


@dataclass(frozen=True, slots=True)
class Liveness:
    """How a challenge ended. It is true only when it was passed."""

    passed: bool
    reason: str | None = None
    """Why not, as a sentence for the person at the camera."""

    def __bool__(self) -> bool:
        return self.passed


def check(engine: Engine, samples: Sequence[Sample], turns: Sequence[Turn | str]) -> Liveness:
    """Whether the frames, the first facing the camera, show one real head making the turns in order."""
    asked = _as_turns(turns)
    if len(samples) > MAX_FRAMES:
        raise InvalidArgumentError(f"A challenge takes at most {MAX_FRAMES} frames, not {len(samples)}.")
    if len(samples) <= len(asked):
        return Liveness(False, "Too few frames showed a face. Stay in view while you turn.")
    front = samples[0]
    if max(abs(front.face.yaw), abs(front.face.pitch)) > _FACING:
        return Liveness(False, "Start by facing the camera.")
    frames = frames_of_turns([sample.face for sample in samples], asked)
    if len(frames) < len(asked):
        return Liveness(False, f"The head did not follow the turns: {', '.join(asked)}.")
    if not _one_person(engine, samples):
        return Liveness(False, "The frames do not clearly show one person throughout.")
    depths = [
        nose_parallax(front, samples[frame]) @ turn.direction
        for frame, turn in zip(frames, asked, strict=True)
    ]
    if not np.median(depths) >= _DEPTH_NEEDED:
        return Liveness(False, "The face looks flat, like a photo. Come closer and turn a little further.")
    return Liveness(True)


def _as_turns(turns: Sequence[Turn | str]) -> list[Turn]:
    if not turns or not set(turns) <= set(Turn):
        raise InvalidArgumentError(f"A challenge needs turns from {', '.join(Turn)}, not {turns!r}.")
    return [Turn(turn) for turn in turns]


def _one_person(engine: Engine, samples: Sequence[Sample]) -> bool:
    method = AdaptiveMethod(engine)
    templates = method.describe(samples)
    return bool(method.fit([templates[:1]]).scores(templates[1:]).min() >= _SAME_PERSON)
