"""Tells whether a face is one that was seen a moment ago. It admits nobody: it only joins up a visit."""

from collections.abc import Sequence

import numpy as np

from sidelight.engines import Engine
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.consistency import SAME_PERSON
from sidelight.types import Sample

_SAME_ELSEWHERE = 6.5
"""In one camera's light, strangers resemble each other more than the false-match scale expects."""


def seen_before(
    engine: Engine, people: Sequence[Sequence[Sample]], expected: Sequence[bool], sample: Sample
) -> int | None:
    """Which of these people, each given by a few faces, the sample shows; None if it is none of them.

    Less resemblance will do for one who is `expected` at this time and place.
    """
    if not people:
        return None
    method = AdaptiveMethod(engine)
    matcher = method.fit([]).for_people([method.extract(faces) for faces in people])
    leads = matcher.scores(method.extract([sample]))[0] - np.where(expected, SAME_PERSON, _SAME_ELSEWHERE)
    return int(leads.argmax()) if leads.max() >= 0 else None
