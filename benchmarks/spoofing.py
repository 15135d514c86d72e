"""How often prints pass the check of one frame, and live faces fail: python -m benchmarks.spoofing [--tuning]

It reads the people that the check was not tuned on. SIDELIGHT_MODELS must hold the MiniFASNet weights.
"""

import sys

import cv2
import numpy as np

from benchmarks.tables import faces_folder, print_table
from scripts.fitting.people import held_out, sealed
from sidelight import liveness
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import NoFaceError
from sidelight.vision.decode import open_picture


def from_the_side(pixels, face):
    """The light falls to a tenth across the face, from one side or the other."""
    gains = (1, 0.1) if int(face.left) % 2 else (0.1, 1)
    across = np.interp(np.arange(pixels.shape[1]), (face.left, face.right), gains).astype(np.float32)
    return cv2.convertScaleAbs(pixels * across[:, None])


def dim(pixels, face):
    """A fifth of the brightness, compressed again as a camera would."""
    return cv2.imdecode(cv2.imencode(".jpg", cv2.convertScaleAbs(pixels, alpha=0.2))[1], cv2.IMREAD_COLOR)


LIGHTS = {"As filmed": lambda pixels, face: pixels, "Side light": from_the_side, "Dim light": dim}
SETS = {
    "NUAA prints that pass": ("nuaa/print", 1),
    "NUAA live faces that are stopped": ("nuaa/live", 1),
    "Pointing'04, all poses, stopped": ("pointing04", 2),
    "London, five views, stopped": ("london", 1),
}


def photos(folder, step, tuning):
    root = faces_folder() / folder
    everyone = root.parent / "live" if folder.startswith("nuaa") else root
    people = [each.name for each in everyone.iterdir() if each.is_dir()]
    unseen = sealed(people) if folder.startswith("nuaa") else held_out(people)
    return [path for path in sorted(root.glob("*/*.jpg")) if (path.parent.name in unseen) != tuning][::step]


def verdicts(path):
    """Whether the frame passes in each light; None where no face is found, since nothing is then checked."""

    def found(pixels):
        try:
            return load_engine("sface").find_main(pixels, "largest")
        except NoFaceError:
            return None

    pixels = open_picture(path).pixels()
    first = found(pixels)
    samples = [first and found(light(pixels, first.face.box)) for light in LIGHTS.values()]
    return [sample and bool(liveness.check_frames([sample])) for sample in samples]


def main(tuning):
    if not liveness.available():
        sys.exit(liveness.NO_WEIGHTS)
    rows = []
    for label, (folder, step) in SETS.items():
        cells = []
        for passed in zip(*in_parallel(verdicts, photos(folder, step, tuning)), strict=True):
            checked, wrong = len(passed) - passed.count(None), passed.count("print" in folder)
            cells.append(f"{wrong} of {checked} ({wrong / checked:.1%})")
        rows.append((label, *cells))
    print_table(("Errors", *LIGHTS), rows)


if __name__ == "__main__":
    main("--tuning" in sys.argv)
