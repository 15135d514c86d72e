"""What a template holds: a face's quality measures, and an embedding for each view of it."""

from typing import NamedTuple

import numpy as np

from sidelight.types import Floats


class Measures(NamedTuple):
    """Each is near 0 for a frontal, well-lit, sharp face, and about 1 at worst. Left and right are alike."""

    turned: float = 0
    profile: float = 0
    up: float = 0
    down: float = 0
    up_and_turned: float = 0
    down_and_turned: float = 0
    relit: float = 0
    dark: float = 0
    one_sided: float = 0
    blurred: float = 0
    uncertain: float = 0
    """The landmarks are hard to place."""
    small: float = 0
    cut_off: float = 0
    faint: float = 0
    """A short embedding: the network found little in the face."""
    covered: float = 0
    """The embedding resembles that of a masked face."""


VIEWS = ("as seen", "blurred", "masked")
"""The last two are augmented views, which only references have. A probe's are zero."""

MEASURES = slice(len(Measures._fields))
UNKNOWN = MEASURES.stop
"""1 for a bare embedding, whose measures are unknown."""
SPREAD = UNKNOWN + 1
"""How much the photos disagree, in a template that blends several."""
TYPICALITY, CROWDING = SPREAD + 1, SPREAD + 2
"""How near the face lies to the mean of people at large, and to the nearest of their clusters."""
CONSTANT = CROWDING + 1
LOG_WIDTH = CONSTANT + 1
"""Of the face in its photo."""
DAMAGE, RETOUCH = LOG_WIDTH + 1, LOG_WIDTH + 2
"""As `quality.damage` measures them."""
COVARIATES = slice(CONSTANT + 1)
_HEAD = RETOUCH + 1

_FLAWS = np.array(
    Measures(
        profile=0.6, up=0.5, down=0.5, dark=1.5, one_sided=0.5, blurred=0.5, uncertain=0.7, faint=1, covered=1
    ),
    np.float32,
)


def blank_templates(count: int, width: int) -> Floats:
    templates = np.zeros((count, _HEAD + len(VIEWS) * width), np.float32)
    templates[:, CONSTANT] = 1
    return templates


def views(templates: Floats) -> Floats:
    """The embeddings, as (templates, VIEWS, width). Writing to them changes the templates."""
    return templates[:, _HEAD:].reshape(
        len(templates), len(VIEWS), (templates.shape[1] - _HEAD) // len(VIEWS)
    )


def embeddings(templates: Floats) -> Floats:
    """Of each face as it was seen; of unit length."""
    return views(templates)[:, 0]


def utility(templates: Floats) -> Floats:
    """From 0 to 1: how much a face can tell about who it is."""
    return np.asarray(np.exp(-(templates[:, MEASURES] @ _FLAWS)))


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + np.float32(1e-20))
    return vectors / lengths
