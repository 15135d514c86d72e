import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sidelight import Gallery, Outcome
from sidelight.errors import (
    ImageError,
    InvalidArgumentError,
    NoFaceError,
    SeveralFacesError,
    UnknownPersonError,
)
from sidelight.gallery import Embedding
from sidelight.gallery.recognition import MAX_BURST
from sidelight.methods.adaptive import AdaptiveMethod

BLACK = np.zeros((120, 160, 3), np.uint8)


def test_the_enrolled_person_passes_and_another_does_not(file, engine_name, grace, eileen, hopper):
    with Gallery(file, engine=engine_name) as gallery:
        gallery.enroll("grace", grace)
        accepted, refused = gallery.verify("grace", hopper[3]), gallery.verify("grace", eileen)
        (stranger,) = gallery.identify(eileen)

    assert (accepted.outcome, accepted.person, accepted.threshold) == (Outcome.MATCH, "grace", 4)
    assert (refused.outcome, refused.person) == (Outcome.NO_MATCH, None)
    assert refused.score < 4 <= accepted.score
    assert (stranger.accepted, stranger.person) == (False, None)


def test_every_call_gives_one_score(team, hopper):
    probe = hopper[3]
    score = team.verify("grace", probe).score
    (ranking,) = team.rank(probe)

    assert team.scores(probe)["grace"] == team.identify(probe)[0].score == score
    assert dict(ranking.candidates) == team.scores(probe)
    assert ranking.candidates[0] == ("grace", score)


def test_two_faces_are_refused_by_verify_and_each_named_by_identify(team, both):
    assert team.verify("grace", both).outcome is Outcome.SEVERAL_FACES
    assert {decision.person for decision in team.identify(both)} == {"grace", "eileen"}
    assert team.identify(both, face="largest")[0].person == team.identify(both)[0].person
    assert len(team.identify(both, face="central")) == 1
    with pytest.raises(SeveralFacesError):
        team.scores(both)


def test_a_picture_with_no_face_matches_nobody(team):
    decision = team.verify("grace", BLACK)
    assert (decision.outcome, decision.score, bool(decision.advice)) == (Outcome.TOO_DARK, None, True)
    assert team.identify(BLACK) == team.identify(BLACK, face="largest") == []
    with pytest.raises(NoFaceError):
        team.scores(BLACK)


def test_an_empty_gallery_names_nobody(gallery, hopper):
    gallery.add_person("grace")
    assert [(each.outcome, each.score) for each in gallery.identify(hopper[0])] == [(Outcome.NO_MATCH, None)]
    assert gallery.scores(hopper[0]) == {}
    with pytest.raises(UnknownPersonError, match="no photos"):
        gallery.verify("grace", hopper[0])
    with pytest.raises(UnknownPersonError, match="'Grace' is not enrolled; 'grace' is"):
        gallery.verify("Grace", hopper[0])


def test_a_burst_pays_for_each_try(file, hopper, collins):
    gallery = Gallery(file)
    gallery.enroll("grace", hopper[0])
    single = gallery.verify("grace", collins[0]).score

    assert gallery.verify("grace", [collins[0]] * 2).score == pytest.approx(single - math.log10(2), abs=1e-3)
    assert gallery.verify("grace", (BLACK, hopper[3]))
    for size in (0, MAX_BURST + 1):
        with pytest.raises(InvalidArgumentError, match="burst"):
            gallery.verify("grace", [hopper[0]] * size)


def test_identify_raises_its_bar_with_the_number_of_people(team, location, hopper):
    with Gallery(location, fmr=0.01, fpir=0.001) as lenient:
        assert lenient.identify(hopper[0])[0].threshold == pytest.approx(-math.log10(0.001 / 2))
        assert lenient.verify("grace", hopper[0]).threshold == 2


@pytest.mark.parametrize("rate", [0, 1, -1e-3, 4, math.nan, "0.001", None])
def test_a_rate_must_be_a_chance(file, rate):
    for option in ("fmr", "fpir"):
        with pytest.raises(InvalidArgumentError, match=option):
            Gallery(file, **{option: rate})
    assert not file.exists()


@pytest.mark.parametrize("broken", [math.nan, math.inf])
def test_a_score_that_is_not_a_number_never_accepts(file, hopper, monkeypatch, broken):
    class Broken:
        def scores(self, probes):
            return np.full((len(probes), 1), broken)

    gallery = Gallery(file)
    gallery.enroll("grace", hopper[0])
    monkeypatch.setattr(AdaptiveMethod, "fit", lambda self, people: Broken())

    assert not gallery.verify("grace", hopper[0])
    assert not gallery.identify(hopper[0])[0]


def test_one_bad_image_does_not_stop_a_batch(team, hopper, collins):
    results = [result for _, result in team.identify_many([hopper[2], b"text", BLACK, collins[2]])]
    assert (results[0][0].person, type(results[1]), results[2], results[3][0].person) == (
        "grace",
        ImageError,
        [],
        "eileen",
    )


def test_faces_photos_and_embeddings_compare_one_to_one(gallery, hopper, collins):
    probes = [hopper[3], collins[3], gallery.embedding(hopper[3]), gallery.embedding(collins[3])]
    expected = [True, False, True, False]
    assert [each.accepted for each in gallery.compare(hopper[0], probes)] == expected
    (photo,) = gallery.enroll("grace", hopper[0]).added

    for reference in (photo, hopper[0], gallery.embedding(hopper[0])):
        assert [each.accepted for each in gallery.compare(reference, probes)] == expected
    assert [each.decision.person for each in gallery.rank(probes)] == ["grace", None, "grace", None]


@pytest.mark.parametrize(
    "values", [[], [1.0] * 512, [0.0] * 128, [math.nan] * 128, ["a"] * 128, [[1.0] * 128]]
)
def test_a_bad_embedding_is_refused(file, values):
    with pytest.raises(InvalidArgumentError, match="128 finite numbers"):
        Gallery(file).rank([Embedding(values)])


def test_threads_share_a_gallery(team, hopper, collins):
    def work(number):
        team.enroll(f"guest {number}", collins[number % 4], force=True)
        verdicts = (
            team.verify("grace", hopper[3]).accepted,
            team.verify(f"guest {number}", hopper[3]).accepted,
        )
        team.remove(f"guest {number}")
        return verdicts

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(8))) == {(True, False)}
    assert team.people() == ["eileen", "grace"]


def test_a_change_through_another_connection_holds_for_the_next_call(team, location, hopper, collins):
    with Gallery(location) as replica:
        assert replica.verify("grace", hopper[3])
        team.remove("grace")
        assert not replica.identify(hopper[3])[0]
        with pytest.raises(UnknownPersonError):
            replica.verify("grace", hopper[3])

        team.enroll("grace", collins[1], force=True)
        assert not replica.verify("grace", hopper[3])


def test_calls_for_many_take_one_image_or_a_dictionary_too(file, grace, eileen):
    gallery = Gallery(file)
    assert [(name, len(report.added)) for name, report in gallery.enroll_many({"gh": grace})] == [("gh", 1)]
    ((image, (decision,)),) = gallery.identify_many(str(grace))
    assert (image, decision.person) == (str(grace), "gh")
    assert list(map(bool, gallery.compare(grace, [eileen, grace]))) == [False, True]
    assert list(map(bool, gallery.compare(grace, eileen))) == [False]
