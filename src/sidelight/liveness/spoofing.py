"""Tells a live face from a print or a screen, from one frame or a few."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from sidelight.errors import InvalidArgumentError
from sidelight.liveness.minifasnet import live_chances
from sidelight.liveness.weights import NO_WEIGHTS, available
from sidelight.types import Liveness, LivenessMode, Obstacle, Sample, Surroundings
from sidelight.vision.surroundings import BOX_SCALES, SMALLEST_FRAME, VIEW_SIZE

FRAMES_READ = 3
_LIVE = 0.15

_UNFIT_PICTURE = Liveness(
    None,
    f"The check for prints needs a colour camera's whole frame, at least {SMALLEST_FRAME} pixels long.",
    Obstacle.PICTURE,
)
_GREY = Liveness(
    False, "The face has no colour, as in a grey print or in infrared light.", Obstacle.NO_COLOUR
)


def check_frames(samples: Sequence[Sample], mode: LivenessMode = "auto") -> Liveness:
    """Whether these frames of one person, the best first, show a live face."""
    check_mode(mode)
    if mode == "off":
        return Liveness(None, "The check for prints is off.")
    if not available():
        return Liveness(None, NO_WEIGHTS, Obstacle.NO_WEIGHTS)
    frames = [sample.surroundings for sample in samples if sample.surroundings][:FRAMES_READ]
    if not frames:
        return _UNFIT_PICTURE
    if frames[0].colourless:
        return _GREY
    if np.mean([live_score(frame) for frame in frames]) < _LIVE:
        return Liveness(False, "The face looks like a print or a screen.")
    # Other frames cannot vouch for the one that was recognised.
    return Liveness(True) if samples[0].surroundings else _UNFIT_PICTURE


def refuses(result: Liveness, mode: LivenessMode, *, trusted_camera: bool = True) -> bool:
    """Whether a face that matches is `not_live`. An untrusted sender could choose a picture to be skipped."""
    if mode == "off" or result.passed:
        return False
    return (
        result.checked or mode == "required" or not (trusted_camera or result.obstacle is Obstacle.NO_WEIGHTS)
    )


def check_mode(mode: object) -> None:
    if not isinstance(mode, str) or mode not in get_args(LivenessMode):
        raise InvalidArgumentError("liveness must be 'auto', 'required' or 'off'.")


def live_score(frame: Surroundings) -> float:
    return float(live_chances(np.stack(frame.views)).mean())


def warm_up() -> None:
    """Load the networks now, if their weights can be had."""
    if available():
        live_chances(np.zeros((len(BOX_SCALES), VIEW_SIZE, VIEW_SIZE, 3), np.uint8))
