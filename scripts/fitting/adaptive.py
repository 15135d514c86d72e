"""Fits the default method to a built-in engine, without the held-out and sealed people.

python -m scripts.fitting.adaptive FACES ENGINE
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from scripts.fitting.people import face_set
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import UnusableFaceError
from sidelight.methods.adaptive.fitting import fit, observe_for_fitting

SPOILED_COPIES = {"lfw": 1, "lfw-singles": 0, "london": 2, "pointing04": 0, "yaleb": 0}


def observed(engine, folder, name):
    data, unseen = face_set(folder, name)

    def observe(photo):
        try:
            sample = engine.find_main(photo.path, "central")
        except UnusableFaceError:
            return photo.person, []
        seed = zlib.crc32(f"{photo.person}/{photo.path.name}".encode())
        return photo.person, observe_for_fitting(engine, sample, seed, SPOILED_COPIES[name])

    return list(in_parallel(observe, data.only(set(data.people) - unseen).photos))


def main(folder, engine_name):
    engine = load_engine(engine_name)
    lfw, singles, *studios = (observed(engine, Path(folder), name) for name in SPOILED_COPIES)
    np.savez_compressed(engine.record.calibration, **fit(engine.record, lfw + singles, *studios))


if __name__ == "__main__":
    main(*sys.argv[1:])
