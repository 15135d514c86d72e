"""Moves faces between the picture, the stored crop and a network's input."""

import math

import cv2
import numpy as np

from sidelight.types import Floats, Pixels, Sample
from sidelight.vision.picture import Picture

TEMPLATE_SIZE = 112
TEMPLATE = np.array(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)],
    np.float32,
)
"""Where networks of the ArcFace family expect the five landmarks."""
CROP_SIZE = 192
CROP_ZOOM = 0.73
"""The crop shows the template's square, with a margin for other alignments."""
MIRRORED_ORDER = [1, 0, 2, 4, 3]


def template(size: int, zoom: float = 1.0) -> Floats:
    return (TEMPLATE - TEMPLATE_SIZE / 2) * np.float32(zoom * size / TEMPLATE_SIZE) + np.float32(size / 2)


CROP_TEMPLATE = template(CROP_SIZE, CROP_ZOOM)


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2x3 rotation, scale and shift that brings the source points closest to the target's."""
    # As complex numbers the fit is one ratio, and for five points plain Python beats NumPy.
    sources = [complex(x, y) for x, y in source.tolist()]
    targets = [complex(x, y) for x, y in target.tolist()]
    source_mean, target_mean = sum(sources) / len(sources), sum(targets) / len(targets)
    centred = [point - source_mean for point in sources]
    spread = sum(abs(point) ** 2 for point in centred)
    turn = sum(s.conjugate() * t for s, t in zip(centred, targets, strict=True)) / max(spread, 1e-9)
    shift = target_mean - turn * source_mean
    return np.array([(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag)], np.float32)


def moved(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]


def after(second: Floats, first: Floats) -> Floats:
    """One transform that does both."""
    both = second[:, :2] @ first
    both[:, 2] += second[:, 2]
    return both


def inverse(matrix: Floats) -> Floats:
    return np.asarray(cv2.invertAffineTransform(matrix), np.float32)


def scale_of(matrix: Floats) -> float:
    return math.hypot(matrix[0, 0], matrix[0, 1])


def warp(pixels: Pixels, matrix: Floats, size: int) -> Pixels:
    """A square cut through a similarity transform; black where the picture ends."""
    step = int(1.25 / scale_of(matrix))
    if step > 1:
        # Interpolation skips pixels when it shrinks this much, so average blocks of them first.
        corners = moved(np.array([(0, 0), (size, 0), (0, size), (size, size)], np.float32), inverse(matrix))
        left, top = np.maximum(corners.min(axis=0) - step, 0).astype(int)
        right, bottom = np.maximum(corners.max(axis=0) + 2 * step, 0).astype(int)
        region = pixels[top:bottom, left:right]
        rows, columns = region.shape[0] // step, region.shape[1] // step
        if rows and columns:
            region = region[: rows * step, : columns * step]
            pixels = np.asarray(cv2.resize(region, (columns, rows), interpolation=cv2.INTER_AREA))
            origin = np.array([left, top], np.float32) + np.float32((step - 1) / 2)
            matrix = np.column_stack([matrix[:, :2] * step, moved(origin, matrix)])
    return np.asarray(cv2.warpAffine(pixels, matrix, (size, size)))


def cut(picture: Picture, matrix: Floats, size: int) -> Pixels:
    """Like `warp`, from a picture that is decoded no finer than the cut needs."""
    # The crop is larger than what the networks read, so a somewhat coarser decode loses nothing.
    return warp_reduced(picture.pixels(min(0.7 * scale_of(matrix), 1)), picture.width, matrix, size)


def warp_reduced(pixels: Pixels, full_width: int, matrix: Floats, size: int) -> Pixels:
    """Like `warp`, from a reduced copy of the picture that the transform was made for."""
    if pixels.shape[1] != full_width:
        matrix = after(matrix, scaling(full_width / pixels.shape[1]))
    return warp(pixels, matrix, size)


def aligned(sample: Sample, size: int = TEMPLATE_SIZE, zoom: float = 1.0) -> Pixels:
    """The face on the five-point template; a zoom above 1 is tighter."""
    return warp(sample.crop, similarity(sample.landmarks, template(size, zoom)), size)


def resized(pixels: Pixels, scale: float) -> Pixels:
    """Scale a whole picture. Halving is the fast way to average; interpolation does what remains."""
    size = (max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = halved(pixels)
    return pixels if pixels.shape[1::-1] == size else np.asarray(cv2.resize(pixels, size))


def halved(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2)))


def scaling(scale: float) -> Floats:
    """The transform of `resized`. The picture's corner, half a pixel from the origin, stays in place."""
    shift = (scale - 1) / 2
    return np.array([(scale, 0, shift), (0, scale, shift)], np.float32)


def shifting(across: float, down: float) -> Floats:
    return np.array([(1, 0, across), (0, 1, down)], np.float32)
