"""Speed and events of `identify --video`: `python -m benchmarks.video [speed|events]`.

The videos are made from Pointing'04 (Gourier, Hall and Crowley 2004), in the folder that SIDELIGHT_FACES
names. Each person turns from the front to one side, to the other and back, while drifting across the frame;
then the next person takes their place with no gap. People are enrolled from the other series of photos.
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.tables import faces_folder
from sidelight import Gallery
from sidelight.tracking import Tracker, follow
from sidelight.vision.decode import open_picture
from sidelight.vision.video import timed_frames
from tests.pictures import write_video

RATE = 30
FRAMES_A_POSE = 5
PANS = (0, 15, 30, 45, 60, 45, 30, 15, 0, -15, -30, -45, -60, -45, -30, -15, 0)
TURN_FRAMES = FRAMES_A_POSE * (len(PANS) - 1)
PEOPLE = range(1, 16)
ENROLLED = [person for person in PEOPLE if person % 3]
TIMED_PEOPLE = (1, 2, 3)
ROUNDS = 3


def photo(person, series, pan):
    folder = faces_folder() / "pointing04" / f"Person{person:02}"
    return next(folder.glob(f"person{person:02}{series}??+0{pan:+}.jpg"))


def head_turn(person):
    noise = np.random.default_rng(person).integers(0, 7, (4, 480, 640, 3), np.uint8)
    poses = [open_picture(photo(person, 2, pan)).pixels() for pan in PANS]
    for number, (pose, following) in enumerate(pairwise(poses)):
        for step in range(FRAMES_A_POSE):
            frame = number * FRAMES_A_POSE + step
            phase = 2 * np.pi * frame / TURN_FRAMES
            place = cv2.getRotationMatrix2D((0, 0), 2 * np.sin(2 * phase), 640 / 384)
            place[0, 2] += 40 * np.sin(phase)
            shown = pose if step < FRAMES_A_POSE / 2 else following
            moved = cv2.warpAffine(shown, place, (640, 480), borderMode=cv2.BORDER_REPLICATE)
            yield cv2.add(moved, noise[frame % len(noise)])


def enrolled_gallery(folder, engine):
    gallery = Gallery(folder / f"{engine}.db", engine=engine)
    for person in ENROLLED:
        gallery.enroll(str(person), photo(person, 1, 0))
    gallery.warm_up()
    return gallery


def tracked(gallery, video):
    """Frames a second."""
    started = time.perf_counter()
    list(follow(gallery, timed_frames(video)))
    return len(TIMED_PEOPLE) * TURN_FRAMES / (time.perf_counter() - started)


def identified_afresh(gallery, video):
    """Frames a second, over the first few."""
    started = time.perf_counter()
    answers = [gallery.identify(frame.pixels) for frame in islice(timed_frames(video), TURN_FRAMES // 4)]
    return len(answers) / (time.perf_counter() - started)


def speed(folder, galleries):
    video = write_video(
        folder / "door.mp4", (frame for person in TIMED_PEOPLE for frame in head_turn(person))
    )
    print("| Engine | Frames a second, decoding included | Against `identify` on each frame |")
    print("|---|---|---|")
    for engine, gallery in galleries.items():
        rounds = [(tracked(gallery, video), identified_afresh(gallery, video)) for _ in range(ROUNDS)]
        rate, plain = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {engine} | {rate:.0f} | {rate / plain:.1f}x |")


def events(folder, galleries):
    print("| Engine | People named | Strangers reported | Extra events | Frames with a wrong name |")
    print("|---|---|---|---|---|")
    for engine, gallery in galleries.items():
        tracker, appearances, wrong_frames = Tracker(gallery), [], 0
        for turn, person in enumerate(PEOPLE):
            for number, frame in enumerate(head_turn(person), start=turn * TURN_FRAMES):
                appearances += tracker.update(frame, number / RATE)
                wrong_frames += any(face.person not in (None, str(person)) for face in tracker.in_view)
        reported = Counter(
            (PEOPLE[round(each.seconds * RATE) // TURN_FRAMES], each.decision.person)
            for each in appearances + tracker.finish()
        )
        named = sum((person, str(person)) in reported for person in ENROLLED)
        strangers = [(person, None) in reported for person in PEOPLE if person not in ENROLLED]
        extra = reported.total() - named - sum(strangers)
        print(
            f"| {engine} | {named} of {len(ENROLLED)} | {sum(strangers)} of {len(strangers)} | {extra} "
            f"| {wrong_frames} of {len(PEOPLE) * TURN_FRAMES} |"
        )


def main():
    parts = {"speed": speed, "events": events}
    with tempfile.TemporaryDirectory() as folder:
        galleries = {engine: enrolled_gallery(Path(folder), engine) for engine in ("sface", "dlib")}
        for part in sys.argv[1:] or parts:
            parts[part](Path(folder), galleries)
            print()
        for gallery in galleries.values():
            gallery.close()


if __name__ == "__main__":
    main()
