"""Times whole `sidelight` processes with warm caches: `python -m benchmarks.startup`."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.tables import interleaved, print_table
from sidelight import Gallery
from tests.pictures import rgb
from tests.support import dependency_file

ROUNDS = 7
SIDELIGHT = Path(sys.executable).with_name("sidelight")


def run(command, folder):
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def main():
    portrait = dependency_file("matplotlib", "grace_hopper.jpg")
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "door.jpg")
        rgb(portrait).crop((-64, 0, 576, 480)).save(probe)
        commands = {
            "Python, doing nothing": [sys.executable, "-c", ""],
            "`sidelight --help`": [SIDELIGHT, "--help"],
        }
        for engine in ("sface", "dlib"):
            with Gallery(location := Path(folder, f"{engine}.db"), engine=engine) as gallery:
                gallery.enroll("grace", portrait)
            command = [SIDELIGHT, "verify", "grace", probe, "--gallery", location]
            commands[f"`sidelight verify`, {engine}"] = command
        times = interleaved([partial(run, command) for command in commands.values()], [folder], rounds=ROUNDS)

    rows = (
        (name, f"{seconds:.2f}", f"{seconds / times[0]:.1f}")
        for name, seconds in zip(commands, times, strict=True)
    )
    print_table(["Process", "Seconds", "Times an idle Python"], rows)


if __name__ == "__main__":
    main()
