"""The demo's stranger: the mean of the London set's frontal faces, which is nobody's.

python -m scripts.fitting.average_face FACES
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from sidelight import cli
from sidelight.engines import load_engine


def main(faces):
    photos = sorted(Path(faces, "london").glob("*/neutral_front.jpg"))
    mean = np.mean([load_engine("sface").find_main(photo).crop for photo in photos], axis=0)
    Image.fromarray(mean.round().astype(np.uint8)).save(
        Path(cli.__file__).with_name("average-face.jpg"), quality=90
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
