"""The false match rate that is really reached: `python -m benchmarks.calibration ENGINE CACHE.npz`.

Galleries are drawn at random. Strangers are people who are not in the gallery, except where everyone is.
"""

import sys

import numpy as np

from benchmarks.tables import faces_folder, print_table
from scripts.fitting.adaptive import situations
from scripts.fitting.observations import observations
from scripts.fitting.people import SETS
from sidelight.calibration.scale import best_of, identify_threshold
from sidelight.engines import load_engine
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.protocols import build_protocol
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.fitted import fitted_for

SIZES = (1, 3, 10, None)
SLOTS = 200
"""Galleries of each size are drawn until they have held this many people."""
PROBES = 250
generator = np.random.default_rng(1)


class Bench:
    def __init__(self, engine, cache):
        self.seen = seen = observations(faces_folder(), engine, cache)
        self.method = AdaptiveMethod(load_engine(engine))
        self.templates = fitted_for(engine).templates(seen.embedding, seen.conditions)
        self.person = np.unique(seen.person, return_inverse=True)[1]

    def by_person(self, rows):
        return [rows[self.person[rows] == person] for person in np.unique(self.person[rows])]

    def scores(self, gallery, probes):
        """The scores, and which of them are genuine."""
        scores = self.method.fit([self.templates[rows] for rows in gallery]).scores(self.templates[probes])
        return scores, self.person[probes, None] == self.person[[rows[0] for rows in gallery]]

    def galleries(self, people, size, photos=None):
        size = size or len(people)
        for _ in range(max(SLOTS // size, 2)):
            drawn = [people[index] for index in generator.choice(len(people), size, replace=False)]
            yield [generator.permutation(rows)[:photos] if photos else rows for rows in drawn]

    def stranger_scores(self, references, probes, size, photos):
        """All of them, and those of the held-out people's probes."""
        everyone, unseen = [], []
        for gallery in self.galleries(self.by_person(np.flatnonzero(references)), size, photos):
            tried = generator.permutation(np.flatnonzero(probes))[:PROBES]
            scores, own = self.scores(gallery, tried)
            strangers = ~own & ~own.any(axis=1, keepdims=True) if size else ~own
            everyone.append(scores[strangers])
            unseen.append(scores[strangers & self.seen.held_out[tried, None]])
        return np.concatenate(everyone), np.concatenate(unseen)

    def trials(self, source, name):
        rows = {path: row for row, path in enumerate(self.seen.path) if not self.seen.way[row]}
        for trial in build_protocol(name, load_dataset(faces_folder() / source)).trials:
            people = [
                [rows[str(p.path)] for p in own if str(p.path) in rows] for own in trial.references.values()
            ]
            probes = np.array([rows[str(probe.path)] for probe in trial.probes if str(probe.path) in rows])
            yield [np.array(own) for own in people if own], probes, 1 - len(probes) / len(trial.probes)


def false_matches(bench):
    """As a multiple of the setting: each set's mean and worst situation, from one photo and from five."""
    measured = {}
    for source, name, references, probes in situations(bench.seen):
        for size in SIZES:
            for photos in (1, 5):
                everyone, unseen = bench.stranger_scores(references, probes, size, photos)
                ratios = (
                    (everyone >= 3).mean() * 1e3,
                    (everyone >= 4).mean() * 1e4,
                    (unseen >= 3).mean() * 1e3,
                )
                measured[source, size, name, photos] = ratios
                if max(ratios) > 2:
                    print("over:", source, size, name, photos, np.round(ratios, 1), file=sys.stderr)
    for source in SETS:
        cells = [np.array([v for key, v in measured.items() if key[:2] == (source, size)]) for size in SIZES]
        for column, setting in enumerate(("1e-3", "1e-4", "1e-3, held out")):
            yield source, setting, *(f"{c[:, column].mean():.2f} / {c[:, column].max():.2f}" for c in cells)


def rejections(bench):
    """At the 1e-3 setting; then, with 10 people, at the threshold that gives exactly 1e-3 in hindsight."""
    for source, name in (
        ("yaleb", "light"),
        ("pointing04", "angle-1"),
        ("pointing04", "angle-7"),
        ("london", "studio"),
        ("lfw", "lfw"),
    ):
        cells = []
        for size in SIZES[:3]:
            genuine, strangers, found = [], [], []
            for people, probes, refused in bench.trials(source, name):
                found.append(1 - refused)
                for gallery in bench.galleries(people, size):
                    scores, own = bench.scores(gallery, probes)
                    genuine.append(scores[own])
                    strangers.append(scores[~own])
            genuine = np.concatenate(genuine)
            bars = [3] if size < 10 else [3, np.quantile(np.concatenate(strangers), 0.999)]
            cells += [f"{1 - np.mean(found) * (genuine >= bar).mean():.1%}" for bar in bars]
        yield name, *cells


def identification(bench, fpir=1e-3):
    people, probes, _ = next(bench.trials("lfw", "lfw"))
    everyone = np.flatnonzero((bench.seen.source == "lfw") & (bench.seen.way == ""))
    for size in (10, 100, 1000):
        named, missed = [], []
        for _ in range(40):
            gallery = [people[index] for index in generator.choice(len(people), size, replace=False)]
            scores, own = bench.scores(gallery, everyone)
            accepted = scores.max(axis=1) >= identify_threshold(1e-4, fpir, size)
            right = accepted & own[np.arange(len(own)), scores.argmax(axis=1)]
            named.append(accepted[~own.any(axis=1)])
            missed.append(~right[own.any(axis=1) & np.isin(everyone, probes)])
        yield size, f"{np.concatenate(named).mean():.3%}", f"{np.concatenate(missed).mean():.1%}"


def bursts(bench, frames=3):
    """A stranger's burst of unrelated photos is their best chance: the frames of a real one are alike."""
    for source in SETS[1:]:
        people, reached = (
            bench.by_person(np.flatnonzero((bench.seen.source == source) & (bench.seen.way == ""))),
            [],
        )
        for gallery in bench.galleries(people, 10, 1):
            probes = np.concatenate([generator.choice(rows, frames) for rows in people * 10])
            scores, own = bench.scores(gallery, probes)
            best = scores.reshape(-1, frames, 10).max(axis=1)
            reached.append(best[~own[::frames].any(axis=1)] + best_of(0, frames) >= 3)
        yield source, f"{np.concatenate(reached).mean() * 1e3:.2f}"


def main(engine, cache):
    bench = Bench(engine, cache)
    print_table(["Protocol", "1 person", "3", "10", "10, in hindsight"], rejections(bench))
    print_table(["People", "Strangers named", "Members missed"], identification(bench))
    print_table(["Set", "Bursts: reached / 1e-3"], bursts(bench))
    print_table(["Set", "Setting", "1 person", "3", "10", "All"], false_matches(bench))


if __name__ == "__main__":
    main(*sys.argv[1:])
