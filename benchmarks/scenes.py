"""JPEG files of the sizes that cameras give, made from the face sets."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.tables import faces_folder
from tests.support import dependency_file

GRAIN = 2.5
"""Enlarged pictures are too smooth, and would decode faster than a camera's."""


def london(view):
    return sorted((faces_folder() / "london").glob(f"*/{view}.jpg"))[:50]


def references():
    return {path.parent.name: path for path in london("neutral_front")}


def framed(source, width, height, share=1.0):
    """The photo in the middle of a frame, as high as that share of it, with its edges drawn out."""
    pixels = cv2.imread(str(source), cv2.IMREAD_COLOR_RGB)
    scale = share * height / len(pixels)
    shift = (width - scale * pixels.shape[1]) / 2, (1 - share) * height / 2
    matrix = np.array([(scale, 0, shift[0]), (0, scale, shift[1])])
    return cv2.warpAffine(
        pixels, matrix, (width, height), borderMode=cv2.BORDER_REFLECT if share == 1 else cv2.BORDER_REPLICATE
    )


def saved(folder, pictures, **options):
    if not folder.exists():
        folder.mkdir(parents=True)
        cv2.setRNGSeed(0)
        for index, pixels in enumerate(pictures):
            grain = cv2.merge([cv2.randn(np.empty(pixels.shape[:2], np.float32), 0, GRAIN)] * 3)
            Image.fromarray(cv2.add(pixels, grain, dtype=cv2.CV_8U)).save(
                folder / f"{index:05}.jpg", quality=90, **options
            )
    return sorted(folder.iterdir())


def frontal(folder):
    return saved(folder / "frontal", (framed(path, 640, 480) for path in london("smiling_front")))


def turned(folder):
    views = [*london("smiling_left_3quarter")[::2], *london("smiling_right_profile")[::2]]
    return saved(folder / "turned", (framed(path, 640, 480) for path in views))


def dark(folder):
    """Half are dim all over, half lit from one side."""
    gains = [np.float32(0.12), np.interp(np.arange(640), (270, 370), (0.05, 0.7)).astype(np.float32)[:, None]]
    pictures = (
        framed(path, 640, 480) * gains[index % 2] for index, path in enumerate(london("smiling_front"))
    )
    return saved(folder / "dark", (pixels.astype(np.uint8) for pixels in pictures))


def empty_scenes():
    """The empty doorway, and the photos of things that ship with scikit-learn."""
    doorway = cv2.VideoCapture(str(faces_folder() / "chokepoint" / "doorway.mp4")).read()[1]
    things = [cv2.imread(str(dependency_file("scikit-learn", name))) for name in ("china.jpg", "flower.jpg")]
    return [cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) for pixels in (doorway, *things)]


def backdrops(width, height):
    """Each empty scene as it is, mirrored, and at dusk."""
    for scene in empty_scenes():
        pixels = cv2.resize(scene, (width, height), interpolation=cv2.INTER_CUBIC)
        yield from (pixels, cv2.flip(pixels, 1), cv2.convertScaleAbs(pixels, alpha=0.3))


def no_face(folder, width, height):
    return saved(folder / f"no-face-{width}", backdrops(width, height))


def full_hd(folder):
    """One face of about 220 pixels, before an empty scene."""

    def pictures():
        for pixels, path in zip(backdrops(1920, 1080), london("smiling_front"), strict=False):
            frame = pixels.copy()
            frame[300:975, 600:1275] = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
            yield frame

    return saved(folder / "full-hd", pictures())


def phone(folder, restart_markers):
    pictures = (framed(path, 4000, 3000) for path in london("smiling_front")[:8])
    return saved(folder / f"phone-{restart_markers}", pictures, restart_marker_rows=int(restart_markers))


def huge(folder, count):
    target = folder / f"huge-{count}"
    target.mkdir()
    pixels = cv2.resize(
        cv2.imread(str(london("smiling_front")[0])), (12_000, 9_000), interpolation=cv2.INTER_NEAREST
    )
    content = cv2.imencode(".png", pixels)[1].tobytes()
    for index in range(count):
        (target / f"{index}.png").write_bytes(content)
    return target


def groups(folder):
    """1600x1200, with 20 faces of about 100 pixels."""
    faces = [framed(path, 320, 300) for path in london("smiling_front")]
    rows = [np.hstack(faces[start : start + 5]) for start in range(0, 50, 5)]
    return saved(folder / "groups", (np.vstack(rows[start : start + 4]) for start in range(6)))


def many_people(folder, photos):
    """A folder for each LFW person, with their photos in 640x480 frames."""
    left = photos
    for person in sorted((faces_folder() / "lfw").iterdir()):
        sources = sorted(person.iterdir())[:left]
        left -= len(saved(folder / "many" / person.name, (framed(path, 640, 480, 0.8) for path in sources)))
        if not left:
            break
    return folder / "many"
