"""The HTTP service: a thin layer over Gallery, with the native API, CompreFace's API and the web page."""

from sidelight.service.app import create_app
from sidelight.service.settings import Settings

__all__ = ["Settings", "create_app"]
