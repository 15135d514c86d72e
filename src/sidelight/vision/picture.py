"""An opened picture, whose pixels are decoded on demand and count against the process's budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import Image

from sidelight.errors import ImageError, ImageTooLargeError
from sidelight.types import Pixels
from sidelight.vision.budget import BUDGET

_KEPT_PIXELS = 3_300_000
"""A decode up to this size is kept between calls: a phone's 12 megapixels at half size, or a 1080p frame."""
_THUMBNAIL = (64, 64)
# EXIF orientations 5 to 8 need a transpose; then this is the code for cv2.flip.
_FIRST_TRANSPOSED = 5
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Picture:
    """`width` and `height` are as displayed, and `label` names it in messages. It is for one thread."""

    def __init__(
        self,
        label: str,
        stored_size: tuple[int, int],
        decode: Callable[[int], Pixels],
        orientation: int = 1,
        reductions: Sequence[int] = (1,),
        *,
        one_channel: bool = False,
        held: bool = False,
    ) -> None:
        """`decode` takes one of `reductions`. `held` says that the caller already holds all the pixels."""
        self.label = label
        self.width, self.height = stored_size[::-1] if orientation >= _FIRST_TRANSPOSED else stored_size
        self.one_channel = one_channel
        self._decode = decode
        self._orientation = orientation
        self._reductions = reductions
        self._held = held
        self._decoded: dict[int, Pixels] = {}
        self._thumbnail: Pixels | None = None
        self._in_hand = False

    @contextmanager
    def in_hand(self) -> Iterator["Picture"]:
        """Wait until the process has room for this picture's pixels, and free large ones afterwards."""
        if self._in_hand or self._held or self.width * self.height <= _KEPT_PIXELS:
            yield self
            return
        with BUDGET.reserved(self.width * self.height):
            self._in_hand = True
            try:
                yield self
            finally:
                self._in_hand = False
                self._decoded = {
                    step: pixels for step, pixels in self._decoded.items() if pixels.size <= 3 * _KEPT_PIXELS
                }

    def pixels(self, at_least: float = 1.0) -> Pixels:
        """The whole picture, upright, at a scale of `at_least` or more. Don't write to it: it is shared.

        Even at an eighth of its size a JPEG takes two thirds of the time, so ask once and generously.
        """
        enough = [step for step in self._reductions if step * at_least <= 1] or [self._reductions[0]]
        reduction = max([step for step in enough if step in self._decoded] or enough)
        if reduction in self._decoded:
            return self._decoded[reduction]
        with self.in_hand(), reading(self.label):
            pixels = self._decoded[reduction] = _upright(self._decode(reduction), self._orientation)
            if self._thumbnail is None:
                self._thumbnail = np.asarray(cv2.resize(pixels, _THUMBNAIL, interpolation=cv2.INTER_NEAREST))
            return pixels

    def rotated(self, quarters: int) -> "Picture":
        """The same picture, rotated anticlockwise as `numpy.rot90` does. Use it while this one is in hand."""
        size = (self.height, self.width) if quarters % 2 else (self.width, self.height)

        def decode(reduction: int) -> Pixels:
            return rotated(self.pixels(1 / reduction), quarters)

        return Picture(self.label, size, decode, 1, self._reductions, held=True)

    def levels(self) -> tuple[float, float]:
        """The brightness, from 0 to 1, of its median pixel and of its brightest part, leaving out lamps."""
        if self._thumbnail is None:
            self.pixels(0)
        median, brightest = np.quantile(np.mean(np.asarray(self._thumbnail), axis=2), (0.5, 0.97)) / 255
        return float(median), float(brightest)


def rotated(pixels: Pixels, quarters: int) -> Pixels:
    """Like `numpy.rot90`, but contiguous and several times as fast."""
    return np.asarray(cv2.rotate(pixels, _ROTATIONS[quarters % 4])) if quarters % 4 else pixels


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Turns whatever a decoder raises into an ImageError that names the input."""
    try:
        yield
    except ImageError:
        raise
    except Image.DecompressionBombError as error:
        raise ImageTooLargeError(f"cannot read {label}: it is past the limit on pixels") from error
    except OSError as error:
        # The original repeats the whole file name, which may be anything that the caller passed.
        cause = error.strerror or str(error).strip() or "it is damaged"
        raise ImageError(f"cannot read {label}: {cause}") from (None if error.filename else error)
    except Exception as error:  # on damaged input, decoders raise nearly every built-in type
        raise ImageError(f"cannot read {label}: {str(error).strip() or 'it is damaged'}") from error


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """The pixels are a fresh decode unless the orientation is 1, so they can be flipped in place."""
    if orientation >= _FIRST_TRANSPOSED:
        pixels = np.asarray(cv2.transpose(pixels))
    if orientation in _FLIPS:
        cv2.flip(pixels, _FLIPS[orientation], pixels)
    return pixels
