import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.calibration.site import Site
from sidelight.engines import load_engine, read_record
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.fitted import fitted_for
from sidelight.methods.adaptive.observe import Conditions, unit

quick = settings(max_examples=25)
PRIOR = Site(0.7, 1.1)


def people(count, photos, seed, alike=0.0):
    generator = np.random.default_rng(seed)
    shared = alike * generator.standard_normal(128)

    def photo(own):
        conditions = generator.random(len(Conditions._fields)) ** 6
        embedding = unit(shared + own + 0.6 * generator.standard_normal(128))
        return fitted_for(read_record("sface")).templates.of_compensated(embedding, conditions)

    return [np.array([photo(own) for _ in range(photos)]) for own in generator.standard_normal((count, 128))]


def symmetric_scores(count, mean, seed=0):
    upper = np.triu(np.random.default_rng(seed).normal(mean, 1, (count, count)), 1)
    return upper + upper.T + 20 * np.eye(count)


def test_scores_rise_strictly_and_stay_positive_far_past_both_ends(engine_name):
    scores = fitted_for(read_record(engine_name)).strangers.rarity(np.linspace(-12, 40, 2000))
    assert scores[0] > 0
    assert (np.diff(scores) > 0).all()


@pytest.mark.parametrize("count", [0, 1])
def test_with_no_pair_the_prior_stands(count):
    assert PRIOR.updated(symmetric_scores(count, 0)) == PRIOR


@pytest.mark.parametrize("mean", [-0.5, 2])
def test_the_site_moves_from_the_prior_to_its_people(mean):
    gaps = [abs(PRIOR.updated(symmetric_scores(count, mean)).mean - mean) for count in (3, 20, 200)]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 0.1


@quick
@given(count=st.integers(1, 12), seed=st.integers(0, 99))
def test_one_person_under_two_names_hardly_moves_a_score(count, seed):
    method, everyone = AdaptiveMethod(load_engine("sface")), people(count + 20, 3, seed)
    gallery, probes = [own[:1] for own in everyone[:count]], np.array([own[2] for own in everyone])
    before = method.fit(gallery).scores(probes)
    after = method.fit([*gallery, everyone[0][1:2]]).scores(probes)[:, :-1]
    np.testing.assert_allclose(after, before, rtol=0.08, atol=0.15)


def test_a_site_where_everyone_looks_alike_raises_the_bar():
    method, everyone = AdaptiveMethod(load_engine("sface")), people(230, 1, 0, alike=0.7)
    strangers = np.concatenate(everyone[30:])
    adapted = method.fit(everyone[:30])
    on_the_prior = method.fit([]).for_people(everyone[:30])
    assert np.mean(adapted.scores(strangers) >= 3) <= 2e-3 < np.mean(on_the_prior.scores(strangers) >= 3)


@quick
@given(count=st.integers(2, 8), photos=st.integers(1, 4), seed=st.integers(0, 99))
def test_a_score_depends_on_neither_the_other_probes_nor_the_other_candidates(count, photos, seed):
    gallery, probes = people(count, photos, seed), np.concatenate(people(4, 1, seed + 100))
    gallery[0] = gallery[0][:1]
    matcher = AdaptiveMethod(load_engine("sface")).fit(gallery)
    singly = [[matcher.for_people([own]).scores(probe[None]).item() for own in gallery] for probe in probes]
    np.testing.assert_allclose(matcher.scores(probes), singly, atol=1e-3)
