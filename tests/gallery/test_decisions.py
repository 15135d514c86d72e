"""What counts as true, what repeated tries cost, and the check against prints."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import sidelight
from sidelight import Gallery, Outcome
from sidelight.errors import ImageError, InvalidArgumentError, NoFaceError, SeveralFacesError
from sidelight.gallery import Candidate, Embedding, Ranking
from sidelight.gallery.decisions import after_refusals, decide, one_of, with_liveness, without
from sidelight.types import Liveness, Obstacle
from tests.pictures import rgb, use_spoofing_weights

SCORES = st.floats(0, 30)


@pytest.fixture
def member(file, hopper):
    with Gallery(file) as gallery:
        gallery.enroll("grace", hopper[0])
        yield gallery


@pytest.mark.parametrize("is_member", [True, False])
def test_a_result_is_true_only_if_it_holds_a_match(member, hopper, collins, is_member):
    face = (hopper if is_member else collins)[3]
    lists = [member.identify(face), member.rank(face), member.compare(hopper[0], [face])]
    many = member.identify_many([b"text", face])
    results = [
        *lists,
        *(each[:1] for each in lists),
        lists[0] + lists[2],
        pickle.loads(pickle.dumps(lists[0])),
        lists[1][0],
        many,
    ]
    assert {bool(each) for each in results} == {is_member}
    assert all(isinstance(each, list) and len(each) == 1 for each in lists)
    unreadable, last = many
    assert [bool(each) for each in (unreadable, unreadable[1], last, last[1])] == [
        False,
        False,
        is_member,
        is_member,
    ]


def test_an_error_that_was_a_result_still_crosses_threads_when_raised(member):
    def fail():
        raise next(member.identify_many([b"text"]))[1]

    with ThreadPoolExecutor(1) as pool, pytest.raises(ImageError):
        pool.submit(fail).result()


@given(SCORES, SCORES, st.integers(1, 1000))
def test_nothing_turns_a_refusal_into_a_match_or_names_a_refused_face(one, other, tries):
    candidates = tuple(map(Candidate, "ab", sorted((one, other), reverse=True)))
    first = decide(None, candidates, 4)
    later = [
        one_of(tries, first),
        after_refusals(tries, first),
        with_liveness(first, Liveness(True)),
        *(without([name], Ranking(first, candidates), 2).decision for name in "ab"),
    ]
    assert first.accepted or not any(later)
    assert all(each.person == ("a" if each else None) for each in (first, *later))
    assert not later[3]
    assert not first or candidates[0].score >= 4


def test_two_who_pass_need_a_clear_lead():
    outcomes = [
        decide(None, [("a", best), ("b", next_best)], 4).outcome
        for best, next_best in [(4.5, 3.9), (4.5, 4.1), (20, 18), (20, 5)]
    ]
    assert outcomes == [Outcome.MATCH, Outcome.AMBIGUOUS, Outcome.AMBIGUOUS, Outcome.MATCH]


def test_endless_tries_share_one_attempts_chance():
    match = decide(None, [("a", 30)], 4)
    assert 0.99 < sum(10 ** (after_refusals(n, match).score - 30) for n in range(1000)) <= 1
    assert one_of(10, match).score == pytest.approx(29)


def test_other_rates_leave_the_gallery_as_it_is(member, hopper):
    strict = member.using(fmr=1e-6, fpir=1e-8)
    thresholds = [
        (each.verify("grace", hopper[3]).threshold, each.identify(hopper[3])[0].threshold)
        for each in (strict, member)
    ]
    assert thresholds == [(6, 8), (4, 4)]


def test_without_the_weights_liveness_is_skipped_or_required(member, hopper, collins):
    skipped = member.verify("grace", hopper[3])
    assert (skipped.accepted, skipped.liveness.checked, skipped.liveness.obstacle) == (
        True,
        False,
        Obstacle.NO_WEIGHTS,
    )
    for refused in (
        member.verify("grace", hopper[3], liveness="required"),
        member.identify(hopper[3], liveness="required")[0],
    ):
        assert (refused.outcome, refused.person, refused.advice) == (
            Outcome.NOT_LIVE,
            None,
            skipped.liveness.reason,
        )
    stranger = member.verify("grace", collins[0], liveness="required")
    assert (stranger.outcome, stranger.liveness.checked, bool(stranger.liveness.reason)) == (
        Outcome.NO_MATCH,
        False,
        True,
    )


def test_a_members_print_is_not_live_even_among_a_strangers_live_frames(file, faces, tmp_path, monkeypatch):
    use_spoofing_weights(monkeypatch, faces, tmp_path)
    member, stranger = sorted((faces / "nuaa" / "live").iterdir())[:2]
    live = sorted(member.iterdir())
    with Gallery(file) as gallery:
        prints = sorted((faces / "nuaa" / "print" / member.name).iterdir())
        gallery.enroll("member", [live[0], prints[0]], force=True)
        assert gallery.verify("member", live[1]).liveness.passed
        assert gallery.verify("member", prints[1], liveness="off")
        assert gallery.identify(prints[1])
        assert gallery.verify("member", prints[1]).outcome is Outcome.NOT_LIVE
        assert not gallery.verify("member", [prints[1], *sorted(stranger.iterdir())[:2]])


def test_two_pictures_need_no_gallery(grace, eileen, both, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blank = np.full((200, 200, 3), 128, np.uint8)
    outcomes = [
        sidelight.compare(grace, each).outcome for each in (rgb(grace).rotate(9), eileen, blank, both)
    ]
    assert outcomes == [Outcome.MATCH, Outcome.NO_MATCH, Outcome.NO_FACE, Outcome.SEVERAL_FACES]
    assert bool(sidelight.compare(both, grace, face="largest")) != bool(
        sidelight.compare(both, eileen, face="largest")
    )
    for reference, error in ((blank, NoFaceError), (both, SeveralFacesError)):
        with pytest.raises(error):
            sidelight.compare(reference, grace)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_selfie_matches_a_card_with_a_ghost_portrait_whichever_way_it_lies(
    grace, eileen, hopper, collins, angle
):
    card = identity_card(rgb(grace)).rotate(angle, expand=True)
    assert sidelight.compare(card, hopper[1])
    assert sidelight.compare(hopper[1], card)
    assert not sidelight.compare(card, collins[0])


def identity_card(portrait):
    card = Image.new("RGB", (856, 540), (215, 228, 235))
    card.paste(portrait.resize((290, 340)), (40, 130))
    ghost = portrait.resize((215, 252)).convert("L").convert("RGBA")
    ghost.putalpha(170)
    card.paste(ghost, (600, 250), ghost)
    return card


def test_an_embedding_is_a_vector_that_knows_its_engine(member, tmp_path, hopper):
    embedding = member.embedding(hopper[3])
    vector = np.asarray(embedding)
    assert (vector.shape, vector.dtype, vector.tolist()) == (
        (member.engine.width,),
        np.float32,
        embedding.values,
    )
    with Gallery(tmp_path / "other.db", engine="dlib") as other:
        for use in (
            other.rank,
            lambda each: other.compare(each, hopper[0]),
            lambda each: other.compare(hopper[0], each),
        ):
            with pytest.raises(InvalidArgumentError, match="sface engine"):
                use(embedding)
        for gallery, foreign in ((member, other), (other, member)):
            own, strange = (Embedding(each.embedding(hopper[0]).values) for each in (gallery, foreign))
            assert gallery.compare(own, own)
            with pytest.raises(InvalidArgumentError, match="another engine"):
                gallery.compare(strange, strange)
