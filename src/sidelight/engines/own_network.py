"""Runs an embedder from a user's ONNX or TFLite file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sidelight.engines.processor import core
from sidelight.engines.record import InputFormat
from sidelight.engines.rewrites import with_any_batch, with_prelu
from sidelight.engines.runtime import Network, openvino, read_network
from sidelight.engines.weights import file_hash
from sidelight.errors import ModelError
from sidelight.types import Floats, Pixels
from sidelight.vision.align import TEMPLATE_SIZE

SIDES = range(32, 513)
WIDTHS = range(8, 4097)
_WEIGHTED = ("Convolution", "GroupConvolution", "MatMul")


class NotAnEmbedderError(ModelError):
    """A file that does not turn a face into numbers that say whose it is."""


@dataclass(frozen=True)
class Signature:
    """What a network's file says of it."""

    shape: tuple[int, ...]
    """Of its input, as it will be run."""
    channels_first: bool
    width: int
    products: int
    """The multiplications in one run: a measure of its cost that is the same on every machine."""


def read_signature(file: Path, size: int | None = None, channels_first: bool | None = None) -> Signature:
    """`size` and `channels_first` settle what the file leaves open."""
    model = _read(file)
    if len(model.inputs) != 1:
        raise NotAnEmbedderError(f"it has {len(model.inputs)} inputs, where an embedder has one picture")
    stated = model.input().get_partial_shape()
    sides = (
        [None] * 4 if stated.rank.is_dynamic else [d.get_length() if d.is_static else None for d in stated]
    )
    if channels_first is None:
        channels_first = sides[-1:] not in ([1], [3])
    if len(sides) != 4 or sides[1 if channels_first else 3] not in (1, 3, None):
        layout = "first" if channels_first else "last"
        raise NotAnEmbedderError(
            f"its input has the shape {stated}, which is no picture with channels {layout}"
        )
    batch, channels, rows, columns = sides if channels_first else (sides[0], sides[3], *sides[1:3])
    rows, columns = size or rows or TEMPLATE_SIZE, size or columns or TEMPLATE_SIZE
    if rows not in SIDES or not 0.75 * rows <= columns <= rows:
        raise NotAnEmbedderError(
            f"it reads pictures of {columns}x{rows} pixels, which is not the shape of a face"
        )
    picture = (channels or 3, rows, columns) if channels_first else (rows, columns, channels or 3)
    try:
        model = _model(file, shape := (batch or 1, *picture))
    except RuntimeError as error:
        raise NotAnEmbedderError(
            f"its input has the shape {stated}, and it cannot read {columns}x{rows} pixels"
        ) from error
    if shape[0] > 1 and (single := _for_one_face(file, model)):
        model, shape = single, (1, *picture)
    return Signature(shape, channels_first, model.output().get_shape()[1], _products(model))


def _for_one_face(file: Path, batched: Any) -> Any:
    """The network without its fixed batch, or None unless it then gives the same numbers."""
    noise = np.random.default_rng(0).random(list(batched.input().get_shape()), np.float32)
    config = {"INFERENCE_PRECISION_HINT": "f32"}
    try:
        single = _model(file, noise[:1].shape)
        found, expected = (
            core().compile_model(model, "CPU", config)(batch)[0][0]
            for model, batch in ((single, noise[:1]), (batched, noise))
        )
        return single if np.linalg.norm(found - expected) <= 1e-3 * np.linalg.norm(expected) else None
    except (RuntimeError, ValueError, NotAnEmbedderError):
        return None


def own_network(file: Path, shape: tuple[int, ...]) -> Network:
    """It refuses to load if the file has changed since this call."""
    version = _hash_of_folder(file)

    def check() -> None:
        if _hash_of_folder(file) != version:
            raise ModelError(f"{file} has changed since its engine was loaded.")

    return Network(cache_label(file), lambda _: _model(file, shape), check_weights=check, version=version)


def cache_label(file: Path) -> str:
    return f"added-{file_hash(file)[:8]}"


class OwnEmbedder:
    """Gives one square RGB face to a network in the form that the network was trained on."""

    def __init__(self, network: Network, form: InputFormat) -> None:
        self._network, self._form = network, form
        self._mean, self._scale = (
            np.array(each, np.float32)[:, None, None] for each in (form.mean, form.scale)
        )

    def __call__(self, faces: Pixels) -> Floats:
        batch = np.empty(self._form.shape, np.float32)
        planes = batch if self._form.channels_first else batch.transpose(0, 3, 1, 2)
        # A network that reads a narrower picture, such as 96x112, was trained on the middle of the square.
        left = (faces.shape[2] - planes.shape[3]) // 2
        colours = faces[0, :, left : left + planes.shape[3]].transpose(2, 0, 1)
        colours = colours[::-1] if self._form.channels == "bgr" else colours
        planes[:] = ((colours if planes.shape[1] == 3 else colours.mean(axis=0)) - self._mean) / self._scale
        embeddings = self._network(batch)[:1]
        if not np.isfinite(embeddings).all():
            raise NotAnEmbedderError("the network gives numbers that are not finite")
        return embeddings


def _hash_of_folder(file: Path) -> str:
    """An ONNX file may keep its weights in other files beside it."""
    return "".join(file_hash(each) for each in sorted(file.parent.iterdir()) if each.name[0] != ".")


def _read(file: Path) -> Any:
    try:
        return read_network(file)
    except Exception as error:  # each of OpenVINO's readers has error types of its own
        detail = next(
            (line for line in reversed(str(error).splitlines()) if "No conversion rule" in line), ""
        )
        raise NotAnEmbedderError(
            f"OpenVINO cannot run it ({detail.strip(' -')})"
            if detail
            else "it is not a whole ONNX or TFLite file"
        ) from error


def _model(file: Path, shape: tuple[int, ...]) -> Any:
    """Floats of that shape in; a row of floats out for each face."""
    ov, model = openvino(), with_any_batch(with_prelu(_read(file)))
    model.reshape(list(shape))
    # Some networks also give the embedding's length, or a score for each person that they were trained on.
    widths = {output: _vector_width(output, shape[0]) for output in model.outputs}
    if not (vectors := [output for output, width in widths.items() if width in WIDTHS]):
        shapes = ", ".join(str(output.get_partial_shape()) for output in model.outputs[:4])
        raise NotAnEmbedderError(
            f"it gives {shapes}, where an embedder gives one row of {WIDTHS[0]} to {WIDTHS[-1]:,} numbers"
        )
    embedding = ov.opset13.convert(min(vectors, key=widths.__getitem__).get_node().input_value(0), np.float32)
    rows = ov.opset13.reshape(embedding, np.array([shape[0], -1]), False)
    steps = ov.preprocess.PrePostProcessor(ov.Model([rows], model.get_parameters()))
    steps.input().tensor().set_element_type(ov.Type.f32)
    return steps.build()


def _vector_width(output: Any, batch: int) -> int:
    """0 unless the output is one vector for each face."""
    if output.get_partial_shape().is_dynamic:
        return 0
    sides = list(output.get_shape())
    long_sides = [side for side in sides if side > 1]
    return long_sides[-1] if long_sides and math.prod(sides) == batch * long_sides[-1] else 0


def _products(model: Any) -> int:
    total = 0
    for node in model.get_ordered_ops():
        if node.get_type_name() in _WEIGHTED and node.get_output_partial_shape(0).is_static:
            output = list(node.get_output_shape(0))
            if node.get_type_name() == "MatMul":
                total += math.prod(output) * node.get_input_shape(0)[-1]
            else:
                total += math.prod(output) * math.prod(node.get_input_shape(1)) // output[1]
    return total
