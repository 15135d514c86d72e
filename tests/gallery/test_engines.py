"""A gallery whose engine is a fallback, is missing or has changed."""

import shutil
from dataclasses import replace

import pytest

from sidelight import Gallery
from sidelight.engines import read_record
from sidelight.errors import ModelError
from tests.support import sface_weights_folder


@pytest.fixture
def models(tmp_path, monkeypatch, hopper, collins):
    """An empty folder of models, on a machine that is offline."""
    (folder := tmp_path / "models").mkdir()
    monkeypatch.setenv("SIDELIGHT_MODELS", str(folder))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return folder


def bring_weights(models):
    for file in sface_weights_folder().glob("*.onnx"):
        (models / file.name).symlink_to(file)


def test_a_file_that_fell_back_moves_at_the_next_enrollment(location, file, models, hopper, collins, caplog):
    with Gallery(location) as gallery:
        gallery.enroll("grace", hopper[0])
        assert (gallery.engine_name, gallery.fell_back) == ("dlib", True)
        assert "HF_HUB_OFFLINE" in caplog.text
        bring_weights(models)
        assert gallery.verify("grace", hopper[3])
        assert "SIDELIGHT_MODELS" in gallery.engine_advice
        gallery.enroll("eileen", collins[0])
        moves = location == file
        assert (gallery.engine_name == "sface", "moves from" in caplog.text, not gallery.fell_back) == (
            moves,
        ) * 3
        assert gallery.verify("grace", hopper[3])


@pytest.mark.parametrize("how", ["at first", "by a rebuild"])
def test_a_gallery_that_chose_dlib_keeps_it(file, models, how):
    with Gallery(file, engine="dlib" if how == "at first" else None) as gallery:
        if how == "by a rebuild":
            gallery.rebuild(engine="dlib")
    bring_weights(models)
    with Gallery(file) as gallery:
        assert (gallery.leave_fallback(), gallery.engine_name) == (False, "dlib")
        assert "rebuild --engine sface" in gallery.engine_advice


@pytest.mark.parametrize("fault", ["missing", "changed"])
def test_it_accepts_nobody_until_it_is_rebuilt(file, models, hopper, fault):
    bring_weights(models)
    built_in = read_record("sface")
    own = replace(
        built_in, name="Own_1", folder=shutil.copytree(built_in.folder, models / "engines" / "Own_1")
    )
    own.write()
    running = Gallery(file, engine="Own_1")
    running.enroll("grace", hopper[0])
    running.add_person("ada")
    assert running.verify("grace", hopper[0])
    if fault == "missing":
        shutil.rmtree(own.folder)
    else:
        replace(own, always_mirror=not own.always_mirror).write()

    with running, Gallery(file) as gallery:
        for use in (lambda: gallery.verify("grace", hopper[0]), lambda: running.identify(hopper[0])):
            with pytest.raises(ModelError, match=f"accepts nobody.*{fault}.*sidelight rebuild"):
                use()
        gallery.remove("ada")
        assert gallery.export(file.with_suffix(".zip")) == (len(gallery.details()), 1)
        gallery.rebuild(engine="sface")
        assert gallery.verify("grace", hopper[3])
