"""A gallery of 100,000 people on SQLite beside one of 50, and what the gallery adds to a decision.

python -m benchmarks.scale [--people N] [--keep FOLDER]    (needs SIDELIGHT_FACES)
"""

import argparse
import itertools
import multiprocessing
import os
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.synthetic import Spread, agreement, fill, portrait
from benchmarks.tables import interleaved, print_table
from sidelight import Gallery
from sidelight.gallery.recogniser import Recogniser

FEW = 50
PROBES = 1000


def open_afresh(file, photo):
    """Seconds from opening to the first decision, and peak megabytes, in a process of its own."""
    start = time.perf_counter()
    assert Gallery(file).identify(photo)[0]
    seconds = time.perf_counter() - start
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def build(folder, count, photo):
    with Gallery(folder / "few.db") as few, Gallery(folder / "many.db") as many:
        enrolled, probes = Spread(few).people(count - 1, np.random.default_rng(0)).swapaxes(0, 1)
        for gallery, templates in ((few, enrolled[: FEW - 1]), (many, enrolled)):
            fill(gallery, templates, gallery.detect(photo)[0])
            gallery.enroll("grace", photo)
    np.savez(folder / "people.npz", enrolled=enrolled, probes=probes[:: max(count // PROBES, 1)])


def overhead(gallery, photo):
    """Seconds that a verification takes beyond finding, describing and scoring the face."""
    recogniser = Recogniser(gallery.engine_name, gallery.method_name)
    matcher = recogniser.method.fit([recogniser.templates(gallery.detect(photo))] * FEW)
    whole, bare = interleaved(
        [
            partial(gallery.verify, "grace"),
            lambda image: matcher.scores(recogniser.templates([recogniser.engine.find_main(image)])),
        ],
        [photo] * 200,
    )
    return whole - bare


def report(folder, photo):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, megabytes = pool.apply(open_afresh, (folder / "many.db", photo))
    few, many = Gallery(folder / "few.db"), Gallery(folder / "many.db")
    header = ("Work", f"{FEW} people", f"{many.count_people():,} people", "Ratio", "Target")
    names = (f"new {number}" for number in itertools.count())
    with np.load(folder / "people.npz") as saved:
        same = agreement(many, saved["enrolled"], saved["probes"])

    def row(title, times, work, target):
        works = [lambda _: work(few), lambda _: work(many)]
        small, large = interleaved(works, range(times), rounds=1)
        return title, f"{small * 1e3:.1f} ms", f"{large * 1e3:.1f} ms", f"{large / small:.2f}", target

    rows = [
        row("Identify", 200, lambda gallery: gallery.identify(photo), "2"),
        row("Verify", 200, lambda gallery: gallery.verify("grace", photo), ""),
        ("The gallery's own part of a verification", f"{overhead(few, photo) * 1e3:.2f} ms", "", "", ""),
        row("Enroll one more", 20, lambda gallery: gallery.enroll(next(names), photo), "2"),
        row("Erase one", 1, lambda gallery: gallery.remove(gallery.people(search="new", limit=1)[0]), ""),
        ("Open and first decision, in a new process", "", f"{seconds:.2f} s", "", "2 s"),
        ("Peak memory of that process", "", f"{megabytes:.0f} MB", "", "1,000 MB"),
        *((title, "", measured, "", target) for title, measured, target in same),
    ]
    print_table(header, rows)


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
