"""The false match rate that is really reached: `python -m benchmarks.calibration [ENGINE [TABLE...]]`.

Each figure is a multiple of the setting, with the number of false matches in brackets. The tables are
`groups`, `people`, `webcam` and `identify`; benchmarks.quality has the one for spoiled references.
"""

import csv
import functools
import sys
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import found
from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import face_set
from sidelight.calibration.scale import identify_threshold
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.evaluation.datasets import by_person
from sidelight.methods.adaptive import AdaptiveMethod

SETTINGS = ["At 1e-3", "At 1e-4"]
AMONG = ["", ", within the group", ", within it and with no profiles"]


class Faces(NamedTuple):
    people: np.ndarray
    templates: np.ndarray

    def each_alone(self):
        return list(self.templates[:, None])


def extract(engine, photos, *, references=False):
    method = AdaptiveMethod(load_engine(engine))

    def template(photo):
        sample = found(engine, photo.path, "central")
        return method.extract([sample], references=references)[0] if sample else None

    rows = [
        (p.person, t) for p, t in zip(photos, in_parallel(template, photos), strict=True) if t is not None
    ]
    return Faces(*map(np.array, zip(*rows, strict=True)))


def unseen_photos(name):
    data, unseen = face_set(faces_folder(), name)
    return data.only(unseen).photos


@functools.cache
def singles(engine):
    return extract(engine, unseen_photos("lfw-singles"), references=True)


def reached(scores):
    return [f"{np.mean(scores >= bar) * 10**bar:.1f}x ({np.sum(scores >= bar)})" for bar in (3, 4)]


def groups(engine, method):
    """London's neutral front view against everyone's nine others, with fitted people included."""
    photos = face_set(faces_folder(), "london")[0].photos
    enrolled = [photo for photo in photos if photo.series == 1 and photo.angle == "front"]
    references = extract(engine, enrolled, references=True)
    tried = [photo for photo in photos if photo not in enrolled and found(engine, photo.path, "central")]
    probes, in_profile = extract(engine, tried), np.array(["profile" in photo.path.stem for photo in tried])
    members = {"everyone": set(references.people)}
    with (faces_folder() / "london-labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for label in (row["face_gender"], row["face_eth"]):
                members.setdefault(label, set()).add(row["face_id"])
    people, earlier = references.each_alone(), singles(engine).each_alone()[:200]
    matchers = {
        "One person": method.fit([]),
        "London": method.fit(people),
        "London after 200 from the web": method.fit(earlier + people),
    }
    for gallery, matcher in matchers.items():
        scores = matcher.for_people(people).scores(probes.templates)
        impostors = probes.people[:, None] != references.people
        for label, own in members.items():
            theirs = impostors & np.isin(references.people, list(own))
            within = theirs & np.isin(probes.people, list(own))[:, None]
            pairs = theirs, within, within & ~in_profile[:, None]
            yield gallery, label, len(own), *(cell for each in pairs for cell in reached(scores[each]))


def people(engine, method):
    """The sealed people of lfw-singles, in galleries of each size, with all the others as strangers."""
    everyone = singles(engine)
    count = len(everyone.people)
    for size in (1, 10, 100, count):
        galleries = (everyone.each_alone()[start : start + size] for start in range(0, count, size))
        scores = np.hstack([method.fit(gallery).scores(everyone.templates) for gallery in galleries])
        impostors = ~np.eye(count, dtype=bool)
        own_rates = ((scores >= 3) & impostors).sum(axis=0) / (count - 1)
        yield size, *reached(scores[impostors]), f"{np.mean(own_rates > 5e-3):.1%}"


def webcam(engine, method):
    """One frame of one NUAA person is enrolled, and the others come to the same webcam."""
    data, sealed = face_set(faces_folder(), "nuaa")
    faces = extract(engine, data.photos, references=True)
    scores = method.fit([]).for_people(faces.each_alone()).scores(faces.templates)
    same = faces.people[:, None] == faces.people
    for label, names in (("All", data.people), ("Sealed", sealed)):
        among = np.outer(*[np.isin(faces.people, list(names))] * 2)
        yield label, *reached(scores[among & ~same]), f"{np.mean(scores[among & same] < 4):.1%}"


def identify(engine, method, fpir=1e-3):
    """Held-out LFW people enroll with one photo and try another; the sealed singles are the strangers."""
    photos = list(by_person(unseen_photos("lfw")).values())
    members = extract(engine, [own[0] for own in photos], references=True)
    probes = extract(engine, [own[1] for own in photos])
    for size in (10, 100, len(members.people)):
        named, missed = [], []
        for start in range(0, len(members.people) - size + 1, size):
            names, matcher = (
                members.people[start : start + size],
                method.fit(members.each_alone()[start:][:size]),
            )
            bar, theirs = identify_threshold(1e-4, fpir, size), np.isin(probes.people, names)
            named.extend(matcher.scores(singles(engine).templates).max(axis=1) >= bar)
            scores = matcher.scores(probes.templates[theirs])
            missed.extend(
                (scores.max(axis=1) < bar) | (names[scores.argmax(axis=1)] != probes.people[theirs])
            )
        yield size, f"{np.mean(named):.3%} ({sum(named)})", f"{np.mean(missed):.1%}"


TABLES = {
    groups: ["Gallery", "Group", "People", *(f"{each}{who}" for who in AMONG for each in SETTINGS)],
    people: ["People enrolled", *SETTINGS, "People over 5x"],
    webcam: ["People", *SETTINGS, "Rejected at the default"],
    identify: ["People enrolled", "Strangers named", "Members missed"],
}


def main(engine="sface", *names):
    for table, header in TABLES.items():
        if table.__name__ in names or not names:
            print_table(header, table(engine, AdaptiveMethod(load_engine(engine))))


if __name__ == "__main__":
    main(*sys.argv[1:])
