"""Makes an engine from a user's embedder and labelled faces, and measures it on other people."""

from sidelight.fitting.adding import Added, add_engine
from sidelight.fitting.input_search import Overrides

__all__ = ["Added", "Overrides", "add_engine"]
