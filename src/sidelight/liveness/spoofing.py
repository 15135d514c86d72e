"""Tells a live face from a print or a screen, from one frame or a few."""

import statistics
from collections.abc import Sequence
from typing import get_args

import numpy as np

from sidelight.errors import InvalidArgumentError
from sidelight.liveness.lighting import evenly_lit
from sidelight.liveness.minifasnet import live_log_odds
from sidelight.liveness.weights import NO_WEIGHTS, available
from sidelight.types import Box, Liveness, LivenessMode, Obstacle, Pixels, Sample, Surroundings
from sidelight.vision.surroundings import BOX_SCALES, SMALLEST_FRAME, VIEW_SIZE

FRAMES_READ = 3
# In log-odds of "live". The networks are far surer of prints than of live faces, so the bar is below zero.
_BAR = -4.0
_CLEARLY_LIVE = 0.0
_CLEARLY_FLAT = -9.0
_FILLS_THE_FRAME = 0.7
_TOO_CLOSE, _CUT_OFF = 1.5, 2.5
"""How far the bar rises for a face that fills the frame or runs out of it, which hides a print's edges."""
_DIM_VIEW = 45
_DIM_ALLOWANCE = 0.5
"""Brightening a dim frame brings out its compression, which makes every face look more like a print."""
_DARK_VIEW = 15
_IN_THE_DARK = 1.0
"""So few grey levels hide a print's texture, and an attacker can switch the light off."""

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
    if statistics.median(map(live_margin, frames)) < 0:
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


def live_margin(frame: Surroundings) -> float:
    """Above zero for a live face. The second network runs only where the first is in doubt."""
    log_odds = live_log_odds(0, evenly_lit(frame.views[0], frame.boxes[0]))
    if _CLEARLY_FLAT < log_odds < _CLEARLY_LIVE:
        log_odds = (log_odds + live_log_odds(1, evenly_lit(frame.views[1], frame.boxes[1]))) / 2
    return log_odds - _bar(frame.views[0], frame.boxes[0])


def _bar(view: Pixels, face: Box) -> float:
    if min(face) < 0 or max(face) > VIEW_SIZE:
        return _BAR + _CUT_OFF
    if face.height > _FILLS_THE_FRAME * VIEW_SIZE:
        return _BAR + _TOO_CLOSE
    level = view[::4, ::4].mean()
    if level < _DARK_VIEW:
        return _BAR + _IN_THE_DARK
    return _BAR - _DIM_ALLOWANCE if level < _DIM_VIEW else _BAR


def warm_up() -> None:
    """Load the networks now, if their weights can be had."""
    if available():
        for network in range(len(BOX_SCALES)):
            live_log_odds(network, np.zeros((VIEW_SIZE, VIEW_SIZE, 3), np.uint8))
