"""Every release opens the files that scripts/make_format_fixture.py wrote for each earlier format."""

import shutil

import pytest
from sqlalchemy import inspect, text

from sidelight import Gallery
from tests.gallery.format_1 import FOLDER, restore
from tests.gallery.inspection import contents
from tests.postgres import run_sql


def check_holds_grace(gallery, hopper, collins):
    assert gallery.verify("Grace Hopper", hopper[3])
    assert not gallery.verify("Grace Hopper", collins[0])
    assert contents(gallery) == {"Grace Hopper": 1, "Zoë": 0}
    assert gallery.photos()[0].consent == "public domain"
    assert gallery.people(search="zoe") == ["Zoë"]


def layout(gallery):
    """Format 1 left some indexes and constraints for the database to name, so their names do not count."""
    with gallery.database.reading() as connection:
        tables = inspect(connection)
        unnamed = (
            tables.get_multi_indexes,
            tables.get_multi_foreign_keys,
            tables.get_multi_unique_constraints,
        )
        columns = {
            (table, repr(each)) for (_, table), found in tables.get_multi_columns().items() for each in found
        }
        return columns | {
            (table, repr({**each, "name": None, "duplicates_constraint": None}))
            for part in unnamed
            for (_, table), found in part().items()
            for each in found
        }


@pytest.mark.parametrize("fixture", sorted(FOLDER.glob("gallery-*.db")), ids=lambda each: each.stem)
def test_an_earlier_gallery_recognises_and_gets_the_tables_of_a_new_one(fixture, file, hopper, collins):
    with Gallery(shutil.copy(fixture, file.parent)) as earlier, Gallery(file) as new:
        check_holds_grace(earlier, hopper, collins)
        assert layout(earlier) == layout(new), "a table changed with no step in formats.UPGRADES"


def test_a_gallery_of_format_1_that_was_in_use_opens_whole(location, hopper, collins):
    with Gallery(restore(location)) as gallery:
        check_holds_grace(gallery, hopper, collins)
        gallery.enroll("Zoë", collins[0])
        assert gallery.verify("Zoë", collins[3])
        with gallery.database.reading() as connection:
            labels = connection.scalars(text("SELECT label FROM keys ORDER BY id")).all()
            scores = connection.scalars(text("SELECT score FROM attempts ORDER BY id")).all()
    assert (labels, scores) == (["office", "door", "old"], [12.5, 0.7, 1.5])


def test_an_upgrade_on_postgresql_gives_the_tables_of_a_new_gallery(postgres):
    with Gallery(restore(postgres)) as gallery:
        upgraded = layout(gallery)
    run_sql(postgres, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with Gallery(postgres) as gallery:
        assert upgraded == layout(gallery)


@pytest.mark.parametrize("archive", sorted(FOLDER.glob("archive-*.zip")), ids=lambda each: each.stem)
def test_an_earlier_archive_imports(gallery, archive, hopper, collins):
    gallery.import_(archive)
    check_holds_grace(gallery, hopper, collins)
