"""A gallery of 100,000 people on SQLite beside one of 50, and what the gallery adds to a decision.

python -m benchmarks.scale [--people N] [--keep FOLDER]    (needs SIDELIGHT_FACES)
"""

import argparse
import itertools
import multiprocessing
import os
import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.synthetic import Spread, agreement, fill, portrait
from sidelight import Gallery
from sidelight.gallery.recogniser import Recogniser

FEW = 50


def medians(rounds, **works):
    """Milliseconds for each kind of work, taking turns."""
    times = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: 1000 * statistics.median(each) for name, each in times.items()}


def open_afresh(file, photo):
    """Seconds from opening to the first decision, and peak megabytes, in a process of its own."""
    start = time.perf_counter()
    assert Gallery(file).identify(photo)[0]
    seconds = time.perf_counter() - start
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def build(folder, count, photo):
    random = np.random.default_rng(0)
    with Gallery(folder / "few.db") as few, Gallery(folder / "many.db") as many:
        spread = Spread.of_lfw(few, os.environ["SIDELIGHT_FACES"])
        people = spread.people(count - 1, random)
        enrolled = spread.photos(people, random)
        for gallery, embeddings in ((few, enrolled[: FEW - 1]), (many, enrolled)):
            fill(gallery, embeddings, gallery.detect(photo)[0])
            gallery.enroll("grace", photo)
    np.savez(
        folder / "people.npz",
        enrolled=enrolled,
        probes=spread.photos(people[:: max(count // 500, 1)], random),
    )


def overhead(gallery, photo):
    """Milliseconds that a verification takes beyond finding, describing and scoring the face."""
    recogniser = Recogniser(gallery.engine_name, gallery.method_name)
    matcher = recogniser.method.fit([recogniser.templates(gallery.detect(photo))] * FEW)
    took = medians(
        400,
        whole=lambda: gallery.verify("grace", photo),
        bare=lambda: matcher.scores(recogniser.method.describe([recogniser.engine.find_main(photo)])),
    )
    return took["whole"] - took["bare"]


def report(folder, photo):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, megabytes = pool.apply(open_afresh, (folder / "many.db", photo))
    few, many = Gallery(folder / "few.db"), Gallery(folder / "many.db")
    count, names = many.count_people(), (f"new {number}" for number in itertools.count())
    print(f"| Work | {FEW} people | {count:,} people | Ratio | Target |\n|---|---|---|---|---|")

    def row(title, rounds, work, target):
        small, large = medians(rounds, few=lambda: work(few), many=lambda: work(many)).values()
        print(f"| {title} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} | {target} |")

    row("Identify", 200, lambda gallery: gallery.identify(photo), "2")
    row("Verify", 200, lambda gallery: gallery.verify("grace", photo), "")
    print(f"| The gallery's own part of a verification | {overhead(few, photo):.2f} ms | | | |")
    with np.load(folder / "people.npz") as saved:
        same = agreement(many, saved["enrolled"], saved["probes"])
    print(f"| Genuine probes decided as by exact search | | {same.decisions:.1%} | | |")
    print(f"| Genuine probes that exact search accepts | | {same.accepted:.1%} | | |")
    print(f"| Open and first decision, in a new process | | {seconds:.2f} s | | 2 s |")
    print(f"| Peak memory of that process | | {megabytes:.0f} MB | | 1,000 MB |")
    row("Enroll one more", 20, lambda gallery: gallery.enroll(next(names), photo), "2")
    row("Erase one", 1, lambda gallery: gallery.remove(gallery.people(search="new", limit=1)[0]), "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument(
        "--keep", type=Path, help="build the galleries here and stop, or measure those that are here"
    )
    options, photo = parser.parse_args(), portrait()
    if options.keep and not (options.keep / "people.npz").exists():
        build(options.keep, options.people, photo)
        return
    with tempfile.TemporaryDirectory() as folder:
        if options.keep:
            shutil.copytree(options.keep, folder, dirs_exist_ok=True)
        else:
            build(Path(folder), options.people, photo)
        os.sync()
        report(Path(folder), photo)


if __name__ == "__main__":
    main()
