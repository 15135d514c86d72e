"""The `rings` gallery method."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from sidelight.estimators import FuzzyMinMaxClassifier, LargestEntryScaler, RingFeatures, average_left_right
from sidelight.methods.grey_face import SIZE, evened, grey_face
from sidelight.papers.held_out import Distances, HeldOutMethod, labelled
from sidelight.types import Floats, LightSide, Sample, Scores

ARCS = 8
_SIDES = {LightSide.LEFT: -1, LightSide.EVEN: 0, LightSide.RIGHT: 1}
_CONDITIONS = 3
"""A template starts with the light's side, the yaw and the pitch."""
_SAME_POSE = 15
"""Degrees."""
THETA = 0.022
"""What the paper's search found. Searching here gives each person one wide box, which lets strangers in."""


@cache
def _rings() -> RingFeatures:
    return RingFeatures(centre="middle", arcs=ARCS).fit(np.zeros((1, SIZE, SIZE)))


class RingsMethod(HeldOutMethod):
    """A template is the evened face's six rings, each in eight mirrored arcs, with its light and angle."""

    name = "rings"
    version = 1
    steepest = 7

    def _template(self, sample: Sample) -> Floats:
        face = sample.face
        arcs = _rings().transform(evened(grey_face(sample))[None])[0]
        return np.concatenate([(_SIDES[face.light.side], face.yaw, face.pitch), arcs])

    def _learn(self, people: Sequence[Floats]) -> Distances:
        vectors, owners = labelled([training_vectors(templates) for templates in people])
        scaler = LargestEntryScaler().fit(vectors)
        network = FuzzyMinMaxClassifier(THETA, gamma=1).fit(scaler.transform(vectors), owners)

        def distances(probes: Floats) -> Scores:
            membership = network.membership(scaler.transform(probes[:, _CONDITIONS:]))
            # Undoing the scaling keeps the unit the same whoever is in the gallery.
            return np.asarray((1 - membership) * scaler.largest_)

        return distances


def training_vectors(templates: Floats) -> Floats:
    """Average each left-lit photo with the right-lit one nearest in angle; leave the rest as they are."""
    sides, angles = templates[:, 0], templates[:, 1:_CONDITIONS]
    left, right = np.flatnonzero(sides < 0), np.flatnonzero(sides > 0)
    poses = np.arange(len(templates))
    apart = cdist(angles[left], angles[right])
    while apart.size and apart.min() <= _SAME_POSE:
        row, column = np.unravel_index(apart.argmin(), apart.shape)
        poses[right[column]] = left[row]
        apart[row] = apart[:, column] = np.inf
    return average_left_right(templates[:, _CONDITIONS:], np.zeros(len(templates)), poses)[0]
