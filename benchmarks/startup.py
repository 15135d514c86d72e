"""Times whole `sidelight` processes with warm caches: `python -m benchmarks.startup`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sidelight import Gallery
from tests.pictures import rgb
from tests.support import dependency_file, sface_weights_folder

ROUNDS = 7
SIDELIGHT = Path(sys.executable).with_name("sidelight")


def seconds_for(command):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    os.environ.setdefault("SIDELIGHT_MODELS", str(sface_weights_folder()))
    portrait = dependency_file("matplotlib", "grace_hopper.jpg")
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "door.jpg")
        rgb(portrait).crop((-64, 0, 576, 480)).save(probe)
        commands = {
            "Python, doing nothing": ([sys.executable, "-c", ""], ""),
            "`sidelight --help`": ([SIDELIGHT, "--help"], "under 0.2 s"),
        }
        for engine in ("sface", "dlib"):
            with Gallery(location := Path(folder, f"{engine}.db"), engine=engine) as gallery:
                gallery.enroll("grace", portrait)
            command = [SIDELIGHT, "verify", "grace", probe, "--gallery", location]
            commands[f"`sidelight verify`, {engine}"] = (command, "under 1 s")
        rounds = [[seconds_for(command) for command, _ in commands.values()] for _ in range(ROUNDS + 1)]

    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
    print("| Process | Seconds | Times an idle Python | Target |\n|---|---|---|---|")
    for (name, (_, target)), seconds in zip(commands.items(), medians, strict=True):
        print(f"| {name} | {seconds:.2f} | {seconds / medians[0]:.1f} | {target} |")


if __name__ == "__main__":
    main()
