"""What each part of the default method is worth: `python -m benchmarks.ablation [ENGINE [PROTOCOL...]]`.

Each row adds one part to those above it. The figure is rejections at a true 0.1% of false matches, over all
of a protocol's people. Every row but the last compares plain cosines.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy import PROTOCOLS, found, protocol_named
from benchmarks.tables import print_table
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.evaluation.comparisons import compare
from sidelight.evaluation.metrics import ErrorRates
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.observe import observe, passes_needed
from sidelight.methods.adaptive.references import References, cosines
from sidelight.methods.adaptive.templates import embeddings, unit

EMBEDDING_STAGES = ("Fitted landmarks", "Fitted warp", "Mirror image", "Relighting", "Compensation")
SCORING_STAGES = ("Augmented views and prediction", "Calibration: the product")


def stages(engine, sample, is_reference):
    """The face's embedding after each stage, and then its template."""
    geometry = engine.measure_geometry(sample.crop)
    unwarped = replace(geometry, warps={name: 0 * warp for name, warp in geometry.warps.items()})
    plain = mirrored = engine.embed(sample.crop, geometry)
    if len(passes_needed(engine, sample, geometry.uncertainty)) > 1:
        mirror_image = cv2.flip(sample.crop, 1)
        mirrored = engine.embed(mirror_image, engine.measure_geometry(mirror_image))
    template = AdaptiveMethod(engine).extract([sample], references=is_reference)
    vectors = (engine.embed(sample.crop, unwarped), plain, plain + mirrored, observe(engine, sample).views[0])
    return *map(unit, vectors), embeddings(template)[0], template[0]


def against_means(people, probes):
    return probes @ unit(np.array([own.mean(axis=0) for own in people])).T


def against_predictions(people, probes):
    references = References(people, embeddings(probes).shape[1])
    return np.vstack([cosines(probe[None], references.as_seen_like(probe)[0]) for probe in probes])


def matrices(protocol, faces, stage, score):
    for trial in protocol.trials:
        people = [np.array([faces[p][stage] for p in own if p in faces]) for own in trial.references.values()]
        seen = np.array([probe in faces for probe in trial.probes])
        matrix = np.full((len(seen), len(people)), np.nan)
        matrix[seen] = score(people, np.array([faces[p][stage] for p in trial.probes if p in faces]))
        yield matrix


def column(engine, protocol):
    enrolled = {photo for trial in protocol.trials for own in trial.references.values() for photo in own}

    def face(photo):
        sample = found(engine.name, photo.path, protocol.face)
        return photo, sample and stages(engine, sample, photo in enrolled)

    faces = {photo: vectors for photo, vectors in in_parallel(face, protocol.photos) if vectors}
    scorers = [(stage, against_means) for stage in range(len(EMBEDDING_STAGES))]
    scorers += [
        (-1, against_predictions),
        (-1, lambda own, probes: AdaptiveMethod(engine).fit(own).scores(probes)),
    ]
    for scorer in scorers:
        yield f"{ErrorRates(compare(protocol, list(matrices(protocol, faces, *scorer)))).frr_at(1e-3):.2%}"


def main(name="sface", *labels):
    labels = labels or list(PROTOCOLS)
    with tempfile.TemporaryDirectory() as folder:
        columns = [
            list(column(load_engine(name), protocol_named(label, Path(folder))[0])) for label in labels
        ]
    print_table(["Part", *labels], zip(EMBEDDING_STAGES + SCORING_STAGES, *columns, strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
