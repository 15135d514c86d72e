"""Finds the faces of a picture that may lie sideways or upside down with nothing to say so."""

import itertools
import math
from dataclasses import replace

import numpy as np

from sidelight.engines.detections import CLEAR, Detector, same_face
from sidelight.engines.findings import Findings
from sidelight.engines.landmarks import Located
from sidelight.engines.search import FAINT_HINT, STRONG_HINT, Search
from sidelight.engines.views import Views
from sidelight.types import Box
from sidelight.vision import light
from sidelight.vision.align import moved
from sidelight.vision.picture import Picture, rotated

_QUARTERS = (1, 3, 2)
"""Rotations in quarters of a circle, anticlockwise."""
_SURE_LANDMARKS = -0.2
"""Detectors take an upside-down face for a face, but the landmark network is then less certain than this."""
_LEANING = 50
_PLACES = 3
_LIKELY = 0.65
_COARSER_VIEW = 0.05
"""The confidence that a face loses by being seen small."""
_CONVINCING = 5.6
"""The merit that a rotated face needs where there may be no face at all."""
_CONFIDENCE_WEIGHT = 8
_BENEFIT_OF_DOUBT = 0.6
"""How much more merit a rotated face needs. Most pictures are upright, unless a face lies down."""


def find_faces(picture: Picture, detector: Detector, *, crowd: bool, upright: bool = False) -> list[Located]:
    """The largest first, in the pixels of the picture as displayed."""
    views = Views(picture, detector)
    findings = Search(views, crowd=crowd).run()
    faces = findings.largest_first()
    if upright or (faces and _is_upright(faces[0])):
        return faces
    best_merit, best = -math.inf, []
    for quarters in _worth_rotating(views, findings):
        found = Search(Views(picture.rotated(quarters), detector), crowd=crowd).run().largest_first()
        standing = [_rotated_back(face, picture, quarters) for face in found if not _lies_down(face)]
        merit = max((_merit(face) for face in standing if _is_better(face, faces)), default=-math.inf)
        if merit > best_merit:
            best_merit, best = merit, standing
            if _is_upright(found[0]):
                break
    if not best:
        return faces
    # Someone who stands upright stays, whatever they hold up or whoever lies beside them.
    kept = [face for face in faces if _is_upright(face)]
    added = [face for face in best if not any(same_face(face.box, other.box) for other in kept)]
    return sorted(kept + added, key=lambda face: -face.box.area)


def _worth_rotating(views: Views, findings: Findings) -> list[int]:
    """The rotations, best first, after which the picture shows something more like a face than now."""
    if views.is_crop and not findings.has_clear_face:
        return list(_QUARTERS)
    detector, largest = views.detector, findings.largest_first()[:1]
    strong = [hint.box for hint in findings.hints(STRONG_HINT)] if detector.gives_hints else []
    evidence = dict.fromkeys(_QUARTERS, 0.0)

    for face in largest:  # the landmark network can follow a face right round
        if _lies_down(face):
            evidence[round(face.roll / 90) % 4] = 1.0

    glances = _glances(views, findings)
    if glances and not light.is_blank(view := views.whole(views.glance_scale)):
        view = light.lifted(view) if light.is_dark(view) else light.stretched(view)
        for quarters in glances:
            confidences = [each.confidence for each in detector(rotated(view, quarters))]
            evidence[quarters] = max([evidence[quarters], *confidences])

    lost_in_a_glance = [box for box in strong if box.width * views.glance_scale < 2 * detector.smallest_face]
    boxes = [*(face.box for face in largest), *lost_in_a_glance][:_PLACES]
    seen = views.close_ups([(box, 90.0 * quarters) for box in boxes for quarters in _QUARTERS])
    for quarters, found in zip(itertools.cycle(_QUARTERS), seen):
        evidence[quarters] = max(evidence[quarters], found.confidence if found else 0)

    needed = max([_LIKELY, *(face.confidence - _COARSER_VIEW for face in largest)])
    return [each for each in sorted(_QUARTERS, key=lambda each: -evidence[each]) if evidence[each] >= needed]


def _glances(views: Views, findings: Findings) -> tuple[int, ...]:
    """The rotations at which to glance at the picture. A sideways face gives the faintest hint."""
    if not views.detector.gives_hints:
        return () if findings.has_clear_face else _QUARTERS
    if findings.faces or not views.is_hd_frame or findings.hints(STRONG_HINT):
        return _QUARTERS
    widest = max((hint.box.width for hint in findings.hints(FAINT_HINT)), default=0)
    return _QUARTERS[:2] if 2 * widest * views.glance_scale >= views.detector.smallest_face else ()


def _is_upright(face: Located) -> bool:
    return face.confidence >= CLEAR and face.uncertainty < _SURE_LANDMARKS and not _lies_down(face)


def _lies_down(face: Located) -> bool:
    return abs(face.roll) > _LEANING


def _is_better(face: Located, known: list[Located]) -> bool:
    rivals = [each for each in known if same_face(each.box, face.box)] or known[:1]
    needed = (_merit(rival) + _BENEFIT_OF_DOUBT * (-1 if _lies_down(rival) else 1) for rival in rivals)
    # A masked face is seldom convincing, so a clear one need only beat what was found in its stead.
    least = -math.inf if rivals and face.confidence >= CLEAR else _CONVINCING
    return _merit(face) > max([least, *needed])


def _merit(face: Located) -> float:
    return _CONFIDENCE_WEIGHT * face.confidence - face.uncertainty


def _rotated_back(face: Located, picture: Picture, quarters: int) -> Located:
    last_x, last_y = picture.width - 1, picture.height - 1
    back = {
        1: [(0, -1, last_x), (1, 0, 0)],
        2: [(-1, 0, last_x), (0, -1, last_y)],
        3: [(0, 1, 0), (-1, 0, last_y)],
    }
    matrix = np.array(back[quarters], np.float32)
    corners = moved(np.array(face.box, np.float32).reshape(2, 2), matrix)
    box = Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
    return replace(face, box=box, landmarks=moved(face.landmarks, matrix))
