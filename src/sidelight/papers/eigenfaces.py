"""The `eigenfaces` gallery method."""

from collections.abc import Sequence

import numpy as np

from sidelight.estimators import Eigenfaces
from sidelight.methods.grey_face import evened, grey_face
from sidelight.papers.held_out import Distances, HeldOutMethod, labelled
from sidelight.types import Floats, Sample

COMPONENTS = 80
SHRINKAGE = 0.1


def tuned_eigenfaces() -> Eigenfaces:
    """The setting beyond the paper, for `evened` faces."""
    return Eigenfaces(COMPONENTS, whiten=True, shrinkage=SHRINKAGE, metric="cosine")


class EigenfacesMethod(HeldOutMethod):
    """A template is the evened 24x24 face. The eigenfaces are fitted anew as people come and go."""

    name = "eigenfaces"
    version = 1

    def _template(self, sample: Sample) -> Floats:
        return evened(grey_face(sample)).ravel()

    def _learn(self, people: Sequence[Floats]) -> Distances:
        # Each photo stands for its owner, beside their mean: a mean of unlike views is close to none of them.
        faces, owners = labelled([np.vstack([own, own.mean(axis=0)]) for own in people])
        eigenfaces = tuned_eigenfaces().fit(faces, np.arange(len(faces)))
        starts = np.searchsorted(owners, np.arange(len(people)))
        return lambda probes: np.minimum.reduceat(eigenfaces.distances(probes), starts, axis=1)
