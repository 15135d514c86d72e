"""Picks the frames of a burst that are worth scoring, without looking at whom they resemble."""

import math
from collections.abc import Sequence

from sidelight.types import Sample
from sidelight.vision.light import sharpness

_MOST_FRAMES = 3
"""Each scored frame is another try for a stranger, and so lowers the burst's score."""
_NEARLY_AS_GOOD = 0.8


def quality(sample: Sample) -> float:
    """From 0 to 1: high for a face that is frontal, evenly and well lit, large and sharp."""
    face = sample.face
    frontal = math.exp(-((face.yaw / 90) ** 2) - (face.pitch / 60) ** 2)
    lit = min(face.light.level / 0.25, 1) ** 0.5 * (1 - 0.4 * abs(face.light.balance))
    large = min(face.box.width / 80, 1) ** 0.5
    sharp = min(sharpness(sample.crop) / 0.5, 1)
    return float(face.confidence * frontal * lit * large * sharp)


def best_frames(samples: Sequence[Sample]) -> list[Sample]:
    """The best frame first."""
    if len(samples) < 2:
        return list(samples)
    ranked = sorted(((quality(sample), sample) for sample in samples), key=lambda pair: -pair[0])
    return [sample for value, sample in ranked[:_MOST_FRAMES] if value >= _NEARLY_AS_GOOD * ranked[0][0]]
