"""Score normalisation, on made-up people whose likeness to each other is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.calibration.normalisation import Cohort
from sidelight.engines import load_engine
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.templates import DAMAGE, LOG_WIDTH, MEASURES, RETOUCH, UNKNOWN, views
from sidelight.methods.base import BACKGROUND_PEOPLE

quick = settings(max_examples=25)
PRIOR = 0.7


@pytest.fixture(scope="module")
def method():
    return AdaptiveMethod(load_engine("sface"))


def people(method, count, photos, seed, alike=0.0, face_width=100, flaws=0.0):
    generator, width = np.random.default_rng(seed), method.parameters.width
    shared = alike * generator.standard_normal(width)

    def photo(own):
        template = method.template_of(np.float32(shared + own + 0.6 * generator.standard_normal(width)))
        template[MEASURES] = flaws * generator.random(MEASURES.stop) ** 6
        template[[UNKNOWN, LOG_WIDTH]] = 0, np.log(face_width)
        return template

    return [
        np.array([photo(own) for _ in range(photos)]) for own in generator.standard_normal((count, width))
    ]


def estimated_mean(count, mean):
    upper = np.triu(np.random.default_rng(0).normal(mean, 1, (count, count)), 1)
    scores, widths = np.float32(upper + upper.T + 20 * np.eye(count)), np.full(count, 4, np.float32)
    zero = np.zeros((1, 1))
    return -Cohort(scores, widths, PRIOR).normalised(zero, widths[:1], ease=zero).item()


def test_scores_rise_strictly_and_stay_positive_far_past_both_ends(engine_name):
    impostors = AdaptiveMethod(load_engine(engine_name)).parameters.impostors
    scores = impostors.scores(np.linspace(-12, 40, 2000))
    assert scores[0] > 0
    assert (np.diff(scores) > 0).all()


def test_with_no_pair_the_prior_stands():
    assert estimated_mean(1, 0) == pytest.approx(PRIOR)


@pytest.mark.parametrize("mean", [-0.5, 2])
def test_the_mean_moves_from_the_prior_to_the_gallerys_people(mean):
    gaps = [abs(estimated_mean(count, mean) - mean) for count in (3, 200)]
    assert gaps[1] < 0.1 < gaps[0]


@quick
@given(count=st.integers(1, 12), seed=st.integers(0, 99))
def test_one_person_under_two_names_hardly_moves_a_score(method, count, seed):
    everyone = people(method, count + 20, 3, seed)
    gallery, probes = [own[:1] for own in everyone[:count]], np.array([own[2] for own in everyone])
    before = method.fit(gallery).scores(probes)
    after = method.fit([*gallery, everyone[0][1:2]]).scores(probes)[:, :-1]
    np.testing.assert_allclose(after, before, rtol=0.08, atol=0.15)


@pytest.mark.parametrize(("copies", "others"), [(8, 0), (20, 0), (16, 8)])
def test_a_face_that_fills_most_of_a_gallery_is_still_recognised(method, copies, others):
    face, *rest = people(method, 1 + others, 1, 0)
    alone, among_copies = (method.fit([face] * count + rest).scores(face)[0, 0] for count in (1, copies))
    assert among_copies > 0.9 * alone


def test_a_site_where_everyone_looks_alike_raises_the_bar(method):
    everyone = people(method, 230, 1, 0, alike=0.7)
    strangers = np.concatenate(everyone[30:])
    adapted = method.fit(everyone[:30])
    on_the_prior = method.fit([]).for_people(everyone[:30])
    assert np.mean(adapted.scores(strangers) >= 3) <= 2e-3 < np.mean(on_the_prior.scores(strangers) >= 3)


@pytest.mark.parametrize("earlier", [200, 2 * BACKGROUND_PEOPLE])
def test_look_alikes_who_enroll_after_many_others_keep_the_rate(method, earlier):
    group = people(method, 460, 1, 1, alike=0.5, face_width=250)
    matcher = method.fit(people(method, earlier, 1, 2, face_width=60) + group[:60])
    assert np.mean(matcher.scores(np.concatenate(group[60:]))[:, earlier:] >= 3) <= 2e-3


def test_only_the_people_in_a_crowded_part_pay_for_it(method):
    group, others = people(method, 60, 1, 1, alike=0.7), people(method, 240, 1, 2)
    probes = np.concatenate(people(method, 100, 1, 3))
    among_their_like = method.fit(others + group).for_people(group).scores(probes)
    apart = method.fit(others + group).for_people(others).scores(probes)
    assert among_their_like.mean() < 0.6 * apart.mean()


def test_the_order_of_enrollment_changes_no_score(method):
    gallery = people(method, 200, 1, 0, face_width=60) + people(method, 100, 2, 1, alike=0.4, flaws=1)
    probes = np.concatenate(people(method, 5, 1, 2, flaws=1))
    backwards = method.fit(gallery[::-1]).scores(probes)[:, ::-1]
    np.testing.assert_allclose(backwards, method.fit(gallery).scores(probes), atol=1e-3)


@quick
@given(count=st.integers(2, 8), photos=st.integers(1, 4), seed=st.integers(0, 99))
def test_a_score_depends_on_neither_the_other_probes_nor_the_other_candidates(method, count, photos, seed):
    gallery = people(method, count, photos, seed, flaws=1)
    probes = np.concatenate(people(method, 4, 1, seed + 100, flaws=1))
    gallery[0] = gallery[0][:1]
    for own in gallery[::2]:
        views(own)[:, 1:] = np.roll(views(own)[:, :1], 1, axis=2)
    matcher = method.fit(gallery)
    singly = [[matcher.for_people([own]).scores(probe[None]).item() for own in gallery] for probe in probes]
    np.testing.assert_allclose(matcher.scores(probes), singly, atol=1e-3)


def test_damage_costs_only_when_both_pictures_have_it_and_no_clear_photo_is_enrolled(method):
    clear, damaged, probe = people(method, 1, 3, 0)[0][:, None]
    sharp_probe = probe.copy()
    damaged[:, DAMAGE] = probe[:, DAMAGE] = 0.1
    matcher = method.fit([]).for_people([clear, damaged, np.vstack([clear, damaged])])
    (from_clear, from_damaged, from_both), sharp = matcher.scores(np.vstack([probe, sharp_probe]))
    assert from_clear == pytest.approx(sharp[0])
    assert from_damaged < sharp[1] - 2
    assert from_both > from_clear - 0.05


def test_retouching_costs_only_when_both_pictures_show_it(method):
    def score(in_reference, in_probe):
        reference, probe = people(method, 1, 2, 0)[0][:, None]
        reference[:, RETOUCH], probe[:, RETOUCH] = in_reference, in_probe
        return method.fit([reference]).scores(probe).item()

    assert score(0.3, 0) == score(0, 0.3) == score(0, 0)
    assert score(0.1, 0.1) < score(0, 0) - 2
    assert score(0.1, 0.3) == score(0.1, 0.1)
