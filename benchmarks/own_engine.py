"""An added engine beside sface: `python -m benchmarks.own_engine FILE`, or `NAME` of one that was added.

A file is first fitted on LFW alone, so the light and studio protocols are new to it.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import scenes
from benchmarks.tables import faces_folder, interleaved, print_table
from sidelight import Gallery
from sidelight.cli import main as sidelight
from sidelight.engines.weights import sface_files
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.report.wording import percent
from sidelight.evaluation.results import Options
from sidelight.evaluation.run import evaluate


def add(file, folder):
    for weights in sface_files():
        shutil.copy(weights, folder)
    os.environ["SIDELIGHT_MODELS"] = str(folder)
    began = time.perf_counter()
    if sidelight(["engines", "add", "added", file, "--faces", str(faces_folder() / "lfw")]):
        sys.exit(2)
    print(f"\nAdding it took {time.perf_counter() - began:.0f} s.\n")
    return "added"


def errors(engines):
    for name in ("yaleb", "london"):
        [result] = evaluate(
            load_dataset(faces_folder() / name), Options(engine=engines, pictures=False)
        ).protocols
        for each in result.methods:
            rates = each.at_fmr(1e-3).frr, each.at_setting(1e-4).frr, each.at_setting(1e-3).fmr
            yield result.protocol, each.engine, *(percent(rate.value) for rate in rates)


def speeds(engines, folder):
    galleries = [Gallery(folder / f"{engine}.db", engine=engine) for engine in engines]
    for gallery in galleries:
        list(gallery.enroll_many(scenes.references().items()))
    for scene in (scenes.frontal, scenes.turned, scenes.dark):
        seconds = interleaved([gallery.identify for gallery in galleries], scene(folder)[:30], rounds=1)
        yield f"640x480, {scene.__name__}", *(f"{each * 1e3:.1f} ms" for each in seconds)


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        engines = [add(source, scratch) if Path(source).is_file() else source, "sface"]
        header = ["Protocol", "Engine", "FRR at 0.1% FMR", "FRR at the default", "FMR with fmr=0.001"]
        print_table(header, errors(engines))
        print_table(["`identify`", *engines], speeds(engines, Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1])
