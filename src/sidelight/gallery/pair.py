"""One decision for two pictures, with no gallery."""

from sidelight.calibration.scale import verify_threshold
from sidelight.gallery.arguments import checked
from sidelight.gallery.core import default_engine
from sidelight.gallery.decisions import decide
from sidelight.gallery.recogniser import FaceInput, Recogniser, label_of_face
from sidelight.gallery.recognition import face_or_cause, faceless
from sidelight.gallery.roster import finite_scores
from sidelight.methods import DEFAULT_METHOD
from sidelight.types import Decision, FaceChoice, Outcome


@checked
def compare(
    a: FaceInput,
    b: FaceInput,
    *,
    face: FaceChoice | None = None,
    fmr: float = 1e-4,
    engine: str | None = None,
) -> Decision:
    """Do two pictures show the same person? Nothing is stored, and nothing is checked for prints.

    `a` is the reference, as if it were enrolled: it is an error if it has no usable face. `b` is the probe.
    """
    recogniser = Recogniser(engine or default_engine().name, DEFAULT_METHOD)
    reference = recogniser.check_reference(recogniser.portrait(a, face), label_of_face(a))
    probe = face_or_cause(recogniser.portrait, b, face)
    if isinstance(probe, Outcome):
        return faceless(probe, fmr)
    matcher = recogniser.method.fit([recogniser.reference_template(reference)[None]])
    score = finite_scores(matcher, recogniser.templates([probe])).item()
    return decide(probe.face, [(None, score)], verify_threshold(fmr))
