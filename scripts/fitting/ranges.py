"""Measures the range of every channel in SFace and the relighters, which their 8-bit forms need.

python -m scripts.fitting.ranges FACES
"""

import random
import sys
from pathlib import Path

import numpy as np

from scripts.fitting.people import SETS, held_out
from sidelight.engines import load_engine, read_record
from sidelight.engines.catalogue import BUILT_IN
from sidelight.engines.fitted import PARAMETERS, Convolutions
from sidelight.engines.processor import core, openvino
from sidelight.engines.relighter import RELIGHT_SIZE, relighter_model
from sidelight.engines.sface import RANGES_FILE, float_model, integer_model
from sidelight.engines.sface_layers import read_layers
from sidelight.engines.weights import SFACE, checked
from sidelight.evaluation.loaders import load_dataset
from sidelight.vision.warps import warped

SHAPE = (1, RELIGHT_SIZE, RELIGHT_SIZE, 3)
FACES_PER_SET = {"lfw": 160, "london": 40, "pointing04": 60, "yaleb": 100}
COVERED = 0.97
HEADROOM = 1.1
"""A range is this much wider than what covers that share of faces. Clipping the rest leaves finer steps."""


def crops(folder, *, unseen):
    engine = load_engine("sface")
    for name in SETS:
        data = load_dataset(folder / name)
        spared = held_out(list(data.people))
        photos = [photo for photo in data.photos if (photo.person in spared) == unseen]
        count = min(FACES_PER_SET[name] // (1 + 3 * unseen), len(photos))
        for photo in random.Random(0).sample(photos, count):
            for sample in engine.find(photo.path)[:1]:
                yield sample.crop, engine.measure_geometry(sample.crop)


def faces(record, found):
    return [
        warped(crop, record.alignment, seen.warps[record.alignment], RELIGHT_SIZE) for crop, seen in found
    ]


def outputs(model, examples):
    network = core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return ([output[0] for output in network(face[None]).values()] for face in examples)


def ranges_of(model, examples):
    """For each of the model's outputs: every channel's lowest, highest and mean value."""
    seen = [
        [(o.min((1, 2)), o.max((1, 2)), o.mean((1, 2))) for o in each] for each in outputs(model, examples)
    ]
    for layer in zip(*seen, strict=True):
        lows, highs, means = np.transpose(layer, (1, 0, 2))
        low, high = HEADROOM * np.quantile(lows, 1 - COVERED, 0), HEADROOM * np.quantile(highs, COVERED, 0)
        low = low if lows.min() < 0 else np.zeros_like(low)
        yield np.float16([low, np.maximum(high, low + 0.05 * np.median(high - low)), means.mean(0)])


def with_ranges(file, examples):
    """A relighter's arrays, with the range of what each convolution reads. The first stays in floats."""
    convolve = Convolutions(file)
    parameters = relighter_model(convolve, SHAPE).get_parameters()
    ranges = ranges_of(openvino().Model(convolve.inputs[1:], parameters), examples)
    return dict(np.load(file)) | {f"ranges{number}": each for number, each in enumerate(ranges, 1)}


def some_relit(record, examples):
    relit = outputs(relighter_model(Convolutions(record.relighter), SHAPE), examples[::4])
    return [*examples, *(face.round().astype(np.uint8) for (face,) in relit)]


def agreement(layers, ranges, examples):
    """The mean cosine between 8-bit and float embeddings."""
    exact, rounded = (
        np.concatenate(list(outputs(model, examples)))
        for model in (float_model(layers, SHAPE), integer_model(layers, SHAPE, ranges))
    )
    return np.mean((exact * rounded).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rounded, axis=1))


def main(folder, parameters=PARAMETERS):
    """Writes into each engine's folder under `parameters`."""
    known, unseen = (list(crops(folder, unseen=unseen)) for unseen in (False, True))
    for record in map(read_record, BUILT_IN):
        arrays = with_ranges(record.relighter, faces(record, known))
        np.savez_compressed(parameters / record.name / record.relighter.name, **arrays)
    record, layers = read_record("sface"), read_layers(checked(SFACE))
    every_layer = float_model(layers, SHAPE, every_layer=True)
    ranges = list(ranges_of(every_layer, some_relit(record, faces(record, known))))
    np.savez_compressed(parameters / record.name / RANGES_FILE, *ranges)
    return agreement(layers, ranges, some_relit(record, faces(record, unseen)))


if __name__ == "__main__":
    print(f"Cosine to f32 on held-out people: {main(Path(sys.argv[1])):.4f}")
