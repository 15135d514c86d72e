"""Who is announced at a real, backlit doorway: `python -m benchmarks.doorway [FRAMES_A_SECOND ...]`.

The video is ChokePoint's P2E_S5_C1 (Wong, Chen, Mau, Sanderson and Lovell 2011), as chokepoint/doorway.mp4 in
the folder that SIDELIGHT_FACES names. Its 24 people, and their reflections in the glass door, are
model-labelled in doorway_labels.csv. There are no other photos of them, so a member is enrolled from their
clearest frame of this same video, which makes naming them easier than it is at a real door.
"""

import csv
import math
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.tables import faces_folder
from sidelight import Box, Gallery
from sidelight.errors import UnusableFaceError
from sidelight.quality.burst import quality
from sidelight.tracking import Tracker
from sidelight.vision.video import timed_frames

RATE = 30
PEOPLE = range(1, 25)
MEMBERS = {"nobody": (), "odd numbers": PEOPLE[::2], "even numbers": PEOPLE[1::2]}
SMALLEST_REFERENCE = 44


class Label(NamedTuple):
    person: int
    frame: int
    x: int
    y: int
    width: int
    reflection: int

    @property
    def box(self):
        across, down = self.width / 2, 0.65 * self.width
        return Box(self.x - across, self.y - down, self.x + across, self.y + down)


class Event(NamedTuple):
    person: int
    name: str | None
    still_there: bool


with Path(__file__).with_name("doorway_labels.csv").open() as file:
    LABELS = [Label(*map(int, row)) for row in islice(csv.reader(file), 1, None)]


def doorway(folder=None):
    return timed_frames((folder or faces_folder()) / "chokepoint" / "doorway.mp4")


def clearest_faces(engine, frames):
    """Each person's faces, the clearest first."""
    faces = defaultdict(list)
    for frame in frames:
        number = round(frame.seconds * RATE)
        for label in LABELS:
            usable = label.frame == number and label.width >= SMALLEST_REFERENCE and not label.reflection
            if usable and (sample := engine.sample_at(frame.pixels, label.box)):
                faces[label.person].append(sample)
    return {person: sorted(samples, key=quality, reverse=True) for person, samples in faces.items()}


def enroll(gallery, person, faces):
    for face in faces:
        with suppress(UnusableFaceError):
            return gallery.enroll(str(person), face, force=True)
    return None


def person_at(seconds, box):
    def distance(label):
        away = math.dist((label.x, label.y), box.centre) / max(box.width, label.width)
        return away + abs(label.frame - seconds * RATE) / 8

    return min(LABELS, key=distance).person


def events(gallery, frames):
    tracker, found, seen_as = Tracker(gallery), [], {}
    for seconds, pixels in frames:
        appearances = tracker.update(pixels, seconds)
        for visit, sample in tracker.looks:
            seen_as[visit] = person_at(seconds, sample.face.box)
        for appearance in appearances:
            face = appearance.decision.face
            visit = next(v for v in seen_as if face in (v.best.face, *(each.face for each in v.faces)))
            found.append(Event(seen_as[visit], appearance.decision.person, visit.last_seen == seconds))
    return found + [Event(0, each.decision.person, False) for each in tracker.finish()]


def row(found, members):
    said = defaultdict(list)
    for event in found:
        said[event.person].append(event.name)
    right = [person for person in PEOPLE if said[person] == [str(person) if str(person) in members else None]]
    counts = Counter(
        named=sum(str(person) in said[person] for person in PEOPLE),
        wrong=sum(event.name not in (None, str(event.person)) for event in found),
        twice=sum(None in said[person] and str(person) in said[person] for person in PEOPLE),
        missed=sum(not said[person] for person in PEOPLE),
        late=sum(not event.still_there for event in found),
    )
    return (
        f"{len(found)} | {len(right)} | {counts['named']} of {len(members)} | {counts['wrong']} "
        f"| {counts['twice']} | {counts['missed']} | {counts['late']} |"
    )


def main():
    print(
        "| Enrolled | Frames a second | Events | People announced once and rightly | Members named "
        "| Wrong names | Members also called strangers | People missed | Announced after leaving |"
    )
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        faces = None
        for title, members in MEMBERS.items():
            with Gallery(Path(folder) / f"{title}.db") as gallery:
                faces = faces or clearest_faces(gallery.engine, doorway())
                for person in members:
                    enroll(gallery, person, faces[person])
                for rate in map(float, sys.argv[1:] or (7.5, 30)):
                    found = events(gallery, islice(doorway(), 0, None, round(RATE / rate)))
                    print(f"| {title} | {rate:g} | {row(found, gallery.people())}", flush=True)


if __name__ == "__main__":
    main()
