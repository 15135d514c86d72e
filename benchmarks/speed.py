"""Speed beside the peers, interleaved in one run: `python -m benchmarks.speed [PART...]`.

Every time runs from a JPEG file to a decision among 50 people. SIDELIGHT_PRECISION=f32 times the f32 path.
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
from sidelight import Gallery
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

    def one_face(self, label, paths, peer, target, engine="sface", **timing):
        gallery = self.gallery(engine)
        works = [lambda path: gallery.verify(self.name, path), gallery.identify, self.decider(peer)]
        *ours, theirs = interleaved(works, paths, **timing)
        for call, seconds in zip(("verify", "identify"), ours, strict=True):
            yield row(f"{label}, `{call}`", seconds * 1e3, theirs * 1e3, peer.name, target)


def row(label, ours, theirs, peer, target, unit="ms"):
    return label, f"{ours:.1f} {unit}", f"{peer} {theirs:.1f} {unit}", f"{theirs / ours:.2f}x", target


def easy(race):
    yield from race.one_face("640x480, frontal", scenes.frontal(race.folder), OpenCv(), "2.5x")


def hard(race):
    yield from race.one_face("640x480, turned", scenes.turned(race.folder), OpenCv(), "1x")
    yield from race.one_face("640x480, dark", scenes.dark(race.folder), OpenCv(), "1x")


def phone(race):
    for label, restarts in (("12 megapixels", False), ("12 megapixels with restart markers", True)):
        yield from race.one_face(label, scenes.phone(race.folder, restarts), OpenCv(), "3x", block=4)


def group(race):
    paths, gallery, theirs = scenes.groups(race.folder), race.gallery(), race.decider(OpenCv(), "all")
    ours, peer = interleaved([gallery.identify, theirs], paths, block=3)
    found = [min(len(work(path)) for path in paths) for work in (gallery.identify, theirs)]
    yield row(
        f"20 faces; at least {found[0]} found, OpenCV {found[1]}", ours * 1e3, peer * 1e3, "OpenCV", "2x"
    )


def dlib(race):
    paths = scenes.frontal(race.folder)[:20]
    yield from race.one_face("`dlib`, 640x480, frontal", paths, FaceRecognition(), "8x", "dlib", rounds=1)


def deepface(race):
    if importlib.util.find_spec("deepface"):
        yield from race.one_face("640x480, frontal", scenes.frontal(race.folder), DeepFace(), "")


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
        yield row(f"`{label}`, {len(paths):,} photos ({memory})", ours, theirs, "OpenCV", "2x", "s")


PARTS = {part.__name__: part for part in (easy, hard, phone, group, dlib, batch, deepface)}


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        race = Race(Path(folder))
        rows = (row for name in names for row in PARTS[name](race))
        print_table(["Work", "sidelight", "Peer", "Ratio", "Target"], rows)


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    main(sys.argv[1:] or PARTS)
