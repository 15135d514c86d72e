"""Where the errors fall: by pose, by light and by supplied label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

import numpy as np

from sidelight.calibration.scale import verify_threshold
from sidelight.evaluation.comparisons import Comparisons
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.intervals import Rate, Resampler, Support, support_for
from sidelight.evaluation.verification import false_match_rate, rejection_rate
from sidelight.types import Face

MAX_LABELS = 50
"""Of more labels than this, the commonest are shown."""
_MAX_PLACES_ON_AN_AXIS = 31
_DEGREES_A_CELL = 15
_LIGHT_STEP = 0.2

Place = tuple[float, float]


class MapKind(StrEnum):
    POSE = "pose"
    LIGHT_DIRECTION = "light direction"
    MEASURED_POSE = "measured pose"
    MEASURED_LIGHT = "measured light"


@dataclass(frozen=True, slots=True)
class MapCell:
    x: float
    y: float
    attempts: int
    rejections: int


@dataclass(frozen=True, slots=True)
class ErrorMap:
    """Genuine attempts over pan and tilt, the light's azimuth and elevation, or its balance and level."""

    kind: MapKind
    cells: list[MapCell]


@dataclass(frozen=True, slots=True)
class LabelErrors:
    label: str
    people: int
    frr: Rate | None
    fmr: Rate | None
    """For a group, between two of its people; otherwise, of the probes with this label."""
    support: Support
    """Whether there are enough pairs to check the false match rate that was set."""


def error_maps(
    comparisons: Comparisons, threshold: float, faces: Mapping[LabelledPhoto, Face]
) -> list[ErrorMap]:
    """By the data set's own angles where it has them, and otherwise by what was measured on each face."""
    attempts = np.flatnonzero(comparisons.mated).tolist()
    probes = {attempt: comparisons.probes[attempt] for attempt in attempts}
    seen = {attempt: faces[probe] for attempt, probe in probes.items() if probe in faces}
    supplied = {
        MapKind.POSE: _supplied({at: (probe.pan, probe.tilt) for at, probe in probes.items()}),
        MapKind.LIGHT_DIRECTION: _supplied({at: (p.azimuth, p.elevation) for at, p in probes.items()}),
    }
    measured = {
        MapKind.MEASURED_POSE: {at: _rounded((f.yaw, f.pitch), _DEGREES_A_CELL) for at, f in seen.items()},
        MapKind.MEASURED_LIGHT: {
            at: _rounded((f.light.balance, f.light.level), _LIGHT_STEP) for at, f in seen.items()
        },
    }
    maps = []
    for given, fallback in zip(supplied.items(), measured.items(), strict=True):
        kind, places = given if given[1] else fallback
        tried = Counter(places.values())
        rejected = Counter(place for at, place in places.items() if comparisons.genuine[at] < threshold)
        if tried:
            maps.append(
                ErrorMap(kind, [MapCell(*place, tried[place], rejected[place]) for place in sorted(tried)])
            )
    return maps


def _supplied(angles: Mapping[int, tuple[float | None, float | None]]) -> dict[int, Place]:
    places = {at: (x or 0.0, y or 0.0) for at, (x, y) in angles.items() if (x, y) != (None, None)}
    if any(len(set(axis)) > _MAX_PLACES_ON_AN_AXIS for axis in zip(*places.values(), strict=True)):
        return {at: _rounded(place, _DEGREES_A_CELL) for at, place in places.items()}
    return places


def _rounded(place: Place, step: float) -> Place:
    x, y = (round(round(value / step) * step, 6) for value in place)
    return x, y


def errors_by_label(
    comparisons: Comparisons, resampler: Resampler, fmr: float, photos: Sequence[LabelledPhoto]
) -> dict[str, list[LabelErrors]]:
    """The errors for each value of `group`, `angle` and `light`, where those are supplied in words."""
    impostors, threshold = comparisons.impostors, verify_threshold(fmr)
    found: dict[str, list[LabelErrors]] = {}
    for column in ("group", "angle", "light"):
        labels = np.array([attrgetter(column)(probe) for probe in comparisons.probes], object)
        for label, _ in sorted(Counter(filter(None, labels)).most_common(MAX_LABELS)):
            attempts = labels == label
            pairs = attempts[impostors.attempts]
            if column == "group":
                # People who are alike are confused most, so a rate across groups would flatter each.
                members = {photo.person for photo in photos if photo.group == label}
                pairs &= np.array([person in members for person in comparisons.people])[impostors.claimed]
            found.setdefault(column, []).append(
                LabelErrors(
                    label,
                    people=len(set(comparisons.owners[attempts])),
                    frr=rejection_rate(comparisons, resampler, threshold, attempts),
                    fmr=false_match_rate(comparisons, resampler, threshold, pairs),
                    support=support_for(fmr, impostors.weights[pairs].sum()),
                )
            )
    return found
