"""A poor photo never counts as a reference, however it came."""

import io

import pytest
from sqlalchemy import update

import sidelight
from sidelight import Gallery
from sidelight.cli import main
from sidelight.engines import load_engine
from sidelight.errors import PoorPhotoError, UnknownPersonError
from sidelight.store import schema
from tests.gallery.inspection import contents
from tests.pictures import rgb


@pytest.fixture(scope="module")
def tiny(grace):
    return load_engine("sface").find_main(rgb(grace).resize((52, 61)))


def test_it_is_refused_with_its_cause_even_with_force(file, tiny, hopper):
    with Gallery(file) as gallery:
        for use in (
            lambda: gallery.enroll("grace", tiny, force=True),
            lambda: gallery.compare(tiny, hopper[0]),
            lambda: gallery.compare(gallery.embedding(tiny), hopper[0]),
            lambda: gallery.reference(tiny),
            lambda: sidelight.compare(tiny, hopper[0]),
        ):
            with pytest.raises(PoorPhotoError, match="pixels wide"):
                use()
        report = gallery.enroll("grace", [tiny, hopper[0]])
        assert (len(report.added), [type(each.error) for each in report.skipped]) == (1, [PoorPhotoError])


def test_one_that_an_earlier_release_stored_is_kept_and_shown(
    location, tmp_path, tiny, hopper, collins, monkeypatch, capsys
):
    with Gallery(location) as earlier, monkeypatch.context() as patch:
        patch.setattr("sidelight.quality.reference.flaw_of", lambda *_: None)
        earlier.enroll("grace", tiny)
        earlier.enroll("eileen", collins[0])
        earlier.export(archive := io.BytesIO())
        with earlier.database.writing() as connection:
            connection.execute(update(schema.gallery).values(tag="older"))

    assert main(["people", "--gallery", str(location)]) == 0
    printed = capsys.readouterr()
    assert "1 (1 poor)  needs a new photo" in printed.out
    assert "pixels wide" in printed.err
    with Gallery(location) as upgraded, Gallery(tmp_path / "imported.db") as imported:
        imported.import_(archive)
        for gallery in (upgraded, imported):
            assert (contents(gallery), gallery.people(needing_photo=True)) == (
                {"eileen": 1, "grace": 1},
                ["grace"],
            )
            assert not gallery.identify(tiny)
            with pytest.raises(UnknownPersonError, match="too poor"):
                gallery.verify("grace", tiny)
            with pytest.raises(PoorPhotoError):
                gallery.compare(gallery.photos("grace")[0], tiny)
            gallery.enroll("grace", hopper[0])
            assert gallery.verify("grace", hopper[3])
            assert [bool(photo.flaw) for photo in gallery.photos("grace")] == [True, False]
            assert not gallery.person("grace").needs_photo
