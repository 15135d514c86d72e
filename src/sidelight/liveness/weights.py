"""Where the anti-spoofing networks' weights come from."""

import contextlib
import os
from pathlib import Path

from sidelight.engines.weights import Weights, WeightsUnavailableError, checked, file_state

_SOURCE = (
    "https://raw.githubusercontent.com/minivision-ai/Silent-Face-Anti-Spoofing/"
    "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models"
)
WEIGHTS = (
    Weights(
        f"{_SOURCE}/2.7_80x80_MiniFASNetV2.pth",
        "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
        1_849_453,
    ),
    Weights(
        f"{_SOURCE}/4_0_0_80x80_MiniFASNetV1SE.pth",
        "84ee1d37d96894d5e82de5a57df044ef80a58be2b218b5ed7cdfd875ec2f5990",
        1_856_130,
    ),
)
NO_WEIGHTS = (
    "The anti-spoofing weights cannot be had. Go online with HF_HUB_OFFLINE unset, or put "
    "2.7_80x80_MiniFASNetV2.pth and 4_0_0_80x80_MiniFASNetV1SE.pth in the folder that SIDELIGHT_MODELS names."
)

_known: dict[object, tuple[Path, object]] = {}


def files() -> tuple[Path, ...]:
    """The checked files, downloaded first if need be."""
    return tuple(map(_checked_once, WEIGHTS))


def available() -> bool:
    """Whether the weights are present or can be downloaded. Damaged ones raise ModelError."""
    try:
        files()
    except WeightsUnavailableError:
        return False
    return True


def _checked_once(weights: Weights) -> Path:
    """Hashing takes longer than the check for prints, so it is repeated only for a file that has changed."""
    place = weights, os.environ.get("SIDELIGHT_MODELS"), os.environ.get("SIDELIGHT_CACHE")
    path, state = _known.get(place, (None, None))
    if path is None or _state(path) != state:
        path = checked(weights)
        _known[place] = path, _state(path)
    return path


def _state(path: Path) -> object:
    with contextlib.suppress(OSError):
        return file_state(path)
    return None
