"""Networks for tests of `sidelight engines add`, built as ONNX files."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sidelight.engines.sface_layers import read_layers
from sidelight.engines.weights import SFACE, checked


def save(path, nodes, shape, outputs, constants, **options):
    """The input is called `x`, and `outputs` gives each output's shape."""
    graph = helper.make_graph(
        nodes,
        "made for a test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, each) for name, each in outputs.items()],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, path, **options)
    return path


def arcface_style(path):
    """SFace's layers in AdaFace's form: channels first, BGR from -1 to 1, 512 numbers and their length."""
    layers, nodes, constants, last = read_layers(checked(SFACE)), [], {}, "x"
    for n, layer in enumerate(layers.convolutions):
        weights = layer.weights if n else layer.weights[:, ::-1]
        constants |= {f"w{n}": weights, f"b{n}": layer.bias, f"s{n}": layer.slopes[:, None, None]}
        shape = {"strides": [layer.stride] * 2, "pads": [weights.shape[-1] // 2] * 4}
        groups = len(weights) if layer.depthwise else 1
        nodes.append(helper.make_node("Conv", [last, f"w{n}", f"b{n}"], [f"c{n}"], group=groups, **shape))
        nodes.append(helper.make_node("PRelu", [f"c{n}", f"s{n}"], [last := f"p{n}"]))
    wider = np.linalg.qr(np.random.default_rng(0).standard_normal((512, len(layers.bias)), np.float32))[0]
    constants |= {"dense": layers.dense.reshape(len(layers.bias), -1), "bias": layers.bias, "wider": wider.T}
    nodes += [
        helper.make_node("Flatten", [last], ["flat"]),
        helper.make_node("Gemm", ["flat", "dense", "bias"], ["narrow"], transB=1),
        helper.make_node("MatMul", ["narrow", "wider"], ["embedding"]),
        helper.make_node("ReduceL2", ["embedding"], ["length"], axes=[1]),
    ]
    return save(path, nodes, ["n", 3, 112, 112], {"length": ["n", 1], "embedding": ["n", 512]}, constants)


def projection(path, shape=(1, 3, 112, 112), width=64, gain=1.0, **options):
    """Runs like an embedder, and knows nothing of faces."""
    pixels = int(np.prod(shape[1:]))
    weights = gain * np.random.default_rng(0).standard_normal((pixels, width), np.float32)
    nodes = [
        helper.make_node("Reshape", ["x", "rows"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["y"]),
    ]
    constants = {"rows": np.array([shape[0], pixels]), "weights": weights}
    return save(path, nodes, shape, {"y": [shape[0], width]}, constants, **options)
