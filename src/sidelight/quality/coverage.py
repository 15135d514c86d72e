"""Which angles and light sides a person's photos cover, and which frames of a video add the most."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sidelight.quality.burst import quality
from sidelight.types import Face, LightSide, Sample

_TURNED = 20
_TILTED = 15
_WORTH_KEEPING = 10
"""Degrees by which a frame must differ from all that are kept."""
_DEGREES_PER_BALANCE = 60

# Left and right are the picture's, as everywhere.
VIEWS: dict[str, Callable[[Face], bool]] = {
    "front": lambda face: abs(face.yaw) < _TURNED and abs(face.pitch) < _TURNED,
    "turned left": lambda face: face.yaw >= _TURNED,
    "turned right": lambda face: face.yaw <= -_TURNED,
    "looking up": lambda face: face.pitch >= _TILTED,
    "looking down": lambda face: face.pitch <= -_TILTED,
    "light from the left": lambda face: face.light.side is LightSide.LEFT,
    "light from the right": lambda face: face.light.side is LightSide.RIGHT,
}


@dataclass(frozen=True, slots=True)
class Coverage:
    covered: tuple[str, ...]
    missing: tuple[str, ...]


def coverage(faces: Iterable[Face]) -> Coverage:
    seen = {view for face in faces for view, shows in VIEWS.items() if shows(face)}
    return Coverage(
        covered=tuple(view for view in VIEWS if view in seen),
        missing=tuple(view for view in VIEWS if view not in seen),
    )


def widest_cover(samples: Sequence[Sample], limit: int = 9) -> list[Sample]:
    """The best frame, then again and again the good one that is furthest from all those kept."""
    if not samples:
        return []
    faces = [sample.face for sample in samples]
    places = np.array([(face.yaw, face.pitch, face.light.balance * _DEGREES_PER_BALANCE) for face in faces])
    qualities = np.array([quality(sample) for sample in samples])
    kept = [int(qualities.argmax())]
    while len(kept) < limit:
        gaps = np.linalg.norm(places[:, None] - places[kept], axis=2).min(axis=1)
        if gaps.max() < _WORTH_KEEPING:
            break
        kept.append(int(np.where(gaps >= _WORTH_KEEPING, gaps * qualities, -1).argmax()))
    return [samples[index] for index in kept]
