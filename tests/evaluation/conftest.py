"""Data sets made of links to a few people of the big sets."""

import pytest


@pytest.fixture(scope="session")
def studio_people(faces, tmp_path_factory):
    """A folder for each of eight people, with five photos each; the first three are neutral."""
    folder = tmp_path_factory.mktemp("people")
    views = [
        "neutral_front",
        "neutral_left_3quarter",
        "neutral_right_3quarter",
        "smiling_front",
        "smiling_left_profile",
    ]
    for person in sorted((faces / "london").iterdir())[:8]:
        (folder / person.name).mkdir()
        for number, view in enumerate(views, start=1):
            (folder / person.name / f"{number}.jpg").symlink_to(person / f"{view}.jpg")
    return folder
