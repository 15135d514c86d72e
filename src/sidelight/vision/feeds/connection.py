"""What every kind of camera offers while it is connected."""

from typing import Protocol

from sidelight.errors import ImageError
from sidelight.types import Pixels

STALL_SECONDS = 5.0
"""A camera that sends nothing for this long is connected afresh."""
STOPPED = "it stopped giving frames"
WRONG_PASSWORD = "it refused the user name or password"
REDIRECTS = "it redirects to another address, which is not followed; give that address itself"


class CameraError(ImageError):
    """A camera that cannot be opened, or gives no frames or only black ones."""


class Connection(Protocol):
    def grab(self) -> None:
        """Wait for the next frame, and do no more with it than must be done. Raises CameraError."""

    def pixels(self) -> "Pixels | None":
        """The frame that was last grabbed, or None if it is damaged."""

    def close(self) -> None: ...
