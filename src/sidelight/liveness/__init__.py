"""Whether a person is at the camera, and not a print or a screen: from one frame, or from head turns."""

from collections.abc import Sequence
from itertools import pairwise

from sidelight.engines import Engine
from sidelight.errors import InvalidArgumentError
from sidelight.liveness.depth import shows_depth
from sidelight.liveness.spoofing import check_frames, check_mode, refuses, warm_up
from sidelight.liveness.turns import Turn, frames_of_turns, random_turns
from sidelight.liveness.weights import NO_WEIGHTS, available
from sidelight.methods.consistency import Verdict, judge
from sidelight.types import Liveness, Obstacle, Sample

__all__ = [
    "MAX_FRAMES",
    "NO_WEIGHTS",
    "Liveness",
    "Turn",
    "available",
    "check",
    "check_frames",
    "check_mode",
    "random_turns",
    "refuses",
    "warm_up",
]

MAX_FRAMES = 32
_FACING = 30
"""Degrees within which the first frame faces the camera."""


def check(engine: Engine, samples: Sequence[Sample], turns: Sequence[Turn | str]) -> Liveness:
    """Whether the frames, the first facing the camera, show one real head making the turns in order."""
    asked = _as_turns(turns)
    if len(samples) > MAX_FRAMES:
        raise InvalidArgumentError(f"A challenge takes at most {MAX_FRAMES} frames, not {len(samples)}.")
    if len(samples) <= len(asked):
        return Liveness(False, "Too few frames showed a face. Stay in view while you turn.")
    if any(verdict is not Verdict.SAME for verdict in judge(engine, samples[:1], samples[1:])):
        return Liveness(
            False, "The frames do not clearly show one person throughout.", Obstacle.SEVERAL_PEOPLE
        )
    front = samples[0]
    if max(abs(front.face.yaw), abs(front.face.pitch)) > _FACING:
        return Liveness(False, "Start by facing the camera.")
    frames = frames_of_turns([sample.face for sample in samples], asked)
    if frames is None:
        return Liveness(False, f"The head did not follow the turns: {', '.join(asked)}.")
    if not shows_depth(front, [samples[frame] for frame in frames], asked):
        return Liveness(False, "The face looks flat, like a photo. Come closer and turn a little further.")
    return Liveness(True)


def _as_turns(turns: Sequence[Turn | str]) -> list[Turn]:
    if not turns or not set(turns) <= set(Turn) or any(a == b for a, b in pairwise(turns)):
        raise InvalidArgumentError(f"{turns!r} must be turns from {', '.join(Turn)}, none twice in a row.")
    return [Turn(turn) for turn in turns]
