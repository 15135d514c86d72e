"""Pictures for the quality network, each with how much its damage makes strangers alike.

python -m scripts.fitting.quality_data FACES OUT.npz [RECIPES]
"""

import sys
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

import scripts.fitting.distortions  # noqa: F401 - it adds its kinds of damage
from scripts.fitting.damage import KINDS, as_bytes, drawing, spoiled
from scripts.fitting.people import face_set, held_out
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.quality.damage import CAUSES, view_of
from sidelight.vision.align import CROP_SIZE, CROP_TEMPLATE, similarity

STRANGERS = 10
"""Spoiled alike and embedded, to measure one recipe."""
MORE_FACES = 10
"""Spoiled with each recipe too, and given its measure."""
ORDINARY_FACES = 10
STUDIO_RECIPES = 0.25
"""The share that is measured on sharp frontal faces, which slight damage makes far more alike than others."""
STUDIO = {
    "london": (0.7, "*_front.jpg"),
    "pointing04": (0.15, "*+0+0.jpg"),
    "yaleb": (0.15, "*A?00?E?[01]0.pgm"),
}
"""The share of each set, and its frontal, well-lit photos."""
ANY = {
    "lfw": (0.33, "*"),
    "lfw-singles": (0.37, "*"),
    "london": (0.08, "*"),
    "pointing04": (0.13, "*"),
    "yaleb": (0.09, "*"),
}


def fitting_crops(faces, name, pattern="*"):
    data, unseen = face_set(faces, name)
    if name == "lfw-singles":
        unseen |= held_out(list(set(data.people) - unseen))
    paths = sorted(
        photo.path for photo in data.photos if photo.person not in unseen and photo.path.match(pattern)
    )
    engine = load_engine("sface")

    def crop_of(path):
        with suppress(UnusableFaceError):
            return engine.find_main(path, "central").crop

    return [crop for crop in in_parallel(crop_of, paths) if crop is not None]


class Faces:
    """Crops of several sets, of which `shares` gives each one's share and the pattern of its files."""

    def __init__(self, folder, shares, strangers_from):
        sets = {name: fitting_crops(folder, name, pattern) for name, (_, pattern) in shares.items()}
        self._crops = [crop for crops in sets.values() for crop in crops]
        self._chances = np.concatenate(
            [np.full(len(sets[name]), share / len(sets[name])) for name, (share, _) in shares.items()]
        )
        self.strangers = sets[strangers_from][::2]  # London has each person twice
        self.clean = embeddings(self.strangers)

    def some(self, count, draw):
        chosen = draw.choice(len(self._crops), count, p=self._chances)
        return [varied(self._crops[index], draw) for index in chosen]


def realigned(crop):
    """Damage moves the landmarks, and the finder cuts a face out by where they then seem to be."""
    landmarks = 2 * load_engine("sface").measure_geometry(crop).landmarks
    matrix = similarity(landmarks, CROP_TEMPLATE)
    return cv2.warpAffine(crop, matrix, crop.shape[:2], borderMode=cv2.BORDER_REPLICATE)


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


def not_a_face(crop, draw):
    if draw.random() < 0.5:
        return drawing(CROP_SIZE, draw)
    # Hair, clothes and whatever lies behind, from the margins of crops; or a face that is not upright.
    if draw.random() < 0.2:
        return np.ascontiguousarray(np.rot90(crop, draw.integers(1, 4)))
    side = int(draw.integers(30, 60))
    strip = np.rot90(crop, draw.integers(4))[:side, draw.integers(CROP_SIZE - side) :][:, :side]
    tiles = int(draw.choice([1, 2, 3]))
    mirrored = cv2.copyMakeBorder(strip, 0, side * (tiles - 1), 0, side * (tiles - 1), cv2.BORDER_REFLECT)
    return cv2.resize(mirrored, crop.shape[:2])


def under_recipe(faces, seed, draw, kinds=KINDS):
    """Some crops that were spoiled alike, each with the variance that strangers lost and the cause."""
    chosen = draw.choice(len(faces.strangers), STRANGERS, replace=False)
    originals = [*(faces.strangers[index] for index in chosen), *faces.some(MORE_FACES, draw)]
    crops, causes = zip(*(spoiled(crop, seed, kinds) for crop in originals), strict=True)
    crops = list(map(realigned, crops))
    after, before = (
        each.var(axis=1).sum(axis=1) for each in (embeddings(crops[:STRANGERS]), faces.clean[:, chosen])
    )
    return [(crop, 1 - after / before, CAUSES.index(causes[0])) for crop in crops]


def examples(web, studio, seed):
    """Views, losses and causes: of one recipe, of some ordinary faces, and of one thing that is no face."""
    draw = np.random.default_rng([seed, 1])
    faces = studio if draw.random() < STUDIO_RECIPES else web
    rows = under_recipe(faces, seed, draw)
    ordinary = faces.some(ORDINARY_FACES, draw)
    # Half are cut out again too, so that the network cannot tell damage by that.
    rows += [(crop, np.zeros(2), -1) for crop in (*ordinary[::2], *map(realigned, ordinary[1::2]))]
    rows.append((not_a_face(ordinary[0], draw), np.full(2, 0.7), CAUSES.index("no face")))
    return [(view_of(crop), loss, cause) for crop, loss, cause in rows]


def main(folder, out, recipes=6000):
    web, studio = Faces(Path(folder), ANY, "lfw-singles"), Faces(Path(folder), STUDIO, "london")
    made = in_parallel(lambda seed: examples(web, studio, seed), range(int(recipes)))
    views, losses, causes = zip(*(row for rows in made for row in rows), strict=True)
    np.savez(out, views=views, losses=losses, causes=causes)


if __name__ == "__main__":
    main(*sys.argv[1:])
