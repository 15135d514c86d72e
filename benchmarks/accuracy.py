"""False rejections at 0.1% false matches, beside the peers: `python -m benchmarks.accuracy [SYSTEM...]`.

Each figure is followed by the same for the held-out people's probes alone, at their own threshold.
"""

import functools
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers import FaceRecognition, OpenCv
from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import held_out
from scripts.fitting.spoil import spoiled
from sidelight import Gallery, SidelightError
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.engines.runtime import cores
from sidelight.evaluation.comparisons import compare
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.protocols import build_protocol
from sidelight.vision.decode import open_picture

PROTOCOLS = {
    "light": ("yaleb", "light"),
    "angle-1": ("pointing04", "angle-1"),
    "angle-7": ("pointing04", "angle-7"),
    "studio": ("london", "studio"),
    "lfw": ("lfw", "lfw"),
    "studio, tiny tight crops": ("london", "studio"),
}
PEERS = {peer.name: peer for peer in (OpenCv, FaceRecognition)}
SYSTEMS = ("sface", "OpenCV", "dlib", "face_recognition")


@functools.lru_cache(1)
def found(engine, paths, choice):
    def find(path):
        try:
            return load_engine(engine).find_main(path, choice)
        except SidelightError:
            return None

    return dict(zip(paths, in_parallel(find, paths), strict=True))


def our_scores(engine, protocol, path_of):
    samples = found(engine, tuple(sorted(map(path_of, protocol.photos))), protocol.face)
    for trial in protocol.trials:
        with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db"), engine=engine) as gallery:
            usable = {
                name: [samples[path_of(p)] for p in photos] for name, photos in trial.references.items()
            }
            list(gallery.enroll_many((name, filter(None, own)) for name, own in usable.items()))

            def row(probe, gallery=gallery, people=trial.people):
                scores = gallery.scores(sample) if (sample := samples[path_of(probe)]) else {}
                return [scores.get(person, np.nan) for person in people]

            yield np.array(list(in_parallel(row, trial.probes)))


@functools.cache
def peer_in_worker(name):
    cv2.setNumThreads(1)
    return PEERS[name]()


def embed_in_worker(name, which, path):
    return peer_in_worker(name).embed(path, which)


@functools.lru_cache(1)
def embedded(name, paths, which):
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        return dict(
            zip(
                paths,
                pool.map(functools.partial(embed_in_worker, name, which), paths, chunksize=16),
                strict=True,
            )
        )


def peer_scores(name, protocol, path_of):
    """A person's score is that of their best photo."""
    rows = embedded(name, tuple(sorted(map(path_of, protocol.photos))), protocol.face or "largest")
    for trial in protocol.trials:
        probes = np.vstack(
            [r if len(r := rows[path_of(probe)]) else np.full(128, np.nan) for probe in trial.probes]
        )
        people = [
            np.vstack([rows[path_of(photo)] for photo in photos]) for photos in trial.references.values()
        ]
        yield np.column_stack(
            [PEERS[name].compare(probes, own).max(axis=1, initial=-np.inf) for own in people]
        )


def tiny_copies(protocol, folder):
    """The probes cut tight and shrunk to faces of 22 to 45 pixels."""
    generator, paths = np.random.default_rng(7), {}
    for index, probe in enumerate(protocol.trials[0].probes):
        picture = open_picture(probe.path)
        tiny = spoiled(picture.pixels(), load_engine("sface").locate(picture)[0], "small", generator)
        paths[probe] = folder / f"{index}.png"
        cv2.imwrite(str(paths[probe]), tiny[..., ::-1])
    return paths


def rejections(protocol, matrices):
    comparisons = compare(protocol, list(matrices))
    unseen = held_out(list(protocol.trials[0].people))
    theirs = ErrorRates(
        comparisons, attempts=np.array([probe.person in unseen for probe in comparisons.probes])
    )
    return f"{ErrorRates(comparisons).frr_at(1e-3):.2%} ({theirs.frr_at(1e-3):.2%})"


def pose_errors():
    photos = load_dataset(faces_folder() / "pointing04").photos
    photos = [photo for photo in photos if abs(photo.pan) <= 60 and abs(photo.tilt) <= 60]
    unseen = held_out(list({photo.person for photo in photos}))
    for engine in ("sface", "dlib"):
        samples = found(engine, tuple(photo.path for photo in photos), None)
        faces = [(photo, sample.face) for photo in photos if (sample := samples[photo.path])]
        errors = np.abs([(face.yaw - photo.pan, face.pitch - photo.tilt) for photo, face in faces])
        theirs = errors[[photo.person in unseen for photo, _ in faces]]
        yield engine, *(f"{a:.1f}° ({b:.1f}°)" for a, b in zip(errors.mean(0), theirs.mean(0), strict=True))


def main(systems):
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for system in systems:
            for label, (source, name) in PROTOCOLS.items():
                protocol = build_protocol(name, load_dataset(faces_folder() / source))
                copies = tiny_copies(protocol, Path(folder)) if "tiny" in label else {}
                score = peer_scores if system in PEERS else our_scores
                matrices = score(system, protocol, lambda photo, copies=copies: copies.get(photo, photo.path))
                figures[label, system] = rejections(protocol, matrices)
                print(system, label, figures[label, system], file=sys.stderr)
    print_table(
        ["Protocol", *systems], ([label, *(figures[label, s] for s in systems)] for label in PROTOCOLS)
    )
    print_table(["Engine", "Mean yaw error", "Mean pitch error"], pose_errors())


if __name__ == "__main__":
    main(sys.argv[1:] or SYSTEMS)
