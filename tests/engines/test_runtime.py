import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from sidelight import Gallery
from sidelight.engines import compiled_cache, load_engine, runtime
from sidelight.engines.batch import in_parallel
from sidelight.engines.relighter import Relighter
from sidelight.engines.weights import YUNET
from sidelight.methods.adaptive import AdaptiveMethod
from tests.pictures import rgb


def test_one_core_a_call_gives_what_all_cores_give(engine_name, grace):
    engine = load_engine(engine_name)
    dim = rgb(grace).point(lambda value: 0.15 * value)

    def template(image):
        return AdaptiveMethod(engine).extract([engine.find_main(image)])

    for image, in_a_batch in zip([grace, dim], in_parallel(template, [grace, dim]), strict=True):
        np.testing.assert_allclose(in_a_batch, template(image), atol=0.01)


def test_a_batch_keeps_its_order_and_reads_little_ahead():
    taken = []
    results = in_parallel(lambda number: number**2, (taken.append(n) or n for n in range(100_000)))
    assert [next(results) for _ in range(5)] == [0, 1, 4, 9, 16]
    results.close()
    assert len(taken) < 20 * os.cpu_count() + 5


def verify_in_a_process(gallery, photo, **environment):
    command = [sys.executable, "-m", "sidelight", "--gallery", gallery, "--json", "verify", "grace", photo]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_a_gallery_made_at_one_precision_works_at_f32(engine_name, grace, eileen, tmp_path):
    door = tmp_path / "door.png"
    rgb(grace).resize((200, 234)).rotate(12).point(lambda value: 0.3 * value).save(door)
    with Gallery(tmp_path / "g.db", engine=engine_name) as gallery:
        gallery.enroll("grace", grace)
        expected = gallery.verify("grace", door).score
    genuine, stranger = (
        verify_in_a_process(tmp_path / "g.db", photo, SIDELIGHT_PRECISION="f32") for photo in (door, eileen)
    )
    assert (genuine.returncode, stranger.returncode) == (0, 1)
    assert json.loads(genuine.stdout)["score"] == pytest.approx(expected, rel=0.1)


def test_an_unknown_precision_is_an_error(grace, tmp_path):
    Gallery(tmp_path / "g.db").enroll("grace", grace)
    result = verify_in_a_process(tmp_path / "g.db", grace, SIDELIGHT_PRECISION="f64")
    assert result.returncode == 2
    assert "SIDELIGHT_PRECISION" in result.stdout + result.stderr


@pytest.mark.parametrize("damage", [lambda saved: saved[:-9], lambda saved: b"X" + saved[1:], lambda _: b""])
def test_a_damaged_compiled_network_is_not_loaded(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path))
    compiled_cache.save("net", "this processor", b"a compiled network")
    assert compiled_cache.load("net", "this processor") == b"a compiled network"
    assert compiled_cache.load("net", "another processor") is None
    [file] = (tmp_path / "compiled").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert not compiled_cache.load("net", "this processor")


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path / "file"))
    compiled_cache.save("net", "this processor", b"a compiled network")
    assert compiled_cache.load("net", "this processor") is None


def test_damaged_weights_are_named_even_when_their_compiled_form_is_cached(grace, tmp_path):
    Gallery(tmp_path / "g.db", engine="sface").enroll("grace", grace)
    (tmp_path / YUNET.name).write_bytes(b"cut off")
    result = verify_in_a_process(tmp_path / "g.db", grace, SIDELIGHT_MODELS=str(tmp_path))
    assert result.returncode == 2
    assert YUNET.name in result.stderr


def test_no_thread_joins_a_network_until_its_first_run_is_over(monkeypatch):
    run, events = runtime._run, []

    def slow_run(*arguments):
        events.append("start")
        time.sleep(0.05)
        output = run(*arguments)
        events.append("end")
        return output

    monkeypatch.setattr(runtime, "_run", slow_run)
    list(
        in_parallel(Relighter(load_engine("dlib").record.relighter), [np.zeros((112, 112, 3), np.uint8)] * 4)
    )
    assert events[:2] == ["start", "end"]
