"""Makes the door protocol's pictures: `python -m benchmarks.door FOLDER`. It needs ffmpeg.

A good frontal photo is enrolled. Each probe is the last frame of a short H.264 clip, in which a face of 30
to 50 pixels moves and is smeared by its motion. Pointing'04's heads are bowed, as under a camera above the
door; London's are level and smiling. `sidelight evaluate FOLDER/door.csv` then runs the protocol, and
`FOLDER/door-taught.csv` runs it with three to five earlier pictures from the door enrolled too.
"""

import csv
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from benchmarks.tables import faces_folder
from sidelight.engines import load_engine
from sidelight.evaluation.loaders import load_dataset
from sidelight.methods.adaptive.fitting.spoil import smeared
from sidelight.vision.decode import open_picture

WIDTH, HEIGHT, FRAMES = 160, 128, 4


def clip(path, generator):
    picture = open_picture(path)
    box = load_engine("sface").find_main(picture, "largest").face.box
    scale, speed, degrees = generator.uniform((30 / box.width, 1, 0), (50 / box.width, 4, 180))
    small = cv2.resize(picture.pixels(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    moving = smeared(small, speed, degrees)
    step = speed * np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])
    for frame in range(-FRAMES, 0):
        shift = np.array([WIDTH, HEIGHT]) / 2 - np.multiply(box.centre, scale) + frame * step
        pixels = cv2.warpAffine(
            moving, np.column_stack([np.eye(2), shift]), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
        yield np.clip(generator.normal(pixels, 2), 0, 255).astype(np.uint8)


def through_h264(frames):
    def ffmpeg(options, data):
        command = ["ffmpeg", "-v", "error", *options.split()]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    raw = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT}"
    codec = "-c:v libx264 -preset veryfast -qp 30 -bf 0 -pix_fmt yuv420p -threads 1"
    video = ffmpeg(f"{raw} -i - {codec} -f h264 -", frames.tobytes())
    return np.frombuffer(ffmpeg(f"-f h264 -i - {raw} -", video), np.uint8).reshape(frames.shape)


def is_bowed(photo):
    return photo.tilt in (-15, -30) and abs(photo.pan) <= 45


def write_protocol(folder):
    """Returns the two manifests. People keep their sets' names, which do not clash."""
    pointing, london = (load_dataset(faces_folder() / name).photos for name in ("pointing04", "london"))
    good = [p for p in pointing if p.series == 1 and p.pan == p.tilt == 0]
    good += [p for p in london if p.series == 1 and p.angle == "front"]
    visits = [p for p in pointing if p.series == 2 and is_bowed(p)]
    visits += [p for p in london if p.series == 2 and "profile" not in p.angle]
    earlier = [p for p in pointing if p.series == 1 and is_bowed(p) and p.tilt == -15 and abs(p.pan) <= 30]
    earlier += [p for p in london if p.series == 1 and "profile" not in p.angle]

    generator = np.random.default_rng(0)
    frames = np.array([frame for photo in visits + earlier for frame in clip(photo.path, generator)])
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for index, pixels in enumerate(through_h264(frames)[FRAMES - 1 :: FRAMES]):
        cv2.imwrite(str(folder / f"{index}.png"), pixels[..., ::-1])
        rows.append(
            (
                f"{index}.png",
                (visits + earlier)[index].person,
                "probe" if index < len(visits) else "reference",
            )
        )
    enrolled = [(photo.path.resolve(), photo.person, "reference") for photo in good]
    manifests = {folder / "door.csv": rows[: len(visits)], folder / "door-taught.csv": rows}
    for path, listed in manifests.items():
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "person", "role"), *enrolled, *listed])
    return list(manifests)


if __name__ == "__main__":
    print(*write_protocol(Path(sys.argv[1])), sep="\n")
