"""The fit, on a made-up embedder whose space has a crowded part. tests/engines tries it on real networks."""

from dataclasses import replace

import numpy as np
import pytest

from sidelight.engines import read_record
from sidelight.errors import ModelError, NotEnoughDataError
from sidelight.methods.adaptive.fitting import LEAST_PEOPLE, Observed, fit
from sidelight.methods.adaptive.matcher import AdaptiveMatcher, Calibration
from sidelight.methods.adaptive.observe import Observation
from sidelight.methods.adaptive.parameters import Parameters
from sidelight.methods.adaptive.templates import VIEWS, Measures, unit

WIDTH = 48
GROUP, BLUR, MASK = np.random.default_rng(0).standard_normal((3, WIDTH))


def observed(own, way, generator):
    vectors = own + 0.5 * generator.standard_normal((len(VIEWS), WIDTH))
    vectors += {"": 0, "blurred": 0.6 * BLUR, "masked": 0.6 * MASK}[way]
    measures = np.float32(Measures(blurred=way == "blurred"))
    return Observed(way, Observation(unit(np.float32(vectors)), measures, np.float32(4), np.float32([0, 0])))


def photos(count, seed, crowded_share=0.1, ways=("", "", "blurred", "masked")):
    generator = np.random.default_rng(seed)
    people = generator.standard_normal((count, WIDTH))
    people[: int(count * crowded_share)] += 0.8 * GROUP
    return [(str(index), [observed(own, way, generator) for way in ways]) for index, own in enumerate(people)]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    record = replace(read_record("sface"), folder=tmp_path_factory.mktemp("engine"))
    np.savez(record.calibration, **fit(record, photos(700, 1)))
    return record


def lone_scores(record, faces):
    """Each person's first face, alone in a gallery, against everyone's second."""
    parameters = Parameters.read(record)
    references, probes = (
        parameters.templates(
            Observation(*map(np.array, zip(*(own[n].observation for _, own in faces), strict=True)))
        )
        for n in (0, 1)
    )
    return AdaptiveMatcher(list(references[:, None]), Calibration([], parameters)).scores(probes)


@pytest.mark.parametrize(("crowded_share", "way"), [(0, ""), (1, ""), (0, "blurred"), (0, "masked")])
def test_the_rate_holds_for_new_people_in_a_crowded_part_and_under_a_shared_flaw(record, crowded_share, way):
    scores = lone_scores(record, photos(300, 2, crowded_share, (way, way)))
    own = np.eye(len(scores), dtype=bool)
    assert np.mean(scores[~own] >= 3) <= 2e-3
    assert np.mean(scores[own] >= 3) >= 0.5


def test_the_smallest_fit_claims_no_more_of_the_tail_than_its_pairs_show(record):
    knots, scores = fit(record, photos(LEAST_PEOPLE, 1))["tail"]
    assert scores[-1] == 3.5
    assert (np.diff(scores) / np.diff(knots) < 3).all()


def test_too_few_people_are_refused(record):
    with pytest.raises(NotEnoughDataError, match=f"at least {LEAST_PEOPLE} people, not 50"):
        fit(record, photos(50, 1))


def test_a_calibration_in_another_format_is_refused(record, tmp_path):
    other = replace(record, folder=tmp_path)
    with np.load(record.calibration) as arrays:
        np.savez(other.calibration, **{**arrays, "format": 0})
    with pytest.raises(ModelError, match="engines add"):
        Parameters.read(other)
