"""Self-hosted face recognition that holds in side light and at an angle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sidelight.errors import SidelightError
from sidelight.types import Box, Decision, Face, Light, LightSide, Outcome

if TYPE_CHECKING:
    from sidelight.gallery import Gallery, compare

__all__ = ["Box", "Decision", "Face", "Gallery", "Light", "LightSide", "Outcome", "SidelightError", "compare"]


def __getattr__(name: str) -> Any:
    # These bring in NumPy, OpenCV and SQLAlchemy, which `sidelight --help` should not wait for.
    if name in ("Gallery", "compare"):
        return getattr(import_module("sidelight.gallery"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
