"""Judges whether a face is good enough to be a reference. See docs/quality.md."""

from sidelight.engines import Engine
from sidelight.quality.damage import measure_damage
from sidelight.types import Sample

VERSION = 1
"""Raise it when the judgement changes: galleries then judge their photos again."""

SMALLEST_FACE = 24
MOST_DAMAGE = 0.12
"""Up to here the score allows for damage. Beyond it, too little of the person is left to allow for."""
MOST_DAMAGE_IF_TILTED = 0.3
"""The network takes a steep tilt for slight damage, although the score already allows for the tilt."""
_TILTED = 30

_FLAWS = {
    "blurred": "the face is too blurred; hold still, and let the camera focus",
    "coarse": "the face is too coarse or too heavily compressed; use the original photo, or come closer",
    "washed out": "the face is washed out by glare, haze or overexposure; use softer light and a clean lens",
    "dark": "the face is too dark; add light",
    "noisy": "the face is hidden by noise or a pattern; use a clean photo in good light",
    "altered": "the face is distorted, filtered or unclear; use a sharp photo that has not been edited",
    "covered": "too much of the face is covered; take off masks and whatever else hides it",
    "no face": "it does not look like an upright photo of a real face",
}


def flaw_of(engine: Engine, sample: Sample) -> str | None:
    """Why strangers could pass as this face and what to do about it, or None if it is fit."""
    if (width := sample.face.box.width) < SMALLEST_FACE:
        return f"the face is only {width:.0f} pixels wide; take the photo from closer"
    damage = measure_damage(sample.crop)
    limit = MOST_DAMAGE_IF_TILTED if abs(sample.face.pitch) > _TILTED else MOST_DAMAGE
    return _FLAWS[damage.cause] if damage.amount > limit else None
