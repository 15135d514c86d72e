"""The turns of a challenge, and whether a run of faces follows them."""

import secrets
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise, product

from sidelight.types import Face

_TURNS_PER_CHALLENGE = 4
_LEAST_DIRECTIONS = 3
"""Depth is the median over the directions. With only two, one bad view would decide it."""
# All in degrees from the first frame.
_YAW_NEEDED = 12
_PITCH_NEEDED = 6
"""People who are asked to look up or down do much of it with their eyes."""
_WRONG_YAW, _WRONG_PITCH = 20, 15
"""A turn that was not asked for must be this large to count, since heads overshoot on their way back."""
_AS_LARGE = 0.8
_BEST_FOR_DEPTH = 30
"""Further round, the nose hides the face behind it."""


class Turn(StrEnum):
    """An instruction to the person, so `left` is their own left: the right of an unmirrored picture."""

    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"

    @property
    def direction(self) -> tuple[int, int]:
        """Which way the nose moves in the picture, as (x, y)."""
        return {"left": (1, 0), "right": (-1, 0), "up": (0, -1), "down": (0, 1)}[self.value]

    @property
    def is_sideways(self) -> bool:
        return self in (Turn.LEFT, Turn.RIGHT)


SEQUENCES = tuple(
    turns
    for turns in product(Turn, repeat=_TURNS_PER_CHALLENGE)
    if len(set(turns)) >= _LEAST_DIRECTIONS and all(a != b for a, b in pairwise(turns))
)


def random_turns() -> tuple[Turn, ...]:
    """Four turns, from the operating system's randomness. No turn directly repeats."""
    return secrets.choice(SEQUENCES)


def reach(first: Face, face: Face, turn: Turn) -> float:
    """How many degrees a face is into a turn."""
    x, y = turn.direction
    return x * (first.yaw - face.yaw) + y * (first.pitch - face.pitch)


def frames_of_turns(faces: Sequence[Face], turns: Sequence[Turn]) -> list[int] | None:
    """The index of the frame that shows each turn best; None unless just these turns were made."""
    made: list[dict[int, float]] = []
    unasked = dict.fromkeys(Turn, 0.0)
    for index, face in enumerate(faces):
        extent, turn = max((reach(faces[0], face, each), each) for each in Turn)
        if extent < (_YAW_NEEDED if turn.is_sideways else _PITCH_NEEDED):
            continue
        if made and turn is turns[len(made) - 1]:
            made[-1][index] = extent
        elif len(made) < len(turns) and turn is turns[len(made)]:
            made.append({index: extent})
        else:
            unasked[turn] = max(unasked[turn], extent)
    if len(made) < len(turns):
        return None
    if any(extent >= (_WRONG_YAW if turn.is_sideways else _WRONG_PITCH) for turn, extent in unasked.items()):
        return None
    # A loop of small turns holds every sequence. It shows in stray turns as large as those that counted.
    if any(
        unasked[turn] >= _AS_LARGE * max(frames.values()) for turn, frames in zip(turns, made, strict=True)
    ):
        return None
    return [min(frames, key=lambda index: abs(frames[index] - _BEST_FOR_DEPTH)) for frames in made]
