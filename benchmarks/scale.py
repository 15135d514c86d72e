"""A gallery of 100,000 people on SQLite beside one of 50, and what the gallery adds to a decision.

python -m benchmarks.scale [--people N] [--keep FOLDER]    (needs SIDELIGHT_FACES)
"""

import argparse
import multiprocessing
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.synthetic import Spread, agreement, fill, newcomers, portrait
from benchmarks.tables import interleaved, print_table
from sidelight import Gallery
from sidelight.errors import DuplicateFaceError
from sidelight.gallery.recogniser import Recogniser

FEW = 50
PROBES = 1000
TIMED = 50
STRANGERS = 800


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
            gallery.enroll("grace", photo, force=True)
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
        [photo] * 100,
    )
    return whole - bare


def report_errors(folder):
    with np.load(folder / "people.npz") as saved, Gallery(folder / "many.db") as many:
        rows = agreement(many, saved["enrolled"], saved["probes"])
        strangers = newcomers(many, TIMED + STRANGERS)[TIMED:]
        results = many.enroll_many((f"stranger {at}", each) for at, each in enumerate(strangers))
        refused = sum(isinstance(result, DuplicateFaceError) for _, result in results)
    rows.append((f"New people from LFW taken for someone enrolled, of {len(strangers)}", refused))
    print_table(("In the large gallery", "Measured"), rows)


def report(folder, photo):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, megabytes = pool.apply(open_afresh, (folder / "many.db", photo))
    few, many = Gallery(folder / "few.db"), Gallery(folder / "many.db")
    header = ("Work", f"{FEW} people", f"{many.count_people():,} people", "Ratio")
    faces = newcomers(few, TIMED)
    waiting = {gallery: iter(enumerate(faces)) for gallery in (few, many)}

    def enroll_next(gallery):
        number, face = next(waiting[gallery])
        with suppress(DuplicateFaceError):
            gallery.enroll(f"new {number}", face)

    def row(title, times, work):
        works = [lambda _: work(few), lambda _: work(many)]
        small, large = interleaved(works, range(times), rounds=1)
        return title, f"{small * 1e3:.1f} ms", f"{large * 1e3:.1f} ms", f"{large / small:.2f}"

    rows = [
        row("Identify", 100, lambda gallery: gallery.identify(photo)),
        row("Verify", 100, lambda gallery: gallery.verify("grace", photo)),
        ("The gallery's own part of a verification", f"{overhead(few, photo) * 1e3:.2f} ms", "", ""),
        row("Enroll one more from LFW, with the search for a duplicate", TIMED - 10, enroll_next),
        row("Erase one", 1, lambda gallery: gallery.remove(gallery.people(search="new", limit=1)[0])),
        ("Open and first decision, in a new process", "", f"{seconds:.2f} s", ""),
        ("Peak memory of that process", "", f"{megabytes:.0f} MB", ""),
    ]
    print_table(header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument(
        "--keep", type=Path, help="build the galleries here and stop, or time those that are here"
    )
    options, photo = parser.parse_args(), portrait()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if not (folder / "people.npz").exists():
            build(folder, options.people, photo)
            report_errors(folder)
            if options.keep:
                return
        else:
            folder = Path(shutil.copytree(folder, scratch, dirs_exist_ok=True))
        os.sync()
        report(folder, photo)


if __name__ == "__main__":
    main()
