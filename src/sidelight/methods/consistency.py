"""Notices a photo of someone else among one person's photos, whichever method the gallery uses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sidelight.engines import Engine
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.references import utility
from sidelight.types import Floats, Sample

_BAR_FOR_CLEAR_FACES = 2.3
_BAR_FOR_HOPELESS_FACES = 0.7
"""Scores under which a photo shows someone else. A poor photo scores low against its own person too."""
_SEED_CANDIDATES = 32


def outsiders(engine: Engine, known: Sequence[Sample], new: Sequence[Sample]) -> list[bool]:
    """Whether each new face is someone other than the known ones or, with none known, than most new ones."""
    if not new or len(known) + len(new) < 2:
        return [False] * len(new)
    method = AdaptiveMethod(engine)
    templates = method.extract([*known, *new])
    inside = np.arange(len(templates)) < len(known)
    if not known:
        inside[_best_connected(method, templates)] = True
    # A half-turned photo can vouch for a profile that the frontal one cannot.
    while not inside.all():
        belongs = _belong(method, templates[inside], templates[~inside])
        if not belongs.any():
            break
        inside[~inside] = belongs
    return [not each for each in inside[len(known) :].tolist()]


def _belong(method: AdaptiveMethod, person: Floats, probes: Floats) -> NDArray[np.bool_]:
    weaker = np.minimum(utility(probes), utility(person).max())
    bars = _BAR_FOR_HOPELESS_FACES + (_BAR_FOR_CLEAR_FACES - _BAR_FOR_HOPELESS_FACES) * weaker
    return np.asarray(method.fit([person]).scores(probes)[:, 0] >= bars)


def _best_connected(method: AdaptiveMethod, templates: Floats) -> int:
    """The face that most others resemble; the earliest of equals."""
    candidates = range(0, len(templates), -(-len(templates) // _SEED_CANDIDATES))
    resemblances = method.fit([]).for_people([templates[[index]] for index in candidates]).scores(templates)
    return candidates[int((resemblances >= _BAR_FOR_CLEAR_FACES).sum(axis=0).argmax())]
