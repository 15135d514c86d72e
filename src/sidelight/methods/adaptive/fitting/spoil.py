"""Worse versions of a face, from which fitting learns what poor pictures do to embeddings."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from sidelight.methods.adaptive.augment import masked
from sidelight.types import Pixels, Sample
from sidelight.vision import align

_FACE_WIDTH = 100
"""About how wide a face is in its crop."""
_FACE = np.s_[28:-14, 34:-34]


def spoiled(sample: Sample, way: str, generator: Generator) -> Pixels:
    """A picture of the face, spoiled in one of the WAYS, and no sharper than the photo that it came from."""
    pixels = WAYS[way](sample.crop, generator)
    return align.resized(pixels, min(sample.face.box.width / _FACE_WIDTH * align.CROP_SIZE / len(pixels), 1))


def smeared(pixels: Pixels, length: float, degrees: float) -> Pixels:
    """As if the picture had moved by `length` pixels while the shutter was open."""
    reach = int(length / 2) + 1
    line = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    line[reach] = np.clip(length / 2 + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1)
    kernel = cv2.warpAffine(line, cv2.getRotationMatrix2D((reach, reach), degrees, 1), line.shape)
    return np.asarray(cv2.filter2D(pixels, -1, kernel / kernel.sum()))


def _blurred(crop: Pixels, generator: Generator) -> Pixels:
    if generator.random() < 0.4:
        return smeared(crop, generator.uniform(5, 16), generator.uniform(0, 180))
    return np.asarray(cv2.GaussianBlur(crop, (0, 0), generator.uniform(1.5, 4.5)))


def _small(crop: Pixels, generator: Generator) -> Pixels:
    """Also cut tight, as faces gathered from the web are."""
    return _compressed(align.resized(crop[_FACE], generator.uniform(22, 55) / _FACE_WIDTH), 80)


def _distant(crop: Pixels, generator: Generator) -> Pixels:
    """Small, moving and compressed, as a doorbell sees a visitor."""
    moving = smeared(crop, generator.uniform(1, 9), generator.uniform(0, 180))
    small = align.resized(moving, generator.uniform(30, 50) / _FACE_WIDTH)
    return _compressed(_exposed(small, generator.uniform(0.5, 1.1), generator), generator.uniform(25, 70))


def _dark(crop: Pixels, generator: Generator) -> Pixels:
    return _exposed(crop, generator.uniform(0.04, 0.2), generator)


def _side_lit(crop: Pixels, generator: Generator) -> Pixels:
    across = np.linspace(-1, 1, len(crop)) * generator.choice([-1, 1]) + generator.uniform(-0.15, 0.15)
    lit = (1 + np.tanh(across * generator.uniform(3, 12))) / 2
    return _exposed(
        crop, (generator.uniform(0.01, 0.08) + generator.uniform(0.3, 1) * lit)[:, None], generator
    )


def _washed_out(crop: Pixels, generator: Generator) -> Pixels:
    if generator.random() < 0.5:
        return _exposed(crop, generator.uniform(1.5, 2.5), generator)
    contrast = generator.uniform(0.2, 0.5)
    return np.asarray(cv2.convertScaleAbs(crop, alpha=contrast, beta=200 * (1 - contrast)))


def _exposed(pixels: Pixels, gain: ArrayLike, generator: Generator) -> Pixels:
    noise = generator.standard_normal(pixels.shape, np.float32) * generator.uniform(0, 2.5)
    return np.asarray(np.clip(np.multiply(pixels, gain) + noise + 0.5, 0, 255), np.uint8)


def _compressed(pixels: Pixels, quality: float) -> Pixels:
    encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, round(quality)])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


WAYS: dict[str, Callable[[Pixels, Generator], Pixels]] = {
    "blurred": _blurred,
    "small": _small,
    "distant": _distant,
    "dark": _dark,
    "side-lit": _side_lit,
    "washed out": _washed_out,
    "masked": masked,
}
