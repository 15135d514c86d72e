"""What a search has found so far: faces that the landmark network confirmed, and hints of others."""

import math

from sidelight.engines.detections import CLEAR, Detection, distinct, same_face
from sidelight.engines.landmarks import Located, settle
from sidelight.engines.views import Views

DOUBTFUL = 0.5
"""Beside a clear face, a detection below this is more often a collar or a chin."""


class Findings:
    def __init__(self, views: Views) -> None:
        self._views = views
        self._responses: list[Detection] = []
        self.faces: list[Located] = []

    @property
    def has_clear_face(self) -> bool:
        return any(face.confidence >= CLEAR for face in self.faces)

    @property
    def widest(self) -> float:
        return max((face.box.width for face in self.faces), default=0.0)

    def largest_first(self) -> list[Located]:
        floor = DOUBTFUL if self.has_clear_face else 0
        return sorted(
            (face for face in self.faces if face.confidence >= floor), key=lambda face: -face.box.area
        )

    def hints(self, least: float) -> list[Detection]:
        """Where the detector responded this strongly and no face was found, the likeliest first."""
        strong = (hint for hint in self._responses if hint.confidence >= least)
        return distinct([hint for hint in strong if not any(same_face(f.box, hint.box) for f in self.faces)])

    def note(self, responses: list[Detection]) -> None:
        self._responses += responses

    def consider(self, detection: Detection, *, most_uncertainty: float = math.inf) -> None:
        """Keep it if the landmark network agrees, and no more confident face is known at its place."""
        if any(face.confidence >= CLEAR and same_face(face.box, detection.box) for face in self.faces):
            return
        located = settle(self._views, detection)
        if located and located.uncertainty <= most_uncertainty:
            rivals = [face for face in self.faces if same_face(face.box, located.box)]
            if all(located.confidence > rival.confidence for rival in rivals):
                self.faces = [face for face in self.faces if face not in rivals] + [located]

    def consider_if_new(self, detection: Detection) -> None:
        """A deeper search leaves found faces as they are, so that each has one score in every call."""
        box = detection.box
        if not any(same_face(face.box, box) and face.box.area < 4 * box.area for face in self.faces):
            self.consider(detection)
