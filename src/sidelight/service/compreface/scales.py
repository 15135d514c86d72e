"""Scores and confidences on CompreFace's scales, where any client's usual cut gives sidelight's decision."""

REFUSED_UP_TO = 0.39
"""double-take shows a name from 0.4 on."""
ACCEPTED_FROM = 0.81
"""Home Assistant's integrations want more than 0.8."""
_HALF_WAY = 2.0
"""At this distance from the threshold, a similarity is half-way to 0 or to 1."""
_FOUND_FROM = 0.85
"""CompreFace's own bar for a face. Clients ask for 0.8, which would drop faces in hard shadow."""


def probability(confidence: float) -> float:
    return round(_FOUND_FROM + (1 - _FOUND_FROM) * confidence, 5)


def similarity(margin: float | None, *, accepted: bool) -> float:
    """The decision picks the half of the scale. The score's margin only places it within that half."""
    if margin is None:
        return 0.0
    nearness = _HALF_WAY / (_HALF_WAY + max(margin if accepted else -margin, 0))
    return round(1 - (1 - ACCEPTED_FROM) * nearness if accepted else REFUSED_UP_TO * nearness, 5)
