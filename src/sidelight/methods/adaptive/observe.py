"""Embeds a face in as many passes as it needs, and measures its quality."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sidelight.engines import Engine
from sidelight.methods.adaptive.augment import augmented
from sidelight.methods.adaptive.templates import VIEWS, Measures, unit
from sidelight.quality.damage import measure_damage
from sidelight.types import Floats, Sample
from sidelight.vision.light import blank_share, evenness, sharpness

_DIM = 0.25
_DARK = 0.1
_ONE_SIDED = 0.3
_HARSH = 0.38
_TURNED = 25
_TILTED = 20
_UNCERTAIN = -0.7
_SHARP = 0.42
_LARGE = 50
_WORST = 1.5


class Observation(NamedTuple):
    """Of one face, or with a leading axis of many. It depends on no fitted calibration."""

    views: Floats
    """A unit embedding for each of the VIEWS, or zeros for a view that was not made."""
    measures: Floats
    log_width: Floats
    damage: Floats
    """Its amount, and that of retouching."""


class Pass(NamedTuple):
    """One run of the embedder."""

    mirrored: bool
    relit: bool


def passes_needed(engine: Engine, sample: Sample, uncertainty: float) -> list[Pass]:
    """Each pass takes time, so only faces that gain by more passes get them."""
    face = sample.face
    turned = abs(face.yaw) > _TURNED or abs(face.pitch) > _TILTED
    passes = [Pass(mirrored=False, relit=False)]
    harsh = not turned and evenness(sample.crop) < _HARSH
    if face.light.level < _DARK and (turned or harsh):
        return [*passes, Pass(mirrored=False, relit=True), Pass(mirrored=True, relit=True)]
    if harsh or face.light.level < _DIM or abs(face.light.balance) > _ONE_SIDED:
        passes.append(Pass(mirrored=True, relit=True))
    if turned or (len(passes) == 1 and (uncertainty > _UNCERTAIN or engine.record.always_mirror)):
        passes.append(Pass(mirrored=True, relit=False))
    return passes


def observe(engine: Engine, sample: Sample) -> Observation:
    geometry = engine.measure_geometry(sample.crop)
    passes = passes_needed(engine, sample, geometry.uncertainty)
    sides = [(sample.crop, geometry)]
    if len(passes) > 1:
        mirror_image = np.asarray(cv2.flip(sample.crop, 1), np.uint8)
        sides.append((mirror_image, engine.measure_geometry(mirror_image)))
    mean = np.mean([engine.embed(*sides[each.mirrored], relight=each.relit) for each in passes], axis=0)
    length = math.sqrt(float(mean @ mean))
    strength = length / (engine.record.usual_length or length or 1)
    measures = _measure(sample, geometry.uncertainty, strength, relit=any(each.relit for each in passes))
    views = np.zeros((len(VIEWS), len(mean)), np.float32)
    views[0] = unit(mean)
    log_width = np.log(max(sample.face.box.width, 1), dtype=np.float32)
    damage = measure_damage(sample.crop)
    amounts = np.array([damage.amount, damage.retouch], np.float32)
    return Observation(views, np.array(measures, np.float32).clip(0, _WORST), log_width, amounts)


def with_augmented_views(engine: Engine, sample: Sample, observation: Observation) -> Observation:
    added = [unit(engine.embed(crop, engine.measure_geometry(crop))) for crop in augmented(sample.crop)]
    return observation._replace(views=np.array([observation.views[0], *added]))


def _measure(sample: Sample, uncertainty: float, strength: float, *, relit: bool) -> Measures:
    face = sample.face
    turned, up, down = abs(face.yaw) / 90, face.pitch / 60, -face.pitch / 60
    return Measures(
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
        uncertain=uncertainty - _UNCERTAIN,
        small=math.log(_LARGE / max(face.box.width, 1)),
        cut_off=2 * blank_share(sample.crop),
        faint=-2 * math.log(strength + 1e-6),
    )
