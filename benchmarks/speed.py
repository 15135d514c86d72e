"""Speed beside the peers, interleaved in one run: `python -m benchmarks.speed [PART...]`.

Every time runs from a JPEG file to a decision among 50 people. With no PART it prints the table of
camera frames. ONEDNN_MAX_CPU_ISA=AVX2 OPENCV_CPU_DISABLE=AVX512-SKX holds both sides to AVX2.
"""

import importlib.util
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks import scenes
from benchmarks.peers import DeepFace, FaceRecognition, OpenCv
from benchmarks.tables import interleaved, print_table
from sidelight import Gallery, liveness
from sidelight.engines.runtime import cores

BATCH_PHOTOS = 3000


class Race:
    def __init__(self, folder):
        self.folder = folder
        self.references = scenes.references()
        self.name = next(iter(self.references))
        self._galleries = {}

    def gallery(self, engine="sface"):
        if engine not in self._galleries:
            self._galleries[engine] = Gallery(self.folder / f"{engine}.db", engine=engine)
            list(self._galleries[engine].enroll_many(self.references.items()))
        return self._galleries[engine]

    def decider(self, peer, which="largest"):
        known = np.vstack([peer.embed(path, "largest") for path in self.references.values()])
        return lambda path: peer.compare(peer.embed(path, which), known).argmax(axis=1)

    def one_face(self, label, paths, peer, engine="sface", **timing):
        gallery = self.gallery(engine)
        works = [
            lambda path: gallery.verify(self.name, path, liveness="off"),
            gallery.identify,
            self.decider(peer),
        ]
        *ours, theirs = interleaved(works, paths, **timing)
        for call, seconds in zip(("verify", "identify"), ours, strict=True):
            yield row(f"{label}, `{call}`", seconds * 1e3, theirs * 1e3, peer.name)


def row(label, ours, theirs, peer, unit="ms"):
    return label, f"{ours:.1f} {unit}", f"{peer} {theirs:.1f} {unit}", f"{theirs / ours:.2f}x"


def frames(race):
    gallery, theirs = race.gallery(), race.decider(OpenCv(), "all")
    kinds = {
        "640x480, frontal": scenes.frontal(race.folder),
        "640x480, turned": scenes.turned(race.folder),
        "640x480, dark": scenes.dark(race.folder),
        "1080p, one face": scenes.full_hd(race.folder),
        "640x480, no face": scenes.no_face(race.folder, 640, 480),
        "1080p, no face": scenes.no_face(race.folder, 1920, 1080),
    }
    for label, paths in kinds.items():
        ours, peer = interleaved([gallery.identify, theirs], paths, rounds=max(1, 36 // len(paths)))
        yield row(f"{label}, `identify`", ours * 1e3, peer * 1e3, "OpenCV")


def spoofing(race):
    """The peer here is the same call without the check."""
    if liveness.available():
        gallery, people = race.gallery(), list(zip(race.references, scenes.frontal(race.folder), strict=True))
        works = [lambda pair, mode=mode: gallery.verify(*pair, liveness=mode) for mode in ("auto", "off")]
        checked, unchecked = interleaved(works, people)
        yield row("640x480, `verify` with the check for prints", checked * 1e3, unchecked * 1e3, "unchecked")


def phone(race):
    for label, restarts in (("12 megapixels", False), ("12 megapixels with restart markers", True)):
        yield from race.one_face(label, scenes.phone(race.folder, restarts), OpenCv(), block=4)


def group(race):
    paths, gallery, theirs = scenes.groups(race.folder), race.gallery(), race.decider(OpenCv(), "all")
    ours, peer = interleaved([gallery.identify, theirs], paths, block=3)
    found = [min(len(work(path)) for path in paths) for work in (gallery.identify, theirs)]
    yield row(f"20 faces; at least {found[0]} found, OpenCV {found[1]}", ours * 1e3, peer * 1e3, "OpenCV")


def dlib(race):
    paths = scenes.frontal(race.folder)[:20]
    yield from race.one_face("`dlib`, 640x480, frontal", paths, FaceRecognition(), "dlib", rounds=1)


def deepface(race):
    if importlib.util.find_spec("deepface"):
        yield from race.one_face("640x480, frontal", scenes.frontal(race.folder), DeepFace())


def embed_files(paths):
    cv2.setNumThreads(1)
    peer = OpenCv()
    return len([peer.embed(path, "largest") for path in paths])


def seconds_and_megabytes(*arguments):
    """The command as a whole process. Linux reports the peak in kilobytes."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "sidelight", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max(
            [peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))]
        )
        time.sleep(0.05)
    assert process.returncode in (0, 1), command
    return time.perf_counter() - began, peak / 1024


def batch(race):
    everyone, few = scenes.many_people(race.folder, BATCH_PHOTOS), race.folder / "few"
    for person in sorted(everyone.iterdir())[:120]:
        shutil.copytree(person, few / person.name)
    paths = sorted(everyone.glob("*/*.jpg"))
    race.gallery()
    commands = {
        "enroll --folder": lambda source: (
            "--gallery",
            f"{source}.db",
            "enroll",
            "--face",
            "largest",
            "--folder",
            source,
        ),
        "identify DIR": lambda source: ("--gallery", race.folder / "sface.db", "identify", source),
    }
    for label, command in commands.items():
        _, small = seconds_and_megabytes(*command(few))
        began = time.perf_counter()
        with multiprocessing.get_context("spawn").Pool(cores()) as pool:
            pool.map(embed_files, [paths[core :: cores()] for core in range(cores())])
        theirs = time.perf_counter() - began
        ours, large = seconds_and_megabytes(*command(everyone))
        memory = f"{large:.0f} MB; {small:.0f} MB for a tenth"
        yield row(f"`{label}`, {len(paths):,} photos ({memory})", ours, theirs, "OpenCV", "s")


def huge(race):
    """Six 108-megapixel PNGs at once, beside one alone. These two cells are peaks of memory."""
    race.gallery()
    peaks = []
    for count in (6, 1):
        folder = scenes.huge(race.folder, count)
        peaks.append(seconds_and_megabytes("--gallery", race.folder / "sface.db", "identify", folder)[1])
    yield row("`identify DIR`, six 108-megapixel PNGs", *peaks, "one of them", "MB")


PARTS = {part.__name__: part for part in (frames, spoofing, phone, group, dlib, batch, huge, deepface)}


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        race = Race(Path(folder))
        rows = (row for name in names for row in PARTS[name](race))
        print_table(["Work", "sidelight", "Peer", "Ratio"], rows)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    main(sys.argv[1:] or ["frames", "spoofing"])
