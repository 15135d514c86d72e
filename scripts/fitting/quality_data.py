"""Pictures for the quality network, each with how much its damage makes strangers alike.

python -m scripts.fitting.quality_data FACES OUT.npz broad|everyday|filters|studio [RECIPES]
"""

import sys
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from scripts.fitting.damage import KINDS, as_bytes, drawing, spoiled
from scripts.fitting.more_damage import EVERYDAY_KINDS, FILTER_KINDS, STUDIO_KINDS
from scripts.fitting.people import held_out, sealed
from sidelight.engines import load_engine
from sidelight.errors import UnusableFaceError
from sidelight.evaluation.loaders import load_dataset
from sidelight.quality.damage import CAUSES, view_of
from sidelight.vision.align import CROP_SIZE

STRANGERS = 10
"""Spoiled alike and embedded, to measure one recipe."""
MORE_FACES = 14
"""Spoiled with each recipe too, and given its measure."""
PLANS = {
    "broad": (KINDS, 2400),
    "everyday": (EVERYDAY_KINDS, 400),
    "filters": (FILTER_KINDS, 240),
    "studio": (STUDIO_KINDS, 480),
}
"""The kinds of damage for each round of training, and how many recipes to make of them."""
STUDIO = {
    "london": (0.7, "*_front.jpg"),
    "pointing04": (0.15, "*+0+0.jpg"),
    "yaleb": (0.15, "*A?00?E?[01]0.pgm"),
}
"""The share of each set, and its frontal, well-lit photos."""
SHARES = {"lfw": 0.3, "lfw-singles": 0.35, "london": 0.13, "pointing04": 0.12, "yaleb": 0.1}


def fitting_crops(faces, name, pattern="*"):
    folder, engine = faces / name, load_engine("sface")
    if name == "lfw-singles":
        people = {path.name: [path] for path in folder.iterdir()}
        people = {person: people[person] for person in people.keys() - sealed(list(people))}
    else:
        people = {}
        for photo in load_dataset(folder).photos:
            people.setdefault(photo.person, []).append(photo.path)
    paths = sorted(
        path
        for person in people.keys() - held_out(list(people))
        for path in people[person]
        if path.match(pattern)
    )
    crops = []
    for path in paths[:: -(-len(paths) // 1300)]:
        with suppress(UnusableFaceError):
            crops.append(engine.find_main(path, "central").crop)
    return crops


def varied(crop, draw):
    """Changes that leave a photo ordinary: grey, a tight cut, exposure, a tint, a slight misalignment."""
    middle = CROP_SIZE / 2
    turn = cv2.getRotationMatrix2D(draw.normal(middle, 15, 2), draw.normal(0, 3), draw.normal(1, 0.04))
    crop = cv2.warpAffine(crop[:, :: draw.choice([1, -1])], turn, crop.shape[:2])
    mixing = np.full((3, 3), 1 / 3) if draw.random() < 0.2 else np.diag(draw.normal(1, 0.06, 3))
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(draw.normal(0, 0.15)) * draw.uniform(0.55, 1.12)
    crop = cv2.LUT(cv2.transform(crop, mixing), as_bytes(curve))
    if draw.random() < 0.15:
        left, right, top, bottom = draw.integers((20, 20, 20, 5), (48, 48, 55, 28))
        inside = crop[top:-bottom, left:-right]
        crop = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_CONSTANT)
    return crop


def embeddings(crops):
    """For each built-in engine, the crops as unit vectors."""
    engines = [load_engine(name) for name in ("sface", "dlib")]
    geometries = [engines[0].measure_geometry(crop) for crop in crops]
    raw = np.array([list(map(engine.embed, crops, geometries)) for engine in engines])
    return raw / np.linalg.norm(raw, axis=2, keepdims=True)


def not_a_face(crops, draw):
    if draw.random() < 0.5:
        return drawing(CROP_SIZE, draw)
    # Hair, clothes and whatever lies behind, from the margins of crops; or a face that is not upright.
    crop = crops[draw.integers(len(crops))]
    if draw.random() < 0.2:
        return np.ascontiguousarray(np.rot90(crop, draw.integers(1, 4)))
    side = int(draw.integers(30, 60))
    strip = np.rot90(crop, draw.integers(4))[:side, draw.integers(CROP_SIZE - side) :][:, :side]
    tiles = int(draw.choice([1, 2, 3]))
    mirrored = cv2.copyMakeBorder(strip, 0, side * (tiles - 1), 0, side * (tiles - 1), cv2.BORDER_REFLECT)
    return cv2.resize(mirrored, crop.shape[:2])


def main(faces, out, plan, recipes=None):
    kinds, usual_recipes = PLANS[plan]
    recipes, draw = int(recipes or usual_recipes), np.random.default_rng(len(kinds))
    shares = STUDIO if plan == "studio" else {name: (share, "*") for name, share in SHARES.items()}
    sets = {name: fitting_crops(Path(faces), name, pattern) for name, (_, pattern) in shares.items()}
    crops = [crop for each in sets.values() for crop in each]
    chances = np.concatenate(
        [np.full(len(sets[name]), share / len(sets[name])) for name, (share, _) in shares.items()]
    )
    # London has each person twice.
    strangers = sets["london"][::2] if plan == "studio" else sets["lfw-singles"][: recipes + STRANGERS]
    clean = embeddings(strangers)
    views, losses, causes = [], [], []

    def add(pictures, loss, cause):
        views.extend(map(view_of, pictures))
        losses.extend([loss] * len(pictures))
        causes.extend([-1 if cause is None else list(CAUSES).index(cause)] * len(pictures))

    def some_faces(count):
        return [varied(crops[index], draw) for index in draw.choice(len(crops), count, p=chances)]

    for seed in range(recipes):
        chosen = draw.choice(len(strangers), STRANGERS, replace=False)
        pictures = [
            spoiled(crop, seed, kinds) for crop in (*(strangers[i] for i in chosen), *some_faces(MORE_FACES))
        ]
        spreads = [
            each.var(axis=1).sum(axis=1)
            for each in (embeddings([crop for crop, _ in pictures[:STRANGERS]]), clean[:, chosen])
        ]
        add([crop for crop, _ in pictures], 1 - spreads[0] / spreads[1], pictures[0][1])
        add(some_faces(8), np.zeros(2), None)
        add([not_a_face(crops, draw)], np.full(2, 0.7), "no face")
    np.savez(out, views=views, losses=losses, causes=causes)


if __name__ == "__main__":
    main(*sys.argv[1:])
