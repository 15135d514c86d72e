"""Measures the range of every channel in SFace, which its 8-bit form needs.

python -m scripts.fitting.ranges FACES
"""

import random
import sys
from pathlib import Path

import numpy as np

from scripts.fitting.people import SETS, held_out
from sidelight.engines import load_engine
from sidelight.engines.relighter import Relighter
from sidelight.engines.runtime import core
from sidelight.engines.sface import RANGES_FILE, float_model, integer_model
from sidelight.engines.sface_layers import read_layers
from sidelight.engines.weights import sface_files
from sidelight.evaluation.loaders import load_dataset
from sidelight.vision.align import aligned

SHAPE = (1, 112, 112, 3)
FACES_PER_SET = {"lfw": 200, "london": 50, "pointing04": 50, "yaleb": 50}
COVERED = 0.97
"""The share of faces whose extreme value in a channel is kept. Clipping the rest leaves finer steps."""


def faces(folder, *, unseen):
    engine, relight = load_engine("sface"), Relighter("sface")
    for name in SETS:
        data = load_dataset(folder / name)
        spared = held_out(list(data.people))
        photos = [photo for photo in data.photos if (photo.person in spared) == unseen]
        for index, photo in enumerate(
            random.Random(0).sample(photos, FACES_PER_SET[name] // (1 + 3 * unseen))
        ):
            for sample in engine.find(photo.path)[:1]:
                yield aligned(sample) if index % 4 else relight(aligned(sample))


def compiled(model):
    return core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def extremes(layers, examples):
    network = compiled(float_model(layers, SHAPE, every_layer=True))
    seen = [
        [(out.min((0, 2, 3)), out.max((0, 2, 3))) for out in network(face[None]).values()]
        for face in examples
    ]
    return [np.array(layer) for layer in zip(*seen, strict=True)]


def ranges_of(seen, covered):
    for layer in seen:
        low, high = np.quantile(layer[:, 0], 1 - covered, axis=0), np.quantile(layer[:, 1], covered, axis=0)
        yield np.stack([low, np.maximum(high, low + 0.05 * np.median(high - low))]).astype(np.float16)


def agreement(layers, ranges, examples):
    """The mean cosine between 8-bit and float embeddings."""
    models = float_model(layers, SHAPE), integer_model(layers, SHAPE, [r.astype(np.float32) for r in ranges])
    exact, rounded = (
        np.array([network(face[None])[0][0] for face in examples]) for network in map(compiled, models)
    )
    return np.mean((exact * rounded).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rounded, axis=1))


def main(folder):
    layers = read_layers(sface_files()[1])
    ranges = list(ranges_of(extremes(layers, faces(folder, unseen=False)), COVERED))
    np.savez_compressed(RANGES_FILE, *ranges)
    print(
        f"Cosine to f32 on held-out people: {agreement(layers, ranges, list(faces(folder, unseen=True))):.4f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
