"""The `angle-mlp` gallery method."""

from collections.abc import Sequence

import numpy as np

from sidelight.estimators import AngleAwareVerifier, AngleFeatures
from sidelight.methods.grey_face import DETAILED_SIZE, edge_directions, grey_face
from sidelight.papers.held_out import Distances, HeldOutMethod, labelled
from sidelight.types import Floats, Sample
from sidelight.vision.dark_parts import find_dark_parts

COMPONENTS = 40
SHRINKAGE = 0.1
ALPHA = 10


def tuned_verifier() -> AngleAwareVerifier:
    """The setting beyond the paper, for `edge_directions` in place of pixels.

    Edge directions do not change with brightness, so the plain system is enough. Whitened components give
    the same distances as independent ones, sooner.
    """
    return AngleAwareVerifier(
        n_components=COMPONENTS, basis="whitened", shrinkage=SHRINKAGE, metric="cosine", alpha=ALPHA
    )


class AngleMlpMethod(HeldOutMethod):
    """A template is the twelve angle features and the face's edge directions.

    The shared basis changes as people come and go, so every network is trained anew, in one batch.
    """

    name = "angle-mlp"
    version = 1

    def _template(self, sample: Sample) -> Floats:
        angles = AngleFeatures().fit_transform(find_dark_parts(sample).in_face_heights[None])[0]
        return np.concatenate([angles, edge_directions(grey_face(sample, DETAILED_SIZE))])

    def _learn(self, people: Sequence[Floats]) -> Distances:
        return tuned_verifier().fit(*labelled(people)).distances
