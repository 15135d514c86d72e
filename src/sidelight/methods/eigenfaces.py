"""The `eigenfaces` gallery method."""

from collections.abc import Sequence

from sidelight.estimators import Eigenfaces
from sidelight.methods.grey_face import evened, grey_face
from sidelight.methods.held_out import Distances, HeldOutMethod, labelled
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
        return tuned_eigenfaces().fit(*labelled(people)).distances
