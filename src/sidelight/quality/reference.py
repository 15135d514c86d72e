"""Judges whether a face is good enough to be a reference."""

from sidelight.engines import Engine
from sidelight.types import Sample

VERSION = 1
"""Raise it when the judgement changes: galleries then judge their photos again."""

SMALLEST_FACE = 24


def flaw_of(engine: Engine, sample: Sample) -> str | None:
    """Why strangers could pass as this face and what to do about it, or None if it is fit."""
    if (width := sample.face.box.width) < SMALLEST_FACE:
        return f"the face is only {width:.0f} pixels wide; take the photo from closer"
    return None
