"""Looks for upright faces: the cheap view first, then only the searches that the evidence calls for."""

import math

import cv2
import numpy as np

from sidelight.engines.detections import Detection, distinct, from_box, width_worth_finding
from sidelight.engines.findings import DOUBTFUL, Findings
from sidelight.engines.views import SMALLEST_SIDE, Views
from sidelight.types import Box, Floats, Pixels
from sidelight.vision import align, light

PROMINENT = 0.55
"""A face at least this share of the largest one's width is no bystander."""
# The detector's confidence at a hint. Walls stay below the first, and most things below the last.
FAINT_HINT, HINT, STRONG_HINT = 0.035, 0.08, 0.2
_LARGEST_VIEW = 4096
_SMALLEST_FACE = 24
_ROLLS = (-38.0, 38.0)
_WHOLE_FRAME_CONFIDENCE = 0.3
_CLOSE_UPS_A_FACE = 9
# What a close-up must show, since it gives every face-like thing a second chance.
_CONFIRMED = 0.6
_CONFIRMED_UNCERTAINTY = 0.3


class Search:
    """One search of one picture. With `crowd` it wants every face; without, the largest and its rivals."""

    def __init__(self, views: Views, *, crowd: bool) -> None:
        self._views = views
        self._detector = views.detector
        self._longest = views.longest
        self._crowd = crowd
        self._found = Findings(views)

    def run(self) -> Findings:
        found, scale = self._found, self._views.first_scale
        view = self._views.whole(scale)
        dark = light.is_dark(view)
        self._look(view, scale)
        if not found.faces and light.is_blank(view):
            return found
        if not found.has_clear_face or (dark and found.widest < self._longest / 6):
            self._look_in_other_light(view, scale)
        if not found.has_clear_face:
            self._look_from_further_back()

        finest = self._finest_scale()
        while scale < 0.9 * finest and (wanted := self._next_width(scale)):
            reached = self._detector.smallest_face / scale
            scale = min(max(self._detector.smallest_face / wanted, 1.4 * scale), 4 * scale, finest)
            finer = light.lifted(self._views.whole(scale)) if dark else self._views.whole(scale)
            for detection in self._candidates(finer, align.scaling(1 / scale), widest=0.9 * reached * scale):
                found.consider_if_new(detection)
        if not found.faces and scale < 0.9 * finest:
            self._look_where_there_is_detail(view, min(3 * scale, finest))
        if self._detector.gives_hints:
            self._look_closer(smaller_than=3 * self._detector.smallest_face / scale)
        if not found.faces and self._expects_face(wider_than=self._longest / 20):
            self._look_rolled()
        return found

    def _expects_face(self, wider_than: float = math.inf) -> bool:
        """Whether there is reason to try a costly view, or no way to tell."""
        if self._found.faces or self._views.is_crop or not self._detector.gives_hints:
            return True
        return any(hint.box.width > wider_than for hint in self._found.hints(STRONG_HINT))

    def _finest_scale(self) -> float:
        """Enough for the smallest useful face. A small picture is cheap to search at its own size too."""
        scale = self._detector.smallest_face / _SMALLEST_FACE
        if self._longest <= _LARGEST_VIEW / 2:
            scale = max(scale, 1)
        return min(scale, _LARGEST_VIEW / self._longest)

    def _next_width(self, scale: float) -> float | None:
        """The smallest face that the next view should show; None when the search is deep enough."""
        reached = self._detector.smallest_face / scale
        if not self._found.faces:
            wanted = max(reached / 2, width_worth_finding(self._longest))
        elif self._crowd:  # where some faces are near the limit, others are probably beyond it
            narrowest = min(face.box.width for face in self._found.faces)
            wanted = min(self._detector.worth_searching_to(self._longest), 0.5 * narrowest)
        else:
            wanted = PROMINENT * self._found.widest
        return wanted if wanted < 0.9 * reached else None

    def _look_in_other_light(self, view: Pixels, scale: float) -> None:
        if not self._expects_face() and (relit := light.with_hidden_tones(view)) is not None:
            self._look(relit, scale)
            if self._found.has_clear_face:
                return
        if self._expects_face():
            for relight in (light.lifted, light.flattened):
                self._look(relight(view), scale)
                if self._found.has_clear_face:
                    return

    def _look_from_further_back(self) -> None:
        """For a face that is coarse, or fills the frame, which detectors take for a part of something."""
        if self._views.is_hd_frame and not self._expects_face(wider_than=self._longest / 4):
            return
        scale = SMALLEST_SIDE / self._longest
        view = self._views.whole(scale)
        self._look(view, scale)
        if not self._expects_face(wider_than=self._longest / 3):
            return
        if not self._found.has_clear_face:
            self._look_in_other_light(view, scale)
        if self._found.widest < self._longest / 3:
            frame = Box(0, 0, self._views.picture.width, self._views.picture.height)
            self._found.consider(from_box(frame, _WHOLE_FRAME_CONFIDENCE))

    def _look_where_there_is_detail(self, view: Pixels, finer: float) -> None:
        """Where a picture is plain but for one part, a finer search of that part costs little."""
        part, zoom = light.part_with_detail(view), finer / self._views.first_scale
        if 0 < part.area * zoom**2 <= view.shape[0] * view.shape[1]:
            left, top = (max(int((edge - 4) * zoom), 0) for edge in part[:2])
            right, bottom = (int((edge + 4) * zoom) for edge in part[2:])
            to_picture = align.after(align.scaling(1 / finer), align.shifting(left, top))
            for detection in self._candidates(self._views.whole(finer)[top:bottom, left:right], to_picture):
                self._found.consider(detection)

    def _look_closer(self, smaller_than: float) -> None:
        """A small, shadowed or leaning face gives only a weak response, and a clear one in a close-up."""
        places = self._places_of_bystanders if self._found.faces else self._places_of_a_lone_face
        for detection in self._views.close_ups(places(smaller_than)):
            if detection and detection.confidence >= _CONFIRMED:
                self._found.consider(detection, most_uncertainty=_CONFIRMED_UNCERTAINTY)

    def _places_of_bystanders(self, smaller_than: float) -> list[tuple[Box, float]]:
        found = self._found
        boxes = [face.box for face in found.faces if face.confidence < DOUBTFUL and found.has_clear_face]
        boxes += [hint.box for hint in found.hints(HINT)]
        narrowest = 0 if self._crowd else 0.8 * PROMINENT * found.widest
        places = [(box, 0.0) for box in boxes if narrowest <= box.width < smaller_than]
        return places[: _CLOSE_UPS_A_FACE * len(found.faces)]

    def _places_of_a_lone_face(self, smaller_than: float) -> list[tuple[Box, float]]:
        faint = self._found.hints(FAINT_HINT)
        hidden = [hint for hint in faint if hint.box.width < smaller_than or self._views.is_dark_at(hint.box)]
        likely = self._found.hints(STRONG_HINT if self._views.is_hd_frame else HINT)
        leaning = sorted(likely, key=lambda hint: -hint.confidence * hint.box.width)[:2]
        places = [(hint.box, 0.0) for hint in distinct(hidden[:4] + leaning[:1])]
        return places + [(hint.box, roll) for hint in leaning for roll in _ROLLS]

    def _look_rolled(self) -> None:
        scale = max(self._views.glance_scale, self._views.first_scale if self._views.is_crop else 0)
        view = self._views.whole(scale)
        height, width = view.shape[:2]
        for degrees in _ROLLS:
            roll = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1).astype(np.float32)
            for detection in self._detector(np.asarray(cv2.warpAffine(view, roll, (width, height)))):
                self._found.consider(
                    detection.mapped(align.after(align.scaling(1 / scale), align.inverse(roll)))
                )

    def _look(self, view: Pixels, scale: float) -> None:
        for detection in self._candidates(view, align.scaling(1 / scale)):
            self._found.consider(detection)

    def _candidates(self, view: Pixels, to_picture: Floats, widest: float = math.inf) -> list[Detection]:
        responses = [each.mapped(to_picture) for each in self._detector(view, widest, hints=True)]
        self._found.note(responses)
        return [each for each in responses if each.confidence >= self._detector.least_confidence]
