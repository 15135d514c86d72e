"""One conformance suite for every gallery method, from raw photos."""

import contextlib
import math

import numpy as np
import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.errors import NotEnoughDataError, UnknownPersonError
from sidelight.methods import METHOD_NAMES, load_method
from sidelight.types import Outcome

pytestmark = pytest.mark.parametrize("method", METHOD_NAMES, scope="module")


def photos(faces, person, series, pans):
    folder = faces / "pointing04" / person
    return [next(folder.glob(f"person??{series}??+0{pan:+d}.jpg")) for pan in pans]


NAMES = [f"Person{number:02}" for number in range(1, 16)]
MEMBERS, STRANGERS = NAMES[:10], NAMES[10:]


@pytest.fixture(scope="session")
def references(faces, engine):
    return {name: [engine.find_main(p) for p in photos(faces, name, 1, (-30, 0, 30))] for name in MEMBERS}


@pytest.fixture(scope="session")
def probes(faces, engine):
    return {name: [engine.find_main(p) for p in photos(faces, name, 1, (-15, 15))] for name in MEMBERS}


@pytest.fixture(scope="session")
def strangers(faces, engine):
    """At the very angles that were enrolled, and with the same camera: the hardest to keep out."""
    paths = [p for name in STRANGERS for series in (1, 2) for p in photos(faces, name, series, (-30, 0, 30))]
    return [engine.find_main(path) for path in paths]


def filled(path, method, people):
    gallery = Gallery(path, engine="sface", method=method)
    for name, images in people.items():
        gallery.enroll(name, images, force=True)
    return gallery


@pytest.fixture(scope="module")
def gallery(method, faces, tmp_path_factory):
    """Ten people with three photos each."""
    people = {name: photos(faces, name, 1, (-30, 0, 30)) for name in MEMBERS}
    with filled(tmp_path_factory.mktemp(method) / "gallery.db", method, people) as gallery:
        yield gallery


def test_one_person_with_one_photo_gives_a_result_or_says_what_is_missing(method, grace, eileen, tmp_path):
    with filled(tmp_path / "one.db", method, {"grace": grace}) as gallery:
        assert gallery.people() == ["grace"]
        try:
            answer = (gallery.verify("grace", grace).accepted, gallery.verify("grace", eileen).accepted)
        except NotEnoughDataError as error:
            answer = str(error)
    assert answer == (True, False) or "at least 4 people with photos, not 1" in answer


def test_a_template_is_plain_numbers_and_depends_on_its_face_alone(method, engine, grace, eileen):
    samples = [engine.find_main(photo) for photo in (grace, eileen)]
    extract = load_method(method, engine).extract
    both = extract(samples)
    assert both.dtype == np.float32
    assert np.isfinite(both).all()
    np.testing.assert_allclose(extract(samples[1:]), both[1:], atol=1e-5)


def test_enrolled_photos_are_accepted_for_their_owner_alone(gallery, references):
    named = [(gallery.identify(sample)[0].person, name) for name in MEMBERS for sample in references[name]]
    assert all(person in (name, None) for person, name in named)
    # A method that averages a person's photos can leave an unusual one short of the bar.
    assert np.mean([person == name for person, name in named]) >= 0.7


def test_new_photos_mostly_rank_their_owner_first(gallery, probes):
    ranked = [(gallery.scores(sample), name) for name, samples in probes.items() for sample in samples]
    assert np.mean([max(scores, key=scores.get) == name for scores, name in ranked]) >= 0.6


def test_strangers_pass_no_more_often_than_promised(gallery, strangers):
    scores = np.array([list(gallery.scores(sample).values()) for sample in strangers])
    # Five strangers are a small sample, so each rate gets some slack.
    assert np.mean(scores >= 1) <= 0.2
    assert np.mean(scores >= 2) <= 0.03
    assert scores.max() < 4


def test_scores_are_finite_and_never_clipped(gallery, strangers, references):
    for sample in (strangers[0], references[MEMBERS[0]][0]):
        scores = gallery.scores(sample)
        assert list(scores) == MEMBERS
        assert all(map(math.isfinite, scores.values()))
        assert len(set(scores.values())) == len(MEMBERS)


def test_verify_identify_and_scores_agree(gallery, faces):
    (photo,) = photos(faces, MEMBERS[0], 2, [0])
    scores = gallery.scores(photo)
    assert gallery.verify(MEMBERS[3], photo).score == pytest.approx(scores[MEMBERS[3]])
    assert gallery.identify(photo)[0].score == pytest.approx(max(scores.values()))


def test_no_face_and_an_unknown_name(gallery, grace):
    assert gallery.verify(MEMBERS[0], Image.new("RGB", (200, 200), "grey")).outcome is Outcome.NO_FACE
    with pytest.raises(UnknownPersonError):
        gallery.verify("nobody", grace)


def test_reopening_and_rebuilding_change_no_score(method, references, strangers, tmp_path):
    with filled(tmp_path / "kept.db", method, references) as gallery:
        before = gallery.scores(strangers[0])
    with Gallery(tmp_path / "kept.db") as gallery:
        assert gallery.method_name == method
        assert gallery.scores(strangers[0]) == pytest.approx(before, abs=1e-3)
        gallery.rebuild()
        assert gallery.scores(strangers[0]) == pytest.approx(before, abs=1e-3)


def test_a_removed_person_leaves_no_trace_in_anyones_score(method, references, probes, tmp_path):
    leaver = MEMBERS[2]
    others = {name: samples for name, samples in references.items() if name != leaver}
    with contextlib.ExitStack() as stack:
        left = stack.enter_context(filled(tmp_path / "left.db", method, references))
        never = stack.enter_context(filled(tmp_path / "never.db", method, others))
        assert leaver in left.scores(probes[leaver][0])
        left.remove(leaver)
        assert left.scores(probes[leaver][0]) == pytest.approx(never.scores(probes[leaver][0]), abs=1e-6)


def test_a_newcomer_is_recognised_at_once(method, references, strangers, tmp_path):
    with filled(tmp_path / "growing.db", method, references) as gallery:
        assert not gallery.identify(strangers[0])[0]
        gallery.enroll("newcomer", strangers[0])
        assert gallery.identify(strangers[0])[0].person == "newcomer"
