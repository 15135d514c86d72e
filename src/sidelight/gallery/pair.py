"""One decision for two pictures, with no gallery."""

from sidelight.calibration.scale import verify_threshold
from sidelight.errors import NoFaceError, SeveralFacesError
from sidelight.gallery.arguments import checked
from sidelight.gallery.core import default_engine
from sidelight.gallery.decisions import decide
from sidelight.gallery.recogniser import FaceInput, Recogniser, label_of_face
from sidelight.gallery.recognition import faceless, portrait
from sidelight.gallery.roster import finite_scores
from sidelight.methods import DEFAULT_METHOD
from sidelight.quality.advice import explain_no_face
from sidelight.types import Decision, FaceChoice, Outcome, Sample
from sidelight.vision.decode import open_picture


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
    reference = recogniser.check_reference(portrait(recogniser, a, face), label_of_face(a))
    if not isinstance(b, Sample):
        picture = open_picture(b)
        try:
            b = portrait(recogniser, picture, face)
        except SeveralFacesError:
            return faceless(Outcome.SEVERAL_FACES, fmr)
        except NoFaceError:
            return faceless(explain_no_face(picture)[0], fmr)
    matcher = recogniser.method.fit([recogniser.reference_template(reference)[None]])
    score = finite_scores(matcher, recogniser.templates([b])).item()
    return decide(b.face, [(None, score)], verify_threshold(fmr))
