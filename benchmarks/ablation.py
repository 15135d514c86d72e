"""What each part of the default method is worth: `python -m benchmarks.ablation [ENGINE [PROTOCOL...]]`.

Each row adds one part to those above it. The figure is that of benchmarks.accuracy, on plain cosines.
The protocol angle-93 enrolls the whole of one Pointing'04 series.
"""

import sys
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.accuracy import PROTOCOLS, found, rejections
from benchmarks.tables import faces_folder, print_table
from sidelight.engines import Engine, load_engine
from sidelight.engines.batch import in_parallel
from sidelight.engines.mmod import Mmod
from sidelight.engines.resnet import ResNet
from sidelight.evaluation.datasets import by_person
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.protocols import Trial, build_protocol
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.observe import looks_needed, observe, unit
from sidelight.methods.adaptive.references import EMBEDDING, References

EMBEDDING_STAGES = (
    "Repeated search and fitted landmarks",
    "Fitted warp",
    "Tuned embedder, `dlib` only",
    "Mirror image",
    "Relighting",
    "Compensation for angle and light",
)
SCORING_STAGES = ("Prediction at the probe's angle and light", "Calibration: the product")


def stages(engine, published, sample):
    """The face after each embedding stage. The last is its template."""
    reading = engine.measure_geometry(sample.crop)
    unwarped = replace(reading, warps={name: 0 * warp for name, warp in reading.warps.items()})
    plain = mirrored = engine.embed(sample.crop, reading)
    if len(looks_needed(engine.name, sample, reading.uncertainty)) > 1:
        mirror_image = cv2.flip(sample.crop, 1)
        mirrored = engine.embed(mirror_image, engine.measure_geometry(mirror_image))
    embeddings = (
        published.embed(sample.crop, unwarped),
        published.embed(sample.crop, reading),
        plain,
        plain + mirrored,
        observe(engine, sample).embedding,
    )
    return *map(unit, embeddings), AdaptiveMethod(engine).extract([sample])[0]


def against_means(people, probes):
    return probes[:, EMBEDDING] @ unit(np.array([own[:, EMBEDDING].mean(axis=0) for own in people])).T


def against_predictions(people, probes):
    references = References(people)
    return np.array([references.as_seen_like(probe).embeddings @ probe[EMBEDDING] for probe in probes])


def matrices(protocol, faces, stage, score):
    for trial in protocol.trials:
        people = [
            np.array([faces[p.path][stage] for p in own if p.path in faces])
            for own in trial.references.values()
        ]
        seen = np.array([probe.path in faces for probe in trial.probes])
        matrix = np.full((len(seen), len(people)), np.nan)
        matrix[seen] = score(
            people, np.array([faces[p.path][stage] for p in trial.probes if p.path in faces])
        )
        yield matrix


def protocol_named(label):
    source, name = PROTOCOLS["angle-7" if label == "angle-93" else label]
    protocol = build_protocol(name, load_dataset(faces_folder() / source))
    if label != "angle-93":
        return protocol
    series = [trial.probes for trial in protocol.trials]
    return replace(protocol, trials=tuple(Trial(by_person(a), b) for a, b in (series, series[::-1])))


def main(name="sface", *labels):
    engine, columns = load_engine(name), {}
    published = Engine(name, Mmod(), ResNet(tuned=False)) if name == "dlib" else engine
    scorers = [(stage, against_means) for stage in range(len(EMBEDDING_STAGES))]
    scorers += [
        (-1, against_predictions),
        (-1, lambda people, probes: AdaptiveMethod(engine).fit(people).scores(probes)),
    ]
    for label in labels or list(PROTOCOLS)[:5]:
        protocol = protocol_named(label)
        samples = found(name, tuple(sorted(photo.path for photo in protocol.photos)), protocol.face)
        samples = {path: sample for path, sample in samples.items() if sample}
        faces = dict(
            zip(
                samples,
                in_parallel(lambda sample: stages(engine, published, sample), samples.values()),
                strict=True,
            )
        )
        columns[label] = [rejections(protocol, matrices(protocol, faces, *scorer)) for scorer in scorers]
    print_table(["Part", *columns], zip(EMBEDDING_STAGES + SCORING_STAGES, *columns.values(), strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
