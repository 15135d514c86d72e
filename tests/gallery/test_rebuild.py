import logging
from contextlib import contextmanager

import pytest
from sqlalchemy import update

from sidelight import Gallery
from sidelight.errors import InvalidArgumentError, StoreError
from sidelight.gallery.rebuild import rebuild
from sidelight.methods import adaptive
from sidelight.quality import reference
from sidelight.store import schema
from tests.gallery.inspection import contents


def change(gallery, statement):
    with gallery.database.writing() as connection:
        connection.execute(statement)


def test_a_gallery_remembers_its_engine_and_method(location):
    Gallery(location, engine="dlib", method="rings").close()
    with Gallery(location) as gallery:
        assert (gallery.engine_name, gallery.method_name) == ("dlib", "rings")
    for option, other in (("engine", "sface"), ("method", "adaptive")):
        with pytest.raises(InvalidArgumentError, match=f"sidelight rebuild --{option} {other}"):
            Gallery(location, **{option: other})
        with pytest.raises(InvalidArgumentError, match="choose from"):
            Gallery(location, **{option: "unheard-of"})


def test_a_rebuild_switches_every_process_and_can_be_undone(team, location, hopper, collins):
    before, steps = team.scores(hopper[3]), []
    with Gallery(location) as other:
        assert other.rebuild(engine="dlib", progress=lambda *step: steps.append(step)) == 3
        assert team.scores(hopper[3]) != pytest.approx(before)
        assert team.engine.name == "dlib"
        assert (team.verify("grace", hopper[3]).accepted, team.verify("grace", collins[3]).accepted) == (
            True,
            False,
        )
        other.rebuild(method="rings")
        assert (team.method_name, contents(team)) == ("rings", {"eileen": 1, "grace": 2})
        other.rebuild(engine="sface", method="adaptive")

    assert team.scores(hopper[3]) == pytest.approx(before, rel=1e-2, abs=0.05)
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_a_failed_rebuild_keeps_the_old_templates(team, hopper):
    before = team.scores(hopper[3])
    change(team, update(schema.crops).where(schema.crops.c.photo_id == 3).values(png=b"damaged"))
    with pytest.raises(StoreError, match=r"nothing was rebuilt.*'eileen'"):
        team.rebuild(engine="dlib")
    assert (team.engine_name, team.scores(hopper[3])) == ("sface", before)


def test_changes_made_during_a_rebuild_are_in_it(team, location, hopper, collins):
    def meanwhile(done, total):
        if done == 3:
            assert other.verify("grace", hopper[3])
            other.remove("eileen")
            other.enroll("collins", collins[1])

    with Gallery(location) as other:
        team.rebuild(engine="dlib", progress=meanwhile)
    assert contents(team) == {"collins": 1, "grace": 2}
    assert team.verify("collins", collins[3])


def test_an_enrollment_that_a_rebuild_overtakes_gets_the_new_templates(team, location, collins):
    def photos():
        yield collins[1]
        with Gallery(location) as other:
            other.rebuild(engine="dlib")

    team.remove("eileen")
    team.enroll("collins", photos())
    assert team.verify("collins", collins[3])


def test_templates_from_another_version_are_rebuilt_unasked(team, location, hopper, caplog):
    before = team.scores(hopper[3])
    change(team, update(schema.gallery).values(tag="older"))
    change(team, update(schema.templates).values(vector=bytes(8)))

    with Gallery(location) as upgraded, caplog.at_level(logging.WARNING):
        assert upgraded.scores(hopper[3]) == pytest.approx(before, rel=1e-2, abs=0.05)
    assert "rebuilding" in caplog.text


@contextmanager
def release(monkeypatch, version=0, gate=0):
    """As if this process ran a release that is so many versions ahead."""
    with monkeypatch.context() as patch:
        patch.setattr(adaptive, "VERSION", adaptive.VERSION + version)
        patch.setattr(reference, "VERSION", reference.VERSION + gate)
        yield


@pytest.mark.parametrize("step", [{"version": 1}, {"gate": 1}])
def test_an_older_process_never_rebuilds_backwards(team, location, hopper, monkeypatch, step):
    with release(monkeypatch, **step):
        newer = Gallery(location)
        assert newer.verify("grace", hopper[3])
    with newer, Gallery(location) as opened_later:
        for older in (team, opened_later):
            with pytest.raises(StoreError, match="upgrade sidelight"):
                older.verify("grace", hopper[3])
            assert [len(each.photos) for each in older.details()] == [1, 2]
        assert newer.verify("grace", hopper[3])


def test_an_upgrade_that_a_newer_one_overtakes_is_dropped(file, hopper, monkeypatch):
    def overtake(*arguments, **options):
        monkeypatch.undo()
        with release(monkeypatch, version=2), Gallery(file) as newest:
            newest.warm_up()
        return rebuild(*arguments, **options)

    with Gallery(file) as gallery:
        gallery.enroll("grace", hopper[0])
        change(gallery, update(schema.gallery).values(tag="older"))
    monkeypatch.setattr("sidelight.gallery.core.rebuild", overtake)
    with Gallery(file) as gallery, pytest.raises(StoreError, match="upgrade sidelight"):
        gallery.verify("grace", hopper[3])
