"""How often real heads and photos pass the head-turn challenge: python -m benchmarks.liveness [ENGINE...]

SIDELIGHT_FACES names the folder that holds pointing04. It leaves out the first nine people,
on whom the thresholds were chosen.
"""

import sys
from collections import defaultdict

import numpy as np

from benchmarks.flat_photos import Print
from benchmarks.tables import faces_folder, print_table
from sidelight.engines import engine_names, load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import NoFaceError
from sidelight.evaluation.loaders import load_dataset
from sidelight.liveness import Turn, check
from sidelight.liveness.depth import shows_depth
from sidelight.liveness.turns import SEQUENCES, reach
from sidelight.vision.decode import open_picture

TUNING_PEOPLE = 9
TRIES = 10
PRINT_TRIES = 3
PRINT_ANGLES = (25, 40, 55)
ROWS = (
    "Real head",
    "Real head, other turns than asked",
    "Real head, one wrong turn that is then corrected",
    "Real head, a fixed loop of all four turns",
    "Real head, with one frame of someone else",
    "Flat photo, frontal",
    "Flat photo, three-quarter",
    "Flat photo, judged by depth alone",
    "Curled photo",
)


def pose_of(turn, pan, tilt):
    x, y = turn.direction
    return -x * pan, -y * tilt


class Sitting:
    """One person's series of Pointing'04 photos."""

    def __init__(self, engine, paths):
        self.engine = engine
        self.paths = paths
        self._samples = {}

    def find(self, image):
        try:
            return self.engine.find_main(image, "largest")
        except NoFaceError:
            return None

    def sample(self, pose):
        if pose not in self._samples:
            self._samples[pose] = self.find(self.paths[pose])
        return self._samples[pose]

    def turning(self, turns, random):
        """Each turn reaches a pan of 30 or 45, or a tilt of 30. Half of the runs keep the frames between."""
        between = random.random() < 0.5
        poses = [(0, 0)]
        for turn in turns:
            furthest = pose_of(turn, random.choice([30, 45]), 30)
            poses += [pose_of(turn, 15, 15), furthest, (0, 0)] if between else [furthest]
        return [sample for sample in map(self.sample, poses) if sample]

    def waved(self, pan, random, curled=False):
        """A print at many angles. As an attacker would, it keeps the frames that the engine reads best."""
        photo = open_picture(self.paths[pan, 0]).pixels()
        held = Print.held_at_random(photo, self.sample((pan, 0)).face.box, random, curled)
        poses = [(0, 0), *(pose_of(turn, angle, angle) for turn in Turn for angle in PRINT_ANGLES)]
        frames = [frame for frame in (self.find(held.filmed(*pose, random)) for pose in poses) if frame]
        first = min(frames, key=lambda frame: np.hypot(frame.face.yaw, frame.face.pitch))
        return first, {turn: max(frames, key=lambda f: reach(first.face, f.face, turn)) for turn in Turn}


def trials(sitting, others, random):
    """Yields a row's name and whether one attempt passed."""
    real, wrong, corrected, looped, swapped, frontal, three_quarter, depth_alone, curled = ROWS

    def passes(frames, turns):
        return check(sitting.engine, frames, turns).passed

    for _ in range(TRIES):
        turns, other_turns = (SEQUENCES[i] for i in random.choice(len(SEQUENCES), 2, replace=False))
        frames = sitting.turning(turns, random)
        yield real, passes(frames, turns)
        yield wrong, passes(frames, other_turns)
        place = random.integers(len(turns))
        stray = [turn for turn in Turn if turn not in turns[max(place - 1, 0) : place + 1]][
            random.integers(2)
        ]
        yield corrected, passes(sitting.turning((*turns[:place], stray, *turns[place:]), random), turns)
        yield looped, passes(sitting.turning(tuple(Turn) * 2, random), turns)
        frames.insert(random.integers(2), others[random.integers(len(others))].sample((0, 0)))
        yield swapped, passes(frames, turns)

    side = random.choice([-1, 1])
    for row, pan in (
        (frontal, 0),
        (frontal, 0),
        (three_quarter, 30 * side),
        (three_quarter, -45 * side),
        (curled, 0),
    ):
        first, best = sitting.waved(pan, random, curled=row == curled)
        for index in random.choice(len(SEQUENCES), PRINT_TRIES):
            turns = SEQUENCES[index]
            turned = [best[turn] for turn in turns]
            yield row, passes([first, *turned], turns)
            if row != curled:
                yield depth_alone, shows_depth(first, turned, turns)


def measure(engine, dataset):
    """The results for each row."""
    paths = defaultdict(dict)
    for photo in dataset.photos:
        paths[dataset.people.index(photo.person), photo.series][photo.pan, photo.tilt] = photo.path
    sittings = {key: Sitting(engine, poses) for key, poses in paths.items()}

    def run(key):
        others = [sitting for (person, _), sitting in sittings.items() if person != key[0]]
        return list(trials(sittings[key], others, np.random.default_rng(key)))

    results = defaultdict(list)
    for outcomes in in_parallel(run, [key for key in sittings if key[0] >= TUNING_PEOPLE]):
        for row, passed in outcomes:
            results[row].append(passed)
    return results


def main():
    dataset = load_dataset(faces_folder() / "pointing04")
    columns = {f"`{name}`": measure(load_engine(name), dataset) for name in sys.argv[1:] or engine_names()}
    rows = [
        (row, *(f"{np.mean(column[row]):.1%} of {len(column[row])}" for column in columns.values()))
        for row in ROWS
    ]
    print_table(("Passed", *columns), rows)


if __name__ == "__main__":
    main()
