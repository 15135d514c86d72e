"""Self-hosted face recognition that holds in side light and at an angle."""

from typing import TYPE_CHECKING, Any

from sidelight.errors import SidelightError
from sidelight.types import Box, Decision, Face, Light, LightSide, Outcome

if TYPE_CHECKING:
    from sidelight.gallery import Gallery

__all__ = ["Box", "Decision", "Face", "Gallery", "Light", "LightSide", "Outcome", "SidelightError"]


def __getattr__(name: str) -> Any:
    # Gallery brings in NumPy, OpenCV and SQLAlchemy, which `sidelight --help` should not wait for.
    if name == "Gallery":
        from sidelight.gallery import Gallery

        return Gallery
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
