"""Score normalisation: learns from a gallery's own people how near impostors come to each of them.

People who share a camera, an age or an ancestry are more alike than the fitted impostor distribution says.
Everything here is in that distribution's standard deviations.
"""

import numpy as np

from sidelight.types import Floats, Scores

_SAME_PERSON = 4.5
"""A pair that stands this far above the usual one is taken for one person under two names, and left out."""
_NEAREST_STRANGERS = 8
"""No camera makes strangers this alike."""
_SAME_CAMERA = 0.4
"""Two faces whose widths differ by more than this, as a logarithm, likely came from different cameras."""
_LOG_WIDTHS = np.arange(0, 8, 0.2, dtype=np.float32)
_TAIL_EMPHASIS = 1.5
"""In a person's crowding, each further deviation makes a neighbour count e to this power times more."""
_LEAST_MARGIN = 0.65
"""As a share of the prior."""
_CLOSE_UP_MARGINS = np.interp(_LOG_WIDTHS, np.log([80, 130]), [0, 0.45])
"""More for large faces from a camera that the gallery knows little of. One webcam makes people very alike."""

# How much evidence it takes to move each estimate half of the way from where it starts.
_PAIRS_FOR_MEAN = 14
_PAIRS_FOR_VARIANCE = 400
_PEOPLE_FOR_CROWDING = 60


class Cohort:
    """A sample of the gallery. It speaks only for people whose photos could be from the same cameras."""

    def __init__(self, among_them: Floats, log_widths: Floats, prior: float) -> None:
        """`among_them` holds everyone's standard scores against everyone. With no pair, `prior` stands."""
        self._prior = prior
        self._log_widths = log_widths
        others = ~np.eye(len(among_them), dtype=bool)
        # Duplicates must not pass for the usual pair: the limit keeps out most, and the zeros the rest.
        plausible = among_them[others & (among_them < _NEAREST_STRANGERS)]
        usual = float(np.median(np.append(plausible, np.zeros(30))))
        self._same_person = _SAME_PERSON + max(usual, 0)
        impostors = others & (among_them < self._same_person)
        weights = self._same_camera(_LOG_WIDTHS)
        # Each pair is in the matrix twice.
        pairs, total, squares = (
            ((weights @ (impostors * term)) * weights).sum(axis=1) / 2
            for term in (np.float32(1), among_them, np.square(among_them))
        )
        self._means = (total + prior * _PAIRS_FOR_MEAN) / (pairs + _PAIRS_FOR_MEAN)
        self._close_up_margins = _CLOSE_UP_MARGINS * _PAIRS_FOR_MEAN / (pairs + _PAIRS_FOR_MEAN)
        scatter = squares - total**2 / (pairs + 1e-9)
        # Poor faces are given a wider deviation than they show, for their long tail; this must not undo it.
        self._variances = np.maximum((scatter + _PAIRS_FOR_VARIANCE) / (pairs + _PAIRS_FOR_VARIANCE), 1)

    def crowding(self, against_cohort: Floats, log_widths: Floats) -> Scores:
        """The shift of the mean that would give each person as many near neighbours as they have here.

        The cohort may include the person. Having few neighbours lowers nobody's bar.
        """
        mean, variance = self._moments(log_widths)
        weights = self._same_camera(log_widths) * (against_cohort < self._same_person)
        people = weights.sum(axis=1) + 1e-9
        centred = np.minimum(against_cohort, self._same_person) - mean[:, None]
        nearness = (weights * np.exp(_TAIL_EMPHASIS * centred)).sum(axis=1) / people
        shift = np.log(np.maximum(nearness, 1)) / _TAIL_EMPHASIS - _TAIL_EMPHASIS * variance / 2
        return np.asarray(np.maximum(shift, 0) * people / (people + _PEOPLE_FOR_CROWDING))

    def normalised(self, standard_scores: Scores, log_widths: Floats, ease: Floats) -> Scores:
        """For (probes, references). Each pair pays its `ease`, from 0 to 1, of a margin.

        The margin is for look-alikes whom the gallery lacks, and takes the mean at least to the prior.
        """
        mean, variance = self._moments(log_widths)
        margin = np.maximum(self._prior - mean, _LEAST_MARGIN * self._prior)
        margin += np.interp(log_widths, _LOG_WIDTHS, self._close_up_margins)
        return np.asarray((standard_scores - mean - ease * margin) / np.sqrt(variance))

    def _moments(self, log_widths: Floats) -> tuple[Scores, Scores]:
        return np.interp(log_widths, _LOG_WIDTHS, self._means), np.interp(
            log_widths, _LOG_WIDTHS, self._variances
        )

    def _same_camera(self, log_widths: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * np.square((log_widths[:, None] - self._log_widths) / _SAME_CAMERA)))
