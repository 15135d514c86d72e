"""Pictures for the network that notices retouching, each with how much its edits make strangers alike.

python -m scripts.fitting.retouch_data FACES OUT.npz [RECIPES]
"""

import sys
from pathlib import Path

import numpy as np

from scripts.fitting.damage import spoiled
from scripts.fitting.edits import EDITS
from scripts.fitting.quality_data import Faces, realigned, under_recipe
from sidelight.engines.batch import in_parallel
from sidelight.quality.damage import view_of

SHARES = {
    "lfw": (0.35, "*"),
    "lfw-singles": (0.53, "*"),
    "london": (0.04, "*"),
    "pointing04": (0.05, "*"),
    "yaleb": (0.03, "*"),
}
"""Mostly the large sets. The network would learn a small one by heart, and take new faces for edited."""
ORDINARY_FACES = 16
DAMAGED_FACES = 5


def examples(faces, seed):
    """Views and losses: of one recipe, of ordinary faces, and of some with damage that is no edit."""
    draw = np.random.default_rng([seed, 2])
    rows = [(crop, loss) for crop, loss, _ in under_recipe(faces, seed, draw, EDITS)]
    damaged = (spoiled(crop, draw.integers(2**32)) for crop in faces.some(DAMAGED_FACES, draw))
    unedited = [*faces.some(ORDINARY_FACES, draw), *(crop for crop, cause in damaged if cause != "altered")]
    rows += [(crop, np.zeros(2)) for crop in (*unedited[::2], *map(realigned, unedited[1::2]))]
    return [(view_of(crop), loss) for crop, loss in rows]


def main(folder, out, recipes=5500):
    faces = Faces(Path(folder), SHARES, "lfw-singles")
    made = in_parallel(lambda seed: examples(faces, seed), range(int(recipes)))
    views, losses = zip(*(row for rows in made for row in rows), strict=True)
    np.savez(out, views=views, losses=losses)


if __name__ == "__main__":
    main(*sys.argv[1:])
