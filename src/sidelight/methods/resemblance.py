"""Tells whether a face is one that was seen a moment ago. It admits nobody: it only joins up a visit."""

from collections.abc import Sequence

from sidelight.engines import Engine
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.types import Sample

_SAME_FACE = 5.0
"""On the false-match scale. A lower bar would let one visitor's event stand for the next one's too."""


def seen_before(engine: Engine, people: Sequence[Sequence[Sample]], sample: Sample) -> int | None:
    """Which of these people, each given by a few faces, the sample shows; None if it is none of them."""
    if not people:
        return None
    method = AdaptiveMethod(engine)
    matcher = method.fit([]).for_people([method.extract(faces) for faces in people])
    (scores,) = matcher.scores(method.extract([sample]))
    return int(scores.argmax()) if scores.max() >= _SAME_FACE else None
