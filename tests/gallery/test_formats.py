"""Every release opens the files that scripts/make_format_fixture.py wrote for each earlier format."""

import shutil
from pathlib import Path

import pytest
from sqlalchemy import inspect

from sidelight import Gallery
from sidelight.store.archive_entries import VERSION
from sidelight.store.formats import current_format
from tests.gallery.inspection import contents

FOLDER = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, current_format() + 1))
def earlier(request, tmp_path):
    with Gallery(shutil.copy(FOLDER / f"gallery-{request.param}.db", tmp_path)) as gallery:
        yield gallery


def check_holds_grace(gallery, hopper, collins):
    assert gallery.verify("Grace Hopper", hopper[3])
    assert not gallery.verify("Grace Hopper", collins[0])
    assert contents(gallery) == {"Grace Hopper": 1, "Zoë": 0}
    assert gallery.photos()[0].consent == "public domain"


def layout(gallery):
    with gallery.database.reading() as connection:
        tables = inspect(connection)
        parts = [
            tables.get_multi_columns,
            tables.get_multi_indexes,
            tables.get_multi_foreign_keys,
            tables.get_multi_unique_constraints,
        ]
        return [{table: sorted(map(repr, each)) for table, each in part().items()} for part in parts]


def test_an_earlier_gallery_recognises_and_enrolls(earlier, hopper, collins):
    check_holds_grace(earlier, hopper, collins)
    earlier.enroll("Zoë", collins[0])
    assert earlier.verify("Zoë", collins[3])


def test_an_earlier_gallery_gets_the_tables_of_a_new_one(earlier, file):
    """If this fails, a table changed with no step in formats.UPGRADES."""
    assert layout(earlier) == layout(Gallery(file))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_earlier_archive_imports(gallery, version, hopper, collins):
    gallery.import_(FOLDER / f"archive-{version}.zip")
    check_holds_grace(gallery, hopper, collins)
