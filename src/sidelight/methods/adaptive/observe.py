"""Embeds a face with as many looks as it needs, and notes the conditions that it was seen in."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sidelight.engines import Engine
from sidelight.types import Floats, Sample
from sidelight.vision.light import blank_share, evenness, sharpness

_DIM = 0.25
_DARK = 0.1
_ONE_SIDED = 0.3
_HARSH = 0.38
_TURNED = 25
_TILTED = 20
_DOUBTFUL = -0.7
_SHARP = 0.42
_LARGE = 50
_WORST = 1.5


class Conditions(NamedTuple):
    """Each is near 0 for a frontal, well-lit, sharp face, and about 1 at worst. Left and right are alike."""

    turned: float
    profile: float
    up: float
    down: float
    up_and_turned: float
    down_and_turned: float
    relit: float
    dark: float
    one_sided: float
    blurred: float
    doubtful: float
    small: float
    cut_off: float
    faint: float
    """A short embedding: the network found little in the face."""


class Observation(NamedTuple):
    embedding: Floats
    """Of unit length."""
    conditions: Floats


class Look(NamedTuple):
    mirrored: bool
    relit: bool


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + np.float32(1e-20))
    return vectors / lengths


def looks_needed(engine: Engine, sample: Sample, doubt: float) -> list[Look]:
    """Each look costs a run of the embedder, so only faces that gain by more looks get them."""
    face = sample.face
    turned = abs(face.yaw) > _TURNED or abs(face.pitch) > _TILTED
    looks = [Look(mirrored=False, relit=False)]
    if face.light.level < _DARK:
        return [*looks, Look(True, False), Look(False, True), Look(True, True)]
    harsh = not turned and evenness(sample.crop) < _HARSH
    if harsh or face.light.level < _DIM or abs(face.light.balance) > _ONE_SIDED:
        looks.append(Look(mirrored=True, relit=True))
    if turned or (len(looks) == 1 and (doubt > _DOUBTFUL or engine.record.always_mirror)):
        looks.append(Look(mirrored=True, relit=False))
    return looks


def observe(engine: Engine, sample: Sample) -> Observation:
    geometry = engine.measure_geometry(sample.crop)
    looks = looks_needed(engine, sample, geometry.uncertainty)
    views = [(sample.crop, geometry)]
    if len(looks) > 1:
        mirror_image = np.asarray(cv2.flip(sample.crop, 1), np.uint8)
        views.append((mirror_image, engine.measure_geometry(mirror_image)))
    embeddings = np.array([engine.embed(*views[look.mirrored], relight=look.relit) for look in looks])
    mean = embeddings.sum(axis=0) / len(looks)
    length = math.sqrt(float(mean @ mean))
    strength = length / (engine.record.usual_length or length)
    conditions = _conditions(sample, geometry.uncertainty, strength, relit=any(look.relit for look in looks))
    return Observation(unit(mean), np.array([min(max(c, 0), _WORST) for c in conditions], np.float32))


def _conditions(sample: Sample, doubt: float, strength: float, *, relit: bool) -> Conditions:
    face = sample.face
    turned, up, down = abs(face.yaw) / 90, face.pitch / 60, -face.pitch / 60
    return Conditions(
        turned=turned,
        profile=2 * turned - 1,
        up=up,
        down=down,
        up_and_turned=up * turned,
        down_and_turned=down * turned,
        relit=relit,
        dark=math.log(_DIM / (face.light.level + 0.01)) / 2,
        one_sided=face.light.balance**2,
        blurred=1.4 - 1.4 * sharpness(sample.crop) / _SHARP,
        doubtful=doubt - _DOUBTFUL,
        small=math.log(_LARGE / max(face.box.width, 1)),
        cut_off=2 * blank_share(sample.crop),
        faint=-2 * math.log(strength + 1e-6),
    )
