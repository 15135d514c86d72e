"""The peak memory of an evaluation of 30,000 photos, against the target of 2 GB.

    python -m benchmarks.evaluation_memory [--real] [--method NAME]...

Needs LFW under SIDELIGHT_FACES. By default 600 photos go through the real pipeline, and the full-size runs
use synthetic templates (noisy copies of those 600) for scoring, intervals and the report, with the networks
loaded. With --real, all 30,000 photos (LFW's, over and over) are decoded, found and described.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.tables import faces_folder
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout
from sidelight.evaluation.extraction import Extraction, Extractor
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.protocols import build_protocol
from sidelight.evaluation.report import write_report
from sidelight.evaluation.results import Options
from sidelight.evaluation.run import evaluate, measure
from sidelight.evaluation.scoring import Scorer
from sidelight.methods import load_method

TARGET = 2 * 10**9
PHOTOS = 30_000
REAL_PHOTOS = 600


def linked_set(sources, photos, people, folder):
    """`photos` links to real photos, shared out evenly among `people`."""
    linked = []
    for number, source in enumerate(islice(cycle(sources), photos)):
        (path := folder / f"{number}.jpg").symlink_to(source.path.resolve())
        linked.append(LabelledPhoto(path, f"person {number * people // photos}"))
    return DataSet(folder, Layout.LFW, tuple(linked))


def with_synthetic_templates(dataset, options):
    engine = load_engine(options.engine)
    methods = {name: load_method(name, engine) for name in options.methods}
    reader = Extractor(engine, methods, "central", thumbnails=True)
    noise = np.random.default_rng(0)
    with Extraction() as extraction:
        for start, reading in enumerate(in_parallel(reader.read, dataset.photos[:REAL_PHOTOS])):
            for photo in dataset.photos[start::REAL_PHOTOS]:
                templates = {name: t * noise.normal(1, 0.1, t.shape) for name, t in reading.templates.items()}
                extraction.add(photo, replace(reading, templates=templates))
        scorers = [Scorer(engine.name, name, method, extraction) for name, method in methods.items()]
        return measure(dataset, options, [build_protocol("lfw", dataset)], scorers)


def peak_of(run, photos, people, methods):
    """Bytes and seconds. It runs in a process of its own, so that the peak is this run's."""
    started = time.perf_counter()
    sources = load_dataset(faces_folder() / "lfw").photos
    with tempfile.TemporaryDirectory() as folder:
        dataset = linked_set(sources, photos, people, Path(folder))
        write_report(run(dataset, Options(methods, engine="sface")), Path(folder) / "report")
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--method", action="append")
    arguments = parser.parse_args()
    full_size = evaluate if arguments.real else with_synthetic_templates
    runs = [(evaluate, REAL_PHOTOS, REAL_PHOTOS // 3), (full_size, PHOTOS, 300), (full_size, PHOTOS, 15_000)]

    print("| Photos | People | Templates | Peak memory | Share of 2 GB | Seconds |")
    print("|---|---|---|---|---|---|")
    for run, photos, people in runs:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
            peak, seconds = process.submit(
                peak_of, run, photos, people, arguments.method or ["adaptive"]
            ).result()
        kind = "real" if run is evaluate else "synthetic"
        figures = f"{peak / 1e6:,.0f} MB | {peak / TARGET:.2f} | {seconds:.0f}"
        print(f"| {photos:,} | {people:,} | {kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
