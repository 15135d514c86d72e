import os
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

from sidelight.engines.own_network import NotAnEmbedderError, OwnEmbedder, own_network, read_signature
from sidelight.engines.processor import core
from sidelight.engines.record import InputFormat
from sidelight.engines.rewrites import with_prelu
from sidelight.engines.runtime import read_network
from sidelight.engines.weights import YUNET, checked
from sidelight.errors import ModelError
from sidelight.fitting.drafts import copy_network
from tests.engines.own_networks import projection, save

FACE = np.random.default_rng(0).integers(0, 256, (1, 112, 112, 3), np.uint8)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDELIGHT_CACHE", str(tmp_path / ".cache"))


def embedder(file, channels="rgb", mean=(0,), scale=(1,)):
    signature = read_signature(file)
    form = InputFormat(signature.shape, signature.channels_first, channels, mean, scale)
    return OwnEmbedder(own_network(file, signature.shape), form)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((1, 3, 112, 112), lambda x: x.transpose(0, 3, 1, 2)),
        ((4, 112, 112, 3), lambda x: x),
        ((1, 3, 112, 96), lambda x: x[:, :, 8:104].transpose(0, 3, 1, 2)),
        ((1, 1, 112, 112), lambda x: x.mean(axis=3)),
    ],
)
def test_a_face_reaches_the_network_in_its_own_layout(shape, expected, tmp_path):
    file = projection(tmp_path / "net.onnx", shape, width=16)
    assert read_signature(file).shape == (1, *shape[1:])
    pixels = expected((FACE[..., ::-1] - 100.0) / 50).ravel()
    weights = np.random.default_rng(0).standard_normal((len(pixels), 16), np.float32)
    np.testing.assert_allclose(embedder(file, "bgr", (100,), (50,))(FACE)[0], pixels @ weights, atol=5)


def test_a_batch_that_cannot_be_undone_is_filled(tmp_path):
    nodes = [
        helper.make_node("Add", ["x", "one for each face"], ["raised"]),
        helper.make_node("Flatten", ["raised"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["y"]),
    ]
    constants = {
        "one for each face": np.zeros((2, 1, 1, 1), np.float32),
        "weights": np.ones((3 * 112**2, 8), np.float32),
    }
    file = save(tmp_path / "net.onnx", nodes, [2, 3, 112, 112], {"y": [2, 8]}, constants)
    assert read_signature(file).shape[0] == 2
    np.testing.assert_allclose(embedder(file)(FACE), np.full((1, 8), FACE.sum()), rtol=0.01)


def test_open_sides_take_arcfaces_size_or_the_given_one(tmp_path):
    nodes = [helper.make_node("Conv", ["x", "w"], ["c"]), helper.make_node("GlobalAveragePool", ["c"], ["y"])]
    constants = {"w": np.ones((8, 3, 1, 1), np.float32)}
    file = save(tmp_path / "net.onnx", nodes, ["n", 3, "h", "w"], {"y": ["n", 8, 1, 1]}, constants)
    assert (read_signature(file).shape, read_signature(file).products) == ((1, 3, 112, 112), 24 * 112**2)
    assert read_signature(file, size=160).shape == (1, 3, 160, 160)


def test_weights_in_a_second_file_are_copied_too(tmp_path):
    file = projection(tmp_path / "net.model", save_as_external_data=True, location="net.data")
    (tmp_path / "notes.txt").touch()
    (tmp_path / "engine").mkdir()
    copy = copy_network(file, tmp_path / "engine")
    assert sorted(each.name for each in copy.parent.iterdir()) == ["embedder.onnx", "net.data"]
    assert read_signature(copy).width == 64


def test_what_is_no_embedder_is_told_from_its_file(tmp_path):
    (text := tmp_path / "text.onnx").write_text("<html>Please log in</html>")
    whole = projection(tmp_path / "whole.onnx")
    (half := tmp_path / "half.onnx").write_bytes(whole.read_bytes()[:100_000])
    for file, cause in {
        text: "not a whole ONNX or TFLite file",
        half: "not a whole ONNX or TFLite file",
        checked(YUNET): "640x640|one row of",
        projection(tmp_path / "table.onnx", (1, 300)): "no picture",
        projection(tmp_path / "two classes.onnx", width=2): "one row of 8 to 4,096 numbers",
    }.items():
        with pytest.raises(NotAnEmbedderError, match=cause):
            read_signature(file)
    with pytest.raises(NotAnEmbedderError, match="cannot read 160x160"):
        read_signature(whole, size=160)


def test_numbers_that_are_not_finite_are_an_error(tmp_path):
    with pytest.raises(ModelError, match="not finite"):
        embedder(projection(tmp_path / "net.onnx", gain=np.nan))(FACE)


def test_a_file_that_changes_before_its_first_use_is_not_loaded(tmp_path):
    embed = embedder(projection(tmp_path / "net.onnx"))
    projection(tmp_path / "net.onnx", gain=2.0)
    with pytest.raises(ModelError, match="has changed"):
        embed(FACE)


@pytest.mark.skipif("SIDELIGHT_TEST_MOBILEFACENET" not in os.environ, reason="see .ci/run for MobileFaceNet")
def test_the_faster_form_of_mobilefacenet_gives_what_its_file_does(tmp_path):
    file = copy_network(Path(os.environ["SIDELIGHT_TEST_MOBILEFACENET"]), tmp_path)
    as_saved = core().compile_model(file, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    expected = as_saved(np.repeat((FACE - np.float32(127.5)) / 128, 2, axis=0))[0][0]
    assert read_signature(file).shape == (1, 112, 112, 3)
    found = embedder(file, "rgb", (127.5,), (128,))(FACE)[0]
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)
    assert "Abs" not in {node.get_type_name() for node in with_prelu(read_network(file)).get_ordered_ops()}


def test_an_operation_that_cannot_be_run_is_named(tmp_path, capfd):
    file = save(tmp_path / "net.onnx", [helper.make_node("Unheard", ["x"], ["y"])], [1, 8], {"y": [1, 8]}, {})
    with pytest.raises(NotAnEmbedderError, match=r"cannot run it.*Unheard"):
        read_signature(file)
    assert capfd.readouterr().err == ""
