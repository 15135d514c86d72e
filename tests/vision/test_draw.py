import numpy as np
import pytest

from sidelight.types import Box
from sidelight.vision.draw import ACCEPTED_COLOUR, REFUSED_COLOUR, Label, labelled

GREY = np.full((200, 300, 3), 90, np.uint8)
BOX = Box(50, 30, 150, 140)


def drawn(text, box=BOX, accepted=True):
    return np.asarray(labelled(GREY, [Label(box, text, accepted)]))


def test_the_box_shows_the_answer_and_the_input_is_untouched():
    assert tuple(drawn("a")[80, 50]) == ACCEPTED_COLOUR
    assert tuple(drawn("a", accepted=False)[80, 50]) == REFUSED_COLOUR
    assert (GREY == 90).all()


@pytest.mark.parametrize(
    "names", [("Zoë", "Zoé"), ("Ян", "Юн"), ("علي", "عمر"), ("王伟", "李娜"), ("राम", "राज")]
)
def test_names_in_any_script_can_be_told_apart(names):
    assert (drawn(names[0]) != drawn(names[1])).any()


@pytest.mark.parametrize("box", [Box(-40, -40, 60, 60), Box(250, 150, 400, 300), Box(-9, -9, 999, 999)])
def test_a_label_stays_inside_the_picture(box):
    assert (drawn("a very long name " * 2, box).min(axis=2) > 200).any()
