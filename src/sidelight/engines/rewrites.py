"""Changes that make a user's network faster and leave its results as they are."""

from typing import Any

import numpy as np

from sidelight.engines.runtime import openvino


def with_any_batch(model: Any) -> Any:
    """Frees a network that was saved with a fixed batch from the places where that number is written."""
    ops = openvino().opset13
    for node in model.get_ordered_ops():
        if node.get_type_name() == "Reshape" and (shape := _source(node, 1, "Constant")):
            first, *rest = shape.data.tolist() or [None]
            before = node.get_input_partial_shape(0)
            if before.is_static and list(before.to_shape())[:1] == [first]:
                # A zero stands for the size that the input has.
                node.output(0).replace(ops.reshape(node.input_value(0), np.array([0, *rest]), True).output(0))
    return model


def with_prelu(model: Any) -> Any:
    """TensorFlow writes a PReLU as relu(x) + (x - |x|) * slopes / 2, which the runtime runs in five steps."""
    for node in model.get_ordered_ops():
        if (
            node.get_type_name() == "Add"
            and (relu := _source(node, 0, "Relu"))
            and (product := _source(node, 1, "Multiply"))
            and (difference := _source(product, 1, "Subtract"))
            and (halves := _source(product, 0, "Constant"))
            and (magnitude := _source(difference, 1, "Abs"))
            and relu.input_value(0) == difference.input_value(0) == magnitude.input_value(0)
            and halves.data.ndim == 4
        ):
            node.output(0).replace(openvino().opset13.prelu(relu.input_value(0), 2 * halves.data).output(0))
    return model


def _source(node: Any, port: int, kind: str) -> Any:
    source = node.input_value(port).get_node()
    return source if source.get_type_name() == kind else None
