"""The turns of a challenge, and whether a run of faces follows them."""

import secrets
from collections.abc import Sequence
from enum import StrEnum

from sidelight.types import Face

TURNS_PER_CHALLENGE = 4
YAW_NEEDED = 14.0
PITCH_NEEDED = 8.0
"""Degrees from the first frame that count as a turn."""
_CLEARLY = 1.6
"""A turn that was not asked for must be this many times as large, since heads overshoot on their way back."""
_BEST_REACH = 2.2
"""Depth is easiest to measure at this many times the needed turn; further round, the nose hides the face."""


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


def random_turns() -> tuple[Turn, ...]:
    """One of 108 sequences, from the operating system's randomness. No turn directly repeats."""
    turns: list[Turn] = []
    while len(turns) < TURNS_PER_CHALLENGE:
        turns.append(secrets.choice([turn for turn in Turn if turn not in turns[-1:]]))
    return tuple(turns)


def heading(first: Face, face: Face) -> tuple[Turn, float]:
    """The turn that a face is furthest into, and how far: 1 is just enough."""
    x, y = (first.yaw - face.yaw) / YAW_NEEDED, (first.pitch - face.pitch) / PITCH_NEEDED
    reaches = {turn: x * turn.direction[0] + y * turn.direction[1] for turn in Turn}
    return max(reaches.items(), key=lambda item: item[1])


def frames_of_turns(faces: Sequence[Face], turns: Sequence[Turn]) -> list[int]:
    """The index of the frame that shows each turn best; cut short where the faces leave the sequence."""
    made: list[dict[int, float]] = []
    for index, face in enumerate(faces):
        turn, reach = heading(faces[0], face)
        if reach < 1:
            continue
        if made and turn is turns[len(made) - 1]:
            made[-1][index] = reach
        elif len(made) < len(turns) and turn is turns[len(made)]:
            made.append({index: reach})
        elif reach >= _CLEARLY:
            del made[len(turns) - 1 :]
            break
    return [min(frames, key=lambda index: abs(frames[index] - _BEST_REACH)) for frames in made]
