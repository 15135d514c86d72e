from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sidelight.liveness import Turn, random_turns
from sidelight.liveness.turns import frames_of_turns
from sidelight.types import Box, Face, Light

LEFT, RIGHT, UP, DOWN = Turn
# A person's own left is the picture's right, where yaw is negative.
POSES = {LEFT: (-30, 0), RIGHT: (30, 0), UP: (0, 30), DOWN: (0, -30)}
challenges = st.lists(st.sampled_from(Turn), min_size=4, max_size=4).filter(
    lambda turns: all(a != b for a, b in pairwise(turns))
)


def faces_at(*poses):
    return [Face(Box(0, 0, 1, 1), (), 1.0, yaw, pitch, 0.0, Light(0.5, 0.0)) for yaw, pitch in poses]


def test_every_sequence_with_three_directions_and_no_repeat_is_drawn():
    drawn = {random_turns() for _ in range(4000)}
    assert len(drawn) == 4 * 3 * 3 * 3 - 4 * 3
    assert min(len(set(turns)) for turns in drawn) == 3
    assert all(a != b for turns in drawn for a, b in pairwise(turns))


@given(asked=challenges, made=challenges, start=st.tuples(st.integers(-20, 20), st.integers(-20, 20)))
def test_only_the_asked_sequence_is_followed_wherever_the_camera_stands(asked, made, start):
    poses = [(0, 0)]
    for turn in made:
        poses += [(POSES[turn][0] * part, POSES[turn][1] * part) for part in (0.5, 1, 0.5, 0)]
    faces = faces_at(*((yaw + start[0], pitch + start[1]) for yaw, pitch in poses))
    assert frames_of_turns(faces, made) == [2, 6, 10, 14]
    assert bool(frames_of_turns(faces, asked)) == (asked == made)


@pytest.mark.parametrize("made", [[UP, LEFT, RIGHT], [LEFT, UP, RIGHT], [LEFT, RIGHT, UP], [*Turn] * 3])
def test_extra_turns_fail(made):
    assert frames_of_turns(faces_at((0, 0), *map(POSES.get, made)), [LEFT, RIGHT]) is None


def test_a_small_overshoot_on_the_way_back_is_forgiven():
    assert frames_of_turns(faces_at((0, 0), (-30, 0), (15, 0), (0, 30)), [LEFT, UP]) == [1, 3]


@given(asked=challenges, place=st.integers(0, 3), wrong=st.sampled_from(Turn))
def test_one_wrong_turn_fails_even_if_it_is_corrected(asked, place, wrong):
    assume(wrong not in asked[max(place - 1, 0) : place + 1])
    made = [*asked[:place], wrong, *asked[place:]]
    assert frames_of_turns(faces_at((0, 0), *map(POSES.get, made)), asked) is None


@given(asked=challenges, loop=st.permutations(list(Turn)), size=st.floats(0.42, 1))
def test_a_fixed_loop_fails_however_small_its_turns(asked, loop, size):
    poses = [(POSES[turn][0] * size, POSES[turn][1] * size) for turn in loop * 4]
    assert frames_of_turns(faces_at((0, 0), *poses), asked) is None
