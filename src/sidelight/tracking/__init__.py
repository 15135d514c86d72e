"""Follows faces through video, and reports each visit once."""

from sidelight.tracking.tracker import Appearance, InView, Tracker, follow

__all__ = ["Appearance", "InView", "Tracker", "follow"]
