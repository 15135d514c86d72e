"""Checks an embedding that a caller hands in."""

import functools

import numpy as np

from sidelight.engines import EMBEDDED_ENGINE, Engine, load_engine
from sidelight.errors import InvalidArgumentError
from sidelight.gallery.results import Embedding
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.templates import unit
from sidelight.types import Floats

_IN_DLIBS_CONE = 0.45
"""dlib's embeddings have a cosine of 0.6 or more with their mean, and sface's have about 0 with it.

So to any other engine, all of dlib's faces would look like one person.
"""


def unit_vector(embedding: Embedding, engine: Engine) -> Floats:
    try:
        vector = np.array(embedding.values, np.float64)
    except (TypeError, ValueError, OverflowError):
        vector = np.zeros(0)
    if embedding.engine not in (None, engine.name):
        raise InvalidArgumentError(
            f"the embedding is from the {embedding.engine!s:.40} engine, and means nothing to {engine.name}"
        )
    if vector.shape != (engine.width,) or not np.isfinite(vector).all() or not vector.any():
        raise InvalidArgumentError(
            f"an embedding for the {engine.name} engine must be {engine.width} finite numbers, not all zero"
        )
    values = unit((vector / np.abs(vector).max()).astype(np.float32))  # so that squaring cannot overflow
    if _is_like_dlibs(values) != _is_like_dlibs(_centre(engine)):
        raise InvalidArgumentError(
            f"the embedding seems to be from another engine than {engine.name}; make it again from its photo"
        )
    return values


def _is_like_dlibs(vector: Floats) -> bool:
    dlibs = _centre(load_engine(EMBEDDED_ENGINE))
    return len(vector) == len(dlibs) and bool(vector @ dlibs >= _IN_DLIBS_CONE)


@functools.lru_cache(8)
def _centre(engine: Engine) -> Floats:
    return unit(AdaptiveMethod(engine).parameters.population.centre)
