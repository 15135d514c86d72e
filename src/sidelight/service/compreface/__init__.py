"""CompreFace 1.2's REST API, for the clients that already speak it."""

from starlette.types import Scope

from sidelight.service.compreface.errors import error_response

__all__ = ["LIVENESS_HEADER", "PREFIX", "drop_trailing_slash", "error_response", "owns"]

PREFIX = "/api/v1"
LIVENESS_HEADER = (b"x-liveness", b"not-checked")
"""The protocol has no place for a challenge, and its answers no field for this."""


def owns(scope: Scope) -> bool:
    return bool(scope["path"].startswith(PREFIX))


def drop_trailing_slash(scope: Scope) -> None:
    """An escaped slash stays: it is the end of a name."""
    if scope["raw_path"].endswith(b"/"):
        scope["path"] = scope["path"][:-1]
