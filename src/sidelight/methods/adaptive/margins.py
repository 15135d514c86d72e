"""Which pairs pay for caution: two clear faces, which can afford it, and two poor ones, which need it.

A good reference and a hard probe pay for neither.
"""

import numpy as np

from sidelight.methods.adaptive.templates import DAMAGE, MEASURES, RETOUCH, Measures, utility
from sidelight.types import Floats

_HARD_PAIR, _EASY_PAIR = 0.25, 0.85
_POOR_FACE = 0.75
_ORDINARY_DAMAGE = 0.015
_DAMAGE_ALLOWED_FOR = np.array(Measures(small=0.1, dark=0.04), np.float32)
_DEVIATIONS_PER_UTILITY = 3
_DEVIATIONS_PER_DAMAGE = 40
"""Several times what known kinds of damage need, since the measure falls short on kinds that it never met."""
_RETOUCHES, _DEVIATIONS_FOR_THEM = (0.01, 0.07, 0.35), (0, 2.5, 7)
"""It flattens, because a real face can look somewhat retouched in every photo and must still be let in."""


def ease(probes: Floats, references: Floats) -> Floats:
    """From 0 to 1: the share that each pair pays of the margin for clear faces."""
    both = np.outer(utility(probes), utility(references))
    return np.asarray(np.clip((both - _HARD_PAIR) / (_EASY_PAIR - _HARD_PAIR), 0, 1))


def shared_flaws(probes: Floats, references: Floats) -> Floats:
    """In standard deviations. Two poor pictures from one camera are more alike than a fit on others shows."""
    poor = _DEVIATIONS_PER_UTILITY * (_POOR_FACE - np.maximum.outer(utility(probes), utility(references)))
    damaged = np.minimum.outer(_excess_damage(probes), _excess_damage(references))
    retouched = np.minimum.outer(_retouch_margins(probes), _retouch_margins(references))
    return np.asarray(np.maximum(poor, 0) + _DEVIATIONS_PER_DAMAGE * damaged + retouched)


def _retouch_margins(templates: Floats) -> Floats:
    return np.interp(templates[:, RETOUCH], _RETOUCHES, _DEVIATIONS_FOR_THEM).astype(np.float32)


def _excess_damage(templates: Floats) -> Floats:
    """What a small or dark face lacks is left out, since the fitted impostor distribution allows for it."""
    expected = _ORDINARY_DAMAGE + templates[:, MEASURES] @ _DAMAGE_ALLOWED_FOR
    return np.asarray(np.maximum(templates[:, DAMAGE] - expected, 0))
