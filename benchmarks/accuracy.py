"""Rejections on people that nothing was fitted on: `python -m benchmarks.accuracy [SYSTEM...]`.

Everyone is enrolled, through a real gallery, and the held-out or sealed people's probes are scored against
all of them. A refused photo counts as a rejection. `--everyone` tries the other people's probes too.
"""

import argparse
import functools
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks import door
from benchmarks.peers import FaceRecognition, OpenCv
from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import face_set
from sidelight import Gallery, SidelightError
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.engines.runtime import cores
from sidelight.evaluation.comparisons import compare
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.metrics import ErrorRates
from sidelight.evaluation.protocols import build_protocol
from sidelight.methods.adaptive.fitting.spoil import spoiled

PROTOCOLS = {
    "light": ("yaleb", "light"),
    "angle-1": ("pointing04", "angle-1"),
    "angle-7": ("pointing04", "angle-7"),
    "studio": ("london", "studio"),
    "lfw": ("lfw", "lfw"),
    "masks": ("mfr2", "custom"),
}
DERIVED = ("tiny", "door", "door-taught")
PEERS = {peer.name: peer for peer in (OpenCv, FaceRecognition)}
SYSTEMS = ("sface", "OpenCV", "dlib", "face_recognition")


def protocol_named(label, folder):
    """The protocol, and its people that nothing was fitted on. Derived pictures go in the folder."""
    if label in DERIVED:
        return derived_protocol(label, folder)
    source, name = PROTOCOLS[label]
    data, unseen = face_set(faces_folder(), source)
    return build_protocol(name, data.only(unseen) if source == "lfw" else data), unseen


def with_probes(protocol, change):
    return replace(
        protocol, trials=tuple(replace(t, probes=tuple(change(t.probes))) for t in protocol.trials)
    )


def derived_protocol(label, folder):
    """`tiny` is `studio` with each probe cut tight and shrunk; benchmarks.door describes the others."""
    studio, unseen = protocol_named("studio", folder)
    if label != "tiny":
        if not (folder / f"{label}.csv").exists():
            door.write_protocol(folder)
        unseen |= protocol_named("angle-1", folder)[1]
        return build_protocol("custom", load_dataset(folder / f"{label}.csv")), unseen

    def shrunk(index, probe):
        pixels = spoiled(found("sface", probe.path, None), "small", np.random.default_rng(index))
        cv2.imwrite(str(path := folder / f"tiny-{index}.png"), pixels[..., ::-1])
        return replace(probe, path=path)

    return with_probes(studio, lambda probes: (shrunk(*each) for each in enumerate(probes))), unseen


@functools.lru_cache(3000)
def found(engine, path, choice):
    try:
        return load_engine(engine).find_main(path, choice)
    except SidelightError:
        return None


def our_scores(engine, protocol):
    def find(photo):
        return found(engine, photo.path, protocol.face)

    for trial in protocol.trials:
        with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db"), engine=engine) as gallery:
            people = ((name, filter(None, map(find, own))) for name, own in trial.references.items())
            list(gallery.enroll_many(people))

            def row(probe, gallery=gallery, people=trial.people):
                scores = gallery.scores(sample) if (sample := find(probe)) else {}
                return [scores.get(person, np.nan) for person in people]

            yield np.array(list(in_parallel(row, trial.probes)))


@functools.cache
def peer_in_worker(name):
    cv2.setNumThreads(1)
    return PEERS[name]()


def embed_in_worker(name, which, photo):
    return peer_in_worker(name).embed(photo.path, which)


def peer_scores(name, protocol):
    """A person's score is that of their best photo."""
    embed = functools.partial(embed_in_worker, name, protocol.face or "largest")
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        rows = dict(zip(protocol.photos, pool.map(embed, protocol.photos, chunksize=16), strict=True))
    for trial in protocol.trials:
        probes = np.vstack([r if len(r := rows[p]) else np.full(r.shape[1], np.nan) for p in trial.probes])
        people = [np.vstack([rows[photo] for photo in photos]) for photos in trial.references.values()]
        yield np.column_stack(
            [PEERS[name].compare(probes, own).max(axis=1, initial=-np.inf) for own in people]
        )


def figures(system, protocol):
    matrices = (peer_scores if system in PEERS else our_scores)(system, protocol)
    rates = ErrorRates(compare(protocol, list(matrices)))
    at_settings = ("", "") if system in PEERS else (f"{rates.frr(4):.1%}", f"{rates.fmr(3) * 1e3:.1f}x")
    return int(rates.genuine_attempts), *at_settings, f"{rates.frr_at(1e-3):.1%}"


def rows(systems, labels, folder, everyone):
    for label in labels:
        protocol, unseen = protocol_named(label, folder)
        if not everyone:
            protocol = with_probes(
                protocol, lambda probes, own=unseen: (p for p in probes if p.person in own)
            )
        for system in systems:
            yield label, system, *figures(system, protocol)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=SYSTEMS)
    parser.add_argument("--protocols", nargs="+", default=[*PROTOCOLS, *DERIVED])
    parser.add_argument("--everyone", action="store_true")
    options = parser.parse_args()
    header = ["Tries", "Rejected at the default", "False matches at 1e-3", "Rejected at a true 0.1%"]
    with tempfile.TemporaryDirectory() as folder:
        measured = rows(options.systems, options.protocols, Path(folder), options.everyone)
        print_table(["Protocol", "System", *header], measured)


if __name__ == "__main__":
    main()
