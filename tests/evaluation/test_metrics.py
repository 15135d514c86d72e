import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest, norm

from sidelight.errors import InvalidArgumentError
from sidelight.evaluation.breakdowns import MapCell, MapKind, error_maps, errors_by_label
from sidelight.evaluation.comparisons import Tally
from sidelight.evaluation.identification import measure_open_set
from sidelight.evaluation.intervals import Resampler, Support, support_for
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.verification import false_match_rate, measure_verification
from tests.evaluation.synthetic import comparisons_of, trial_of

NAN = np.nan


def test_rates_of_a_small_example():
    scores = [
        [5.0, 1.0, NAN],
        [2.0, 3.0, NAN],  # loses to person 1
        [0.0, 4.0, NAN],
        [NAN, NAN, NAN],  # no face
        [2.5, 0.5, NAN],  # its owner failed to enroll
    ]
    rates = ErrorRates(comparisons_of(scores, [0, 0, 1, 1, 2]))
    assert (rates.genuine_attempts, rates.genuine_pairs, rates.impostor_pairs) == (5, 3, 5)
    assert (rates.fmr(3), rates.fnmr(3), rates.frr(3)) == (1 / 5, 1 / 3, 3 / 5)
    assert rates.frr_at(0.2) == 3 / 5
    assert rates.frr_at(0.4) == rates.frr_at(1) == 2 / 5
    assert rates.rank_1() == 2 / 5
    assert rates.eer() == pytest.approx(1 / 3)


def test_a_method_that_gives_everyone_one_score_gets_no_credit():
    rates = ErrorRates(comparisons_of(np.ones((4, 4)), range(4)))
    assert (rates.frr_at(0.5), rates.rank_1(), rates.eer()) == (1, 0, 0.5)


@settings(max_examples=60)
@given(
    arrays(float, (9, 4), elements=st.sampled_from([NAN, -np.inf, 0.0, 1.0, 2.0, 2.5, 7.0])),
    st.lists(st.integers(0, 4), min_size=9, max_size=9),
    st.sampled_from([0.0, 0.05, 0.25, 0.5]),
    st.integers(1, 9),
)
def test_rejections_equal_a_search_of_every_threshold(scores, owners, fmr, rows_at_once):
    own = np.array(owners)[:, None] == np.arange(4)
    genuine, impostor = scores[own], scores[~own & np.isfinite(scores)]
    rates = ErrorRates(comparisons_of(scores, owners, rows_at_once=rows_at_once))
    allowed = [t for t in (0, 1, 2, 2.5, 7, 8) if (impostor >= t).sum() <= fmr * len(impostor)]
    expected = np.mean(~(genuine >= min(allowed))) if len(genuine) else NAN
    assert rates.frr_at(fmr) == pytest.approx(expected, nan_ok=True)


def normal_scores(people, each, apart):
    owners = np.repeat(np.arange(people), each)
    noise = np.random.default_rng(0).normal(size=(len(owners), people))
    return noise + apart * (owners[:, None] == np.arange(people)), owners


def test_normal_scores_give_the_rates_that_theory_does():
    rates = ErrorRates(comparisons_of(*normal_scores(20, 500, apart=3)))
    assert rates.eer() == pytest.approx(norm.cdf(-1.5), abs=0.005)
    assert rates.frr_at(0.01) == pytest.approx(norm.cdf(norm.isf(0.01) - 3), abs=0.015)


def test_keeping_few_impostors_leaves_the_tail_exact_and_the_rest_close():
    scores, owners = normal_scores(200, 10, apart=2)
    bounded = comparisons_of(scores, owners, keep=5000, rows_at_once=37)
    assert len(bounded.impostors.scores) < 16_000
    every, few = ErrorRates(comparisons_of(scores, owners)), ErrorRates(bounded)
    assert few.impostor_pairs == pytest.approx(2000 * 199)
    for fmr in (1e-2, 1e-3, 1e-4):
        assert few.threshold_at(fmr) == every.threshold_at(fmr)
    assert few.eer() == pytest.approx(every.eer(), abs=0.01)


@pytest.mark.parametrize("shapes", [[(3, 3)], [(4, 2)], [(2, 2)]])
def test_scores_that_do_not_fit_the_protocol_are_refused(shapes):
    def fill():
        tally = Tally([trial_of(2, [0, 1, 1])])
        for shape in shapes:
            tally.add(np.zeros(shape))
        tally.result()

    with pytest.raises(InvalidArgumentError):
        fill()


