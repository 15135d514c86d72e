"""How the papers' gallery methods treat members and strangers: `python -m benchmarks.paper_methods`.

It draws galleries at random from each face set in SIDELIGHT_FACES. Everyone not drawn is a stranger.
"""

from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import faces_folder, print_table
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import NoFaceError
from sidelight.evaluation.loaders import load_dataset
from sidelight.methods import load_method

METHODS = ("rings", "eigenfaces", "angle-mlp")
LEVELS = np.array([1, 2, 3, 4])
GALLERIES = ((4, 3), (10, 1), (10, 3), (40, 3))
"""People, and photos of each."""
DRAWS = 8
# These methods do not claim profiles, steep tilts or light from behind.
SETS = {
    "yaleb": lambda photo: abs(photo.azimuth) <= 70 and abs(photo.elevation) <= 45,
    "pointing04": lambda photo: abs(photo.pan) <= 45 and abs(photo.tilt) <= 15,
    "london": lambda photo: "profile" not in photo.angle,
    "lfw": lambda photo: photo.person >= "M",
}


def found_faces(engine, photos):
    def find(photo):
        try:
            return engine.find_main(photo.path, "central")
        except NoFaceError:
            return None

    return {photo: face for photo, face in zip(photos, in_parallel(find, photos), strict=True) if face}


def galleries(photos):
    """Each is (size, each member's rows). In every other draw, all enroll in one pose and light."""
    random = np.random.default_rng(2024)
    people = np.array([photo.person for photo in photos])
    conditions = [(p.pan, p.tilt, p.azimuth, p.elevation, p.series, p.angle) for p in photos]
    for size in GALLERIES:
        for draw in range(DRAWS if size[0] + 5 <= len(set(people)) else 0):
            shared = {each: random.random() for each in conditions}
            rank = np.array([shared[each] if draw % 2 else random.random() for each in conditions])
            members = [
                np.flatnonzero(people == one) for one in random.choice(np.unique(people), size[0], False)
            ]
            yield size, [rows[rank[rows].argsort()][: size[1]] for rows in members]


def measure(method, faces):
    """The share of strangers at each level, by gallery size; and how members' new photos fare."""
    templates = method.extract(list(faces.values()))
    people = np.array([photo.person for photo in faces])
    passing, first, own_scores = defaultdict(list), [], []
    for size, members in galleries(list(faces)):
        scores = method.fit([templates[rows] for rows in members]).scores(templates)
        own = people[:, None] == people[[rows[0] for rows in members]]
        passing[size].append((scores[~own.any(axis=1), :, None] >= LEVELS).mean(axis=(0, 1)))
        if size == (10, 3):
            own[np.concatenate(members)] = False
            first += (scores == scores.max(axis=1, keepdims=True))[own].tolist()
            own_scores += scores[own].tolist()
    return (
        np.max([np.mean(shares, axis=0) for shares in passing.values()], axis=0),
        first,
        np.array(own_scores),
    )


def main():
    engine = load_engine("sface")
    rows = defaultdict(list)
    for name, wanted in SETS.items():
        dataset = load_dataset(faces_folder() / name)
        faces = found_faces(engine, [photo for photo in dataset.photos if wanted(photo)])
        for method in METHODS:
            with threadpool_limits(1, "blas"):
                strangers, first, own = measure(load_method(method, engine), faces)
            # With three photos enrolled, a set may have none left to try.
            cells = [f"{np.mean(right):.0%}" if first else "-" for right in (first, own >= 2, own >= 4)]
            cells += [f"{100 * share:.2g}%" for share in strangers]
            rows[method].append([f"`{method}`", name, *cells])
    members = ["Ranked first", "Accepted at 1%", "At 0.01%"]
    passing = ["Strangers passing at 10%", "At 1%", "At 0.1%", "At 0.01%"]
    print_table(["Method", "Set", *members, *passing], (row for method in METHODS for row in rows[method]))


if __name__ == "__main__":
    main()
