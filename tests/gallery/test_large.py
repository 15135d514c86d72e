"""Past the background people, a gallery scores only a shortlist."""

import numpy as np
import pytest
from sqlalchemy import text

from benchmarks.synthetic import fill, name_of
from sidelight import Gallery
from sidelight.errors import DuplicateFaceError, UnknownPersonError
from sidelight.gallery import Embedding
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.templates import unit
from sidelight.store.search import key_index
from sidelight.store.store import Store
from tests.gallery.inspection import contents

BACKGROUND = 40
CROWD = unit(np.random.default_rng(0).standard_normal((BACKGROUND + 60, 128)))


@pytest.fixture
def crowd(gallery, hopper, monkeypatch):
    monkeypatch.setattr("sidelight.store.search.CODE_CANDIDATES", 1)  # so that the codes rule most people out
    monkeypatch.setattr("sidelight.gallery.roster.BACKGROUND_PEOPLE", BACKGROUND)
    fill(gallery, map(AdaptiveMethod(gallery.engine).template_of, CROWD), hopper[0])
    return gallery


def nearest(gallery, embeddings):
    return [each.candidates[0].person for each in gallery.rank([Embedding(one) for one in embeddings], top=1)]


def test_the_shortlist_finds_people_and_scores_them_exactly(crowd, hopper, collins):
    crowd.enroll("grace", hopper[:2])
    exact = crowd.scores(hopper[3])
    (decision,) = crowd.identify(hopper[3])

    assert len(exact) == len(CROWD) + 1
    assert decision.person == "grace"
    assert [decision.score, crowd.verify("grace", hopper[3]).score] == pytest.approx(
        [exact["grace"]] * 2, rel=1e-5
    )
    assert decision.threshold == pytest.approx(np.log10(len(exact) / crowd.fpir))
    assert not crowd.identify(collins[0])[0]
    noisy = CROWD[::9] + unit(np.random.default_rng(1).standard_normal(CROWD[::9].shape))
    assert nearest(crowd, noisy) == [name_of(number) for number in range(0, len(CROWD), 9)]


def test_a_face_is_found_under_its_first_name_in_a_crowd(crowd, hopper, collins):
    crowd.enroll("grace", hopper[0])
    with pytest.raises(DuplicateFaceError, match="'grace'"):
        crowd.enroll("hopper", hopper[2])
    assert crowd.enroll("eileen", collins[0]).added


def test_the_index_follows_a_rebuild_to_another_width(gallery, hopper):
    store, random = Store(gallery.database), np.random.default_rng(0)
    fill(gallery, map(AdaptiveMethod(gallery.engine).template_of, CROWD[:40]), hopper[0])
    for width in (512, 190):
        keys = unit(random.standard_normal((40, width)))
        with store.writing(gallery.actor, key_of=lambda templates: templates[0]) as writer:
            writer.replace_templates(
                writer.state.recipe, {row: (key, None) for row, key in enumerate(keys, 1)}
            )
        with store.reading() as reader:
            index = key_index(gallery.database, reader.state.key_width)
            assert [index.nearest(reader, key, 1) for key in keys[::13]] == [[1], [14], [27], [40]]
            if gallery.database.is_server:
                definitions = reader.connection.scalars(text("SELECT indexdef FROM pg_indexes")).all()
                assert sum(f"halfvec({width // 4})" in each for each in definitions) == 4


def test_a_replica_follows_each_change_and_agrees_with_a_fresh_one(crowd, location, hopper):
    def agree():
        with Gallery(location) as fresh:
            assert replica.rank(hopper[3], top=3) == fresh.rank(hopper[3], top=3)

    with Gallery(location) as replica:
        replica.warm_up()
        crowd.enroll("grace", hopper[0])
        assert replica.identify(hopper[3])[0].person == "grace"

        crowd.remove(name_of(3))  # one of those who calibrate
        crowd.remove(name_of(90))
        agree()
        assert not {name_of(3), name_of(90)} & {
            *nearest(replica, CROWD[[3, 90]]),
            *replica.scores(hopper[3]),
        }
        assert nearest(replica, CROWD[-2:]) == [name_of(len(CROWD) - 2), name_of(len(CROWD) - 1)]

        crowd.rename("grace", name_of(5), merge=True)
        assert replica.rank(hopper[3])[0].candidates[0].person == name_of(5)
        agree()
        with pytest.raises(UnknownPersonError):
            replica.verify("grace", hopper[3])

        assert len(contents(crowd)) == crowd.remove_everyone()
        assert replica.scores(hopper[3]) == {}