def test_errors_that_fall_on_one_person_widen_the_interval():
    owners, resampler = np.repeat(np.arange(20), 50), Resampler(20)
    spread, bunched = resampler.rate(np.arange(1000) % 20 == 0, owners), resampler.rate(owners == 0, owners)
    assert spread.value == bunched.value == 0.05
    assert (spread.low, spread.high) == pytest.approx(binomtest(50, 1000).proportion_ci())
    assert bunched.low == 0
    assert bunched.high > 0.14


def test_seeing_no_error_is_not_certainty():
    rate = Resampler(10).rate(np.zeros(100, bool), np.arange(100) % 10)
    assert (rate.value, rate.low, rate.high) == (0, 0, pytest.approx(1 - 0.025 ** (1 / 100)))


def test_intervals_cover_the_true_rate_when_people_differ():
    random, owners, resampler = np.random.default_rng(0), np.repeat(np.arange(40), 50), Resampler(40)
    rates = [resampler.rate(random.random(2000) < random.beta(1, 4, 40)[owners], owners) for _ in range(200)]
    assert np.mean([rate.low <= 0.2 <= rate.high for rate in rates]) > 0.88


def test_a_reference_that_matches_everyone_widens_the_false_match_interval():
    scores = np.zeros((200, 20))
    scores[:, 0] = 5
    rate = false_match_rate(comparisons_of(scores, np.arange(200) % 20), Resampler(20), 3)
    assert (rate.count, rate.total, rate.low) == (190, 3800, 0)
    assert rate.high > 0.12


@pytest.mark.parametrize(
    ("pairs", "support"),
    [(2999, Support.TOO_FEW), (3000, Support.ROUGH), (29_999, Support.ROUGH), (30_000, Support.ENOUGH)],
)
def test_the_rules_of_3_and_30(pairs, support):
    assert support_for(1e-3, pairs) is support


def test_a_rate_with_too_few_pairs_is_withheld():
    scores, owners = normal_scores(20, 10, apart=4)
    found = measure_verification(comparisons_of(scores, owners), Resampler(20), fmr=1e-3)
    assert [(point.support, point.frr is None) for point in found.at_fmr] == [
        (Support.ENOUGH, False),
        (Support.ROUGH, False),
        (Support.TOO_FEW, True),
        (Support.TOO_FEW, True),
    ]
    impostor = scores[owners[:, None] != np.arange(20)]
    assert [setting.fmr.count for setting in found.settings] == [(impostor >= t).sum() for t in (2, 3, 4, 5)]


def test_open_set_rates_use_the_bar_of_identify():
    bar = np.log10(2 / 0.01)
    scores = [
        [bar + 0.01, 0],
        [bar - 0.01, 0],  # enough to verify, not to identify
        [8, 9],  # named as the wrong person
        [NAN, NAN],
        [0, bar + 0.01],  # from here on, strangers
        [0, bar - 0.01],
        [NAN, NAN],
    ]
    found = measure_open_set(comparisons_of(scores, [0, 0, 0, 1, 2, 3, 3]), [2], fmr=0.01, fpir=0.01)
    (setting,) = (each for each in found.settings if each.setting == 0.01)
    assert (setting.fpir.count, setting.fpir.total) == (1, 2)
    assert (setting.fnir.count, setting.fnir.total) == (3, 4)


def test_a_group_has_its_own_rejections_and_false_matches_among_its_people():
    scores = [[5, 4, 4, 0], [0, 5, 0, 0], [4, 0, 1, 0], [0, 0, 0, 5]]
    comparisons = comparisons_of(scores, range(4), group="aabb")
    groups = errors_by_label(comparisons, Resampler(4), 1e-3, comparisons.probes)["group"]
    found = [(each.label, each.frr.value, each.fmr.count, each.fmr.total) for each in groups]
    assert found == [("a", 0, 1, 2), ("b", 0.5, 0, 2)]


def test_a_map_counts_refused_probes_at_their_supplied_angle():
    comparisons = comparisons_of([[5], [1], [NAN]], [0, 0, 0], pan=[0, 0, 90], tilt=[None, None, -30])
    (found,) = error_maps(comparisons, 3, faces={})
    assert (found.kind, found.cells) == (MapKind.POSE, [MapCell(0, 0, 2, 1), MapCell(90, -30, 1, 1)])
