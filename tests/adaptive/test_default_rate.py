"""The default of 1 in 10,000, on enough real pairs to tell it from twice as many."""

import numpy as np
import pytest
from scipy.stats import poisson

from scripts.fitting.people import face_set
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.evaluation.datasets import by_person
from sidelight.methods.adaptive import AdaptiveMethod


@pytest.fixture(scope="module")
def templates(faces, find):
    """For each engine, two photos of each of the 394 held-out LFW people: (people, 2, width)."""
    data, unseen = face_set(faces, "lfw")
    samples = find(
        "sface", [photo for own in by_person(data.only(unseen).photos).values() for photo in own[:2]]
    )

    def of(method):
        return np.array(list(in_parallel(lambda each: method.extract([each]), samples))).reshape(
            len(unseen), 2, -1
        )

    return of


def test_the_default_rate_holds_at_every_gallery_size(engine_name, templates):
    method = AdaptiveMethod(load_engine(engine_name))
    people = np.random.default_rng(0).permutation(templates(method))
    probes, own = people[:, 1], np.eye(len(people), dtype=bool)
    for size in (1, 10, len(people)):
        galleries = (list(people[start : start + size, :1]) for start in range(0, len(people), size))
        scores = np.hstack([method.fit(gallery).scores(probes) for gallery in galleries])
        # At the promised rate this passes 19 times in 20; at twice that rate, it fails 9 times in 10.
        assert np.sum(scores[~own] >= 4) <= poisson.ppf(0.95, 1e-4 * np.sum(~own))
        # Refusing everyone would keep the rate too.
        assert np.mean(scores[own] < 4) <= {"sface": 0.06, "dlib": 0.35}[engine_name]
