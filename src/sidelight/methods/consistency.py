"""Notices a photo of someone else among one person's photos, whichever method the gallery uses."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from sidelight.engines import Engine
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.adaptive.templates import utility
from sidelight.types import Floats, Sample

SAME_PERSON = 2.8
"""The score from which a photo joins a person, whatever its quality; see benchmarks/screening.py."""
_OTHER_IF_CLEAR = 2.3
_OTHER_IF_HOPELESS = 0.7
"""Scores under which a photo shows someone else. A hard photo scores low against its own person too."""
_SEED_CANDIDATES = 32
_CLEAR_MAJORITY = 4
"""A person who is shown this many times as often as all others is the one who is meant."""


class Verdict(Enum):
    SAME = auto()
    UNSURE = auto()
    OTHER = auto()


def judge(engine: Engine, known: Sequence[Sample], new: Sequence[Sample]) -> list[Verdict]:
    """Whether each new face is the person of the known ones or, with none known, of most new ones."""
    verdicts = [Verdict.SAME] * (len(known) + len(new))
    if not new or len(verdicts) < 2:
        return verdicts[len(known) :]
    method = AdaptiveMethod(engine)
    templates = method.extract([*known, *new])
    inside = np.arange(len(templates)) < len(known)
    if not known:
        inside[_best_connected(method, templates)] = True
    # A half-turned photo can vouch for a profile that the frontal one cannot.
    while not inside.all():
        person, rest = templates[inside], np.flatnonzero(~inside)
        scores = method.fit([person]).scores(templates[rest])[:, 0]
        inside[rest] = scores >= SAME_PERSON
        if not inside[rest].any():
            weaker = np.minimum(utility(templates[rest]), utility(person).max())
            bars = _OTHER_IF_HOPELESS + (_OTHER_IF_CLEAR - _OTHER_IF_HOPELESS) * weaker
            for index, is_near in zip(rest, scores >= bars, strict=True):
                verdicts[index] = Verdict.UNSURE if is_near else Verdict.OTHER
            break
    return verdicts[len(known) :]


def outsiders(engine: Engine, known: Sequence[Sample], new: Sequence[Sample]) -> list[bool]:
    """Whether each new face is clearly someone else."""
    return [verdict is Verdict.OTHER for verdict in judge(engine, known, new)]


def is_unclear_who(same: int, others: int, *, first_is_other: bool = False) -> bool:
    """From counts of a new person's photos. The first may show who is meant, however many others follow."""
    return first_is_other or same < _CLEAR_MAJORITY * others


def _best_connected(method: AdaptiveMethod, templates: Floats) -> int:
    """The face that most others resemble; among equals, the clearest."""
    candidates = range(0, len(templates), -(-len(templates) // _SEED_CANDIDATES))
    resemblances = method.fit([]).for_people([templates[[index]] for index in candidates]).scores(templates)
    merits = (resemblances >= SAME_PERSON).sum(axis=0) + utility(templates[candidates])
    return candidates[int(merits.argmax())]
