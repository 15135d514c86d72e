"""Packs the face sets, with landmarks model-labelled by YuNet, and both embedders' weights for training.

python -m scripts.fitting.prepare FACES WORK_FOLDER
"""

import itertools
import math
import sys
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np

from scripts.fitting.people import SETS, held_out
from sidelight.engines.batch import in_parallel
from sidelight.engines.dlib_format import read_weights
from sidelight.engines.dlib_networks import RESNET_FILE
from sidelight.engines.sface_layers import read_layers
from sidelight.engines.weights import dlib_file, sface_files
from sidelight.engines.yunet import YuNet
from sidelight.evaluation.datasets import by_person
from sidelight.evaluation.loaders import load_dataset
from sidelight.vision import align, light
from sidelight.vision.decode import open_picture

SCALES = {"lfw": 1, "london": 0.32, "pointing04": 0.56, "yaleb": 0.6}
LONDON_YAW = {
    "front": 0,
    "left_3quarter": 45,
    "left_profile": 90,
    "right_3quarter": -45,
    "right_profile": -90,
}
VIEW = 192
MIRROR = np.array([(-1, 0, VIEW - 1), (0, 1, 0)], np.float32)
detector = YuNet()


def first_guess(pixels):
    middle = (pixels.shape[1] / 2, pixels.shape[0] / 2)
    found = detector(pixels) or detector(light.lifted(pixels))
    return min(found, key=lambda face: math.dist(face.box.centre, middle)).landmarks if found else None


def looks(pixels, landmarks, zooms, turns):
    """The landmarks as seen at several sizes and rolls, each also in a mirror."""
    for zoom, degrees in itertools.product(zooms, turns):
        turn = cv2.getRotationMatrix2D((VIEW / 2, VIEW / 2), degrees, 1).astype(np.float32)
        matrix = align.similarity(landmarks, align.moved(align.template(VIEW, zoom), turn))
        view = align.warp(pixels, matrix, VIEW)
        for mirrored in (False, True):
            for face in detector(cv2.flip(view, 1) if mirrored else view):
                if math.dist(face.box.centre, (VIEW / 2, VIEW / 2)) < 0.3 * VIEW * zoom:
                    points = face.landmarks
                    points = align.moved(points, MIRROR)[align.MIRRORED_ORDER] if mirrored else points
                    yield face.confidence, align.moved(points, align.inverse(matrix))
                    break


def label(pixels):
    """The mean over many looks, which is steadier than any one; NaN when YuNet sees no face."""
    landmarks = first_guess(pixels)
    for zooms, turns in (((0.55,), (0,)), ((0.45, 0.7), (-10, 0, 10))):
        seen = [] if landmarks is None else list(looks(pixels, landmarks, zooms, turns))
        if seen:
            weights, points = zip(*seen, strict=True)
            landmarks = np.average(points, axis=0, weights=np.array(weights) ** 6).astype(np.float32)
    return np.full((5, 2), np.nan, np.float32) if landmarks is None else landmarks


def pose(name, photo):
    """The sets' own labels. LFW has none."""
    if name == "pointing04":
        return photo.pan, photo.tilt
    if name == "london":
        return LONDON_YAW[photo.path.stem.split("_", 1)[1]], 0
    return (0, 0) if name == "yaleb" else (np.nan, np.nan)


def rows(name, folder):
    people = by_person(load_dataset(folder / name).photos)
    unseen = held_out(list(people))

    def person_rows(person):
        photos = people[person]
        pictures = [open_picture(photo.path).pixels() for photo in photos]
        if name == "yaleb":  # one person's crops are registered, so the well-lit ones label the dark ones
            lit = [
                p
                for p, photo in zip(pictures, photos, strict=True)
                if abs(photo.azimuth) + abs(photo.elevation) <= 20
            ]
            labels = [np.mean([label(pixels) for pixels in lit], axis=0)] * len(photos)
        else:
            labels = [
                label(align.resized(pixels, 0.5) if name == "london" else pixels) for pixels in pictures
            ]
            labels = [
                align.moved(points, align.scaling(2)) if name == "london" else points for points in labels
            ]
        for photo, pixels, points in zip(photos, pictures, labels, strict=True):
            small = cv2.resize(pixels, None, fx=SCALES[name], fy=SCALES[name], interpolation=cv2.INTER_AREA)
            if name == "yaleb":
                encoded = cv2.imencode(".webp", small[..., 0], [cv2.IMWRITE_WEBP_QUALITY, 101])[1]
            else:
                encoded = cv2.imencode(".webp", small[..., ::-1], [cv2.IMWRITE_WEBP_QUALITY, 85])[1]
            yield {
                "set": name,
                "person": f"{name}/{person}",
                "name": photo.path.name,
                "held_out": person in unseen,
                "landmarks": align.moved(points, align.scaling(SCALES[name])),
                "pose": pose(name, photo),
                "encoded": encoded,
            }

    return itertools.chain.from_iterable(in_parallel(lambda person: list(person_rows(person)), people))


def embedder_weights():
    sface = read_layers(sface_files()[1])
    resnet = read_weights(dlib_file(RESNET_FILE))
    weights = {"sface.dense": sface.dense, "sface.bias": sface.bias}
    weights |= {"dlib.mean": resnet.mean, "dlib.projection": resnet.projection}
    for engine, layers in (("sface", sface.convolutions), ("dlib", resnet.convolutions)):
        for index, layer in enumerate(layers):
            weights |= {f"{engine}.{index}.{field}": value for field, value in asdict(layer).items()}
    return {name: np.asarray(value, np.float16) for name, value in weights.items()}


def main(folder, work):
    np.savez_compressed(Path(work, "embedders.npz"), **embedder_weights())
    table = [row for name in SETS for row in rows(name, Path(folder))]
    pictures = [row.pop("encoded") for row in table]
    columns = {key: np.array([row[key] for row in table]) for key in table[0]}
    np.savez_compressed(
        Path(work, "training.npz"),
        bytes=np.concatenate(pictures),
        ends=np.cumsum([len(p) for p in pictures]),
        **columns,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
