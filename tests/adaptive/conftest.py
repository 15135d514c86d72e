import functools

import pytest

from scripts.fitting.people import held_out
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.evaluation.loaders import load_dataset


@pytest.fixture(scope="session")
def unseen(faces):
    """A face set cut down to the people that no parameter was fitted on."""

    @functools.cache
    def load(name):
        data = load_dataset(faces / name)
        return data.only(sorted(held_out(list(data.people)))[:150])

    return load


@pytest.fixture(scope="package")
def find():
    """Each photo's face, or None; found once for all the tests here."""
    found = {}

    def samples(engine, photos):
        def one(photo):
            try:
                return load_engine(engine).find_main(
                    photo.path, "central" if "lfw" in photo.path.parts else None
                )
            except UnusableFaceError:
                return None

        new = [photo for photo in photos if (engine, photo) not in found]
        found.update(zip(((engine, photo) for photo in new), in_parallel(one, new), strict=True))
        return [found[engine, photo] for photo in photos]

    return samples
