import io
import json
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.engines import compiled_cache, load_engine, processor, runtime
from sidelight.engines.batch import in_parallel
from sidelight.engines.quota import cpu_quota
from sidelight.engines.relighter import Relighter
from sidelight.engines.weights import YUNET
from sidelight.methods.adaptive import AdaptiveMethod
from tests.pictures import rgb

PERIOD = "cpu,cpuacct/cpu.cfs_period_us"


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


def doubling():
    def build(shape):
        ops = runtime.openvino().opset13
        numbers = ops.parameter(list(shape), np.float32)
        return runtime.openvino().Model([ops.add(numbers, numbers)], [numbers])

    return runtime.Network("doubling", build)(np.ones(3, np.float32)).tolist()


def refuse(*arguments):
    raise RuntimeError("this processor lacks an instruction")


def test_a_network_that_cannot_be_exported_still_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime.openvino().CompiledModel, "export_model", refuse)
    assert doubling() == [2, 2, 2]
    assert not list(tmp_path.rglob("doubling*"))


def test_a_cached_network_that_does_not_load_is_compiled_and_cached_again(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path))
    doubling()
    [file] = tmp_path.rglob("doubling*")
    foreign = b"compiled for another processor" * 9
    file.write_bytes(foreign + compiled_cache._checksum(foreign))
    assert doubling() == [2, 2, 2]
    monkeypatch.setattr(runtime.openvino().Core, "compile_model", refuse)
    assert doubling() == [2, 2, 2]


def test_bf16_that_is_claimed_but_does_not_compile_is_not_used(monkeypatch, tmp_path):
    compile_model = runtime.openvino().Core.compile_model

    def only_f32(core, model, device, config):
        return (refuse if "bf16" in config.values() else compile_model)(core, model, device, config)

    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path))
    monkeypatch.setattr(processor, "capabilities", lambda: ["FP32", "BF16"])
    monkeypatch.setattr(runtime.openvino().Core, "compile_model", only_f32)
    assert not processor.bf16_arithmetic.__wrapped__()
    monkeypatch.setattr(processor, "bf16_arithmetic", lambda: True)
    assert doubling() == [2, 2, 2]


def python(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EMBED = """
import json, sys
from sidelight.engines import load_engine, processor
processor.capabilities = lambda: ["FP32", "BF16"]
engine = load_engine("sface")
crop = engine.find_main(sys.argv[1]).crop
looks = [(crop, False), (crop // 8, False), (crop // 8, True)]
print(json.dumps([engine.embed(c, engine.measure_geometry(c), relight=relit).tolist() for c, relit in looks]))
"""


def test_eight_bits_with_avx2_alone_agree_with_floats_in_the_dark_too(grace):
    exact = np.array(python(EMBED, grace, SIDELIGHT_PRECISION="f32"))
    rounded = np.array(python(EMBED, grace, SIDELIGHT_PRECISION="auto", ONEDNN_MAX_CPU_ISA="AVX2"))
    cosines = (exact * rounded).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rounded, axis=1)
    assert cosines.min() > 0.985


FORK = """
import json, os, sys
from sidelight import Gallery
def names():
    with Gallery("faces.db") as gallery:
        gallery.enroll("grace", sys.argv[1])
        return [found[0].person for _, found in gallery.identify_many([sys.argv[1]] * 3)]
os.chdir(sys.argv[2])
before = names()
if not (child := os.fork()):
    sys.exit(names() != before)
print(json.dumps([os.waitpid(child, 0)[1], *names()]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_run_a_batch_after_its_parent(grace, tmp_path):
    assert python(FORK, grace, tmp_path) == [0, "grace", "grace", "grace"]


def test_a_batch_is_not_misled_by_a_generator_that_reuses_its_buffer():
    def refilled():
        array, image, stream = np.zeros((2, 2), np.uint8), Image.new("L", (2, 2)), io.BytesIO()
        for number in range(5):
            array[:] = number
            image.putpixel((0, 0), number)
            stream.seek(0)
            stream.write(bytes([number]))
            yield array[::-1], {"photos": [image, stream]}
        refilling.set()

    def read(item):
        refilling.wait(600)
        array, (image, stream) = item[0], item[1]["photos"]
        return {int(array[0, 0]), image.getpixel((0, 0)), stream.getvalue()[0]}

    refilling = threading.Event()
    assert list(in_parallel(read, refilled())) == [{number} for number in range(5)]


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/slice/unit", {"slice/cpu.max": "50000 100000", "slice/unit/cpu.max": "400000 100000"}, 1),
        ("3:cpu,cpuacct:/docker/1", {"cpu,cpuacct/cpu.cfs_quota_us": "300000", PERIOD: "100000"}, 3),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1", PERIOD: "100000"}, None),
        (None, {}, None),
    ],
)
def test_a_containers_quota_is_read(groups, files, expected, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == expected


UNDER_A_QUOTA = """
import json, cv2, numpy as np
from sidelight.engines import geometry, processor
processor._quota = lambda: 1
geometry.read_geometry(np.zeros((96, 96, 3), np.uint8))
[(model, _)] = geometry._network._compiled.values()
print(json.dumps([processor.cores(), cv2.getNumThreads(), model.get_property("INFERENCE_NUM_THREADS")]))
"""


def test_every_library_keeps_to_the_quota():
    assert python(UNDER_A_QUOTA) == [1, 1, 1]
