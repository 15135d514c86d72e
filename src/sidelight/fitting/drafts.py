"""Fills a new engine's folder with everything but its calibration."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from sidelight.engines import BEST_ENGINE, load_engine, read_record
from sidelight.engines.own_network import NotAnEmbedderError, Signature, own_network
from sidelight.engines.record import NETWORK_FOLDER, Record, parameter_files
from sidelight.fitting.input_search import Overrides, best_input
from sidelight.types import Pixels, Sample
from sidelight.vision.warps import warped

_TFLITE_MARK = b"TFL3"
_GRAPH_ONLY_BYTES = 20_000_000
"""An ONNX file that keeps its weights in other files is smaller than this."""
_LARGEST_BYTES = 2**31
"""Neither format can be larger."""


def copy_network(file: Path, folder: Path) -> Path:
    """The copy's suffix says what it holds, whatever the file was called."""
    if not 0 < (size := file.stat().st_size) < _LARGEST_BYTES:
        raise NotAnEmbedderError("it is not a whole ONNX or TFLite file")
    with file.open("rb") as stream:
        start = stream.read(_GRAPH_ONLY_BYTES)
    copy = folder / NETWORK_FOLDER / ("embedder.tflite" if start[4:8] == _TFLITE_MARK else "embedder.onnx")
    copy.parent.mkdir()
    if size < _GRAPH_ONLY_BYTES and b"location" in start:
        for other in file.parent.iterdir():
            # As ONNX writes a key and its value.
            name = other.name.encode(errors="replace")
            if b"location\x12" + bytes([len(name) % 256]) + name in start:
                shutil.copyfile(other, copy.with_name(other.name))
    return Path(shutil.copyfile(file, copy))


def draft_like(source: Record, folder: Path) -> Record:
    """The same networks as another engine's."""
    for file in parameter_files(source.folder):
        if file != source.calibration:
            copy = folder / file.relative_to(source.folder)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    return replace(source, name=folder.name, folder=folder)


def draft_for(
    network_file: Path,
    signature: Signature,
    overrides: Overrides,
    pairs: Sequence[tuple[Sample, Sample]],
    progress: Callable[[int, int], None],
) -> Record:
    """The detector, warp and relighter are those of sface, as they suit any network of its alignment."""
    folder, model = network_file.parent.parent, read_record(BEST_ENGINE)
    size = signature.shape[2 if signature.channels_first else 1]

    def aligned(sample: Sample) -> Pixels:
        warp = load_engine(model.name).measure_geometry(sample.crop).warps[model.alignment]
        return warped(sample.crop, model.alignment, warp, size)

    faces = [(aligned(first), aligned(second)) for first, second in pairs]
    best = best_input(own_network(network_file, signature.shape), signature, overrides, faces, progress)
    record = replace(
        model,
        name=folder.name,
        folder=folder,
        version=1,
        embedder=network_file.relative_to(folder).as_posix(),
        size=size,
        width=signature.width,
        input=best.form,
        usual_length=best.usual_length,
    )
    shutil.copyfile(model.relighter, record.relighter)
    return record
