"""The false-match scale: a score is -log10 of the chance that a stranger would score as high."""

import math


def verify_threshold(fmr: float) -> float:
    return -math.log10(fmr)


def best_of(score: float, tries: int) -> float:
    """What the best of several tries is worth. The union bound holds however the tries are related."""
    return score - math.log10(max(tries, 1))


def identify_threshold(fmr: float, fpir: float, people: int) -> float:
    """The bar at which a stranger is named with chance `fpir`; never below the bar of `verify`."""
    return max(verify_threshold(fmr), verify_threshold(fpir / max(people, 1)))
