"""The views of a picture that the search shows to a detector: whole, or as a sheet of close-ups."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from sidelight.engines.detections import Detection, Detector
from sidelight.types import Box, Floats, Pixels
from sidelight.vision import align, light
from sidelight.vision.picture import Picture

FIRST_SIDE = 320
"""The longer side of the first view."""
SMALLEST_SIDE = 128
_FACES_ACROSS_A_GLANCE = 40 / 3
_WIDESCREEN = 1.7
_LONGEST_SMALL_FRAME = 900
_LONGEST_HD_FRAME = 2000
_SMALLEST_CLOSE_UP = 64
_FACE_SHARE = 0.52
"""How much of a close-up's side its face takes."""


class Views:
    """One picture, as one detector sees it."""

    def __init__(self, picture: Picture, detector: Detector) -> None:
        self.picture = picture
        self.detector = detector
        self.longest = max(picture.width, picture.height)
        self.first_scale = min(FIRST_SIDE, max(self.longest, SMALLEST_SIDE)) / self.longest
        self._halves: dict[int, Pixels] = {}

    @property
    def is_crop(self) -> bool:
        """A picture this small is nearly always a face that someone cut out."""
        return self.longest <= FIRST_SIDE

    @property
    def is_hd_frame(self) -> bool:
        """720p or 1080p video. Its search for small faces leaves no time for looks that no hint calls for."""
        widescreen = self.longest > _WIDESCREEN * min(self.picture.width, self.picture.height)
        return widescreen and _LONGEST_SMALL_FRAME < self.longest <= _LONGEST_HD_FRAME

    @property
    def is_photo(self) -> bool:
        """Too large for a video frame of its shape. A photo gets only one chance, so it gets finer looks."""
        return self.longest > _LONGEST_SMALL_FRAME and not self.is_hd_frame

    @property
    def glance_scale(self) -> float:
        """For a look that may well be in vain."""
        side = _FACES_ACROSS_A_GLANCE * self.detector.smallest_face * (2 if self.is_photo else 1)
        return min(side / self.longest, 2)

    def whole(self, scale: float) -> Pixels:
        pixels = self._at_least(scale)
        return align.resized(pixels, scale * self.picture.width / pixels.shape[1])

    def is_dark_at(self, box: Box) -> bool:
        pixels = self._at_least(self.first_scale / 2)
        left, top, right, bottom = (
            max(round(edge * pixels.shape[1] / self.picture.width), 0) for edge in box
        )
        part = pixels[top : bottom + 1, left : right + 1]
        return bool(part.size) and light.is_dark(part)

    def close_ups(self, places: Sequence[tuple[Box, float]]) -> list[Detection | None]:
        """The face at each place, rotated by so many degrees anticlockwise, from one detection."""
        if not places:
            return []
        side = max(_SMALLEST_CLOSE_UP, 2 * self.detector.smallest_face + 8)
        columns = math.ceil(math.sqrt(len(places)))
        sheet = np.zeros((math.ceil(len(places) / columns) * side, columns * side, 3), np.uint8)
        matrices = [_framing(box, degrees, side) for box, degrees in places]
        for index, matrix in enumerate(matrices):
            top, left = (side * each for each in divmod(index, columns))
            sheet[top : top + side, left : left + side] = self._close_up(matrix, side)

        best: list[Detection | None] = [None] * len(places)
        for found in reversed(self.detector(sheet, widest=side)):
            (column, x), (row, y) = (divmod(value, side) for value in found.box.centre)
            index = int(row * columns + column)
            if max(abs(x / side - 0.5), abs(y / side - 0.5)) < 0.3 and 0 <= index < len(places):
                in_cut = found.mapped(align.shifting(-column * side, -row * side))
                best[index] = in_cut.mapped(align.inverse(matrices[index]))
        return best

    def cut(self, matrix: Floats, side: int) -> Pixels:
        """Like `align.cut`, but quicker, as it starts from a picture that is already halved."""
        pixels = self._at_least(0.8 * align.scale_of(matrix))
        return align.warp_reduced(pixels, self.picture.width, matrix, side)

    def _close_up(self, matrix: Floats, side: int) -> Pixels:
        cut = self.cut(matrix, side)
        face = cut[side // 3 : -side // 3, side // 3 : -side // 3]
        return light.lifted(cut) if light.is_dark(face) else light.stretched(cut)

    def _at_least(self, scale: float) -> Pixels:
        """The picture, halved as often as this scale allows. That is slow, so the halves are kept."""
        # Asking for a quarter at least spares a large JPEG a second decode when the face is cut out.
        pixels = self.picture.pixels(min(max(scale, 0.25), 1))
        while pixels.shape[1] >= 2 * scale * self.picture.width and min(pixels.shape[:2]) > 1:
            if pixels.shape[1] not in self._halves:
                self._halves[pixels.shape[1]] = align.halved(pixels)
            pixels = self._halves[pixels.shape[1]]
        return pixels


def _framing(box: Box, degrees: float, side: int) -> Floats:
    matrix = cv2.getRotationMatrix2D(box.centre, degrees, _FACE_SHARE * side / math.sqrt(max(box.area, 1)))
    matrix[:, 2] += np.subtract(side / 2, box.centre)
    return np.asarray(matrix, np.float32)
