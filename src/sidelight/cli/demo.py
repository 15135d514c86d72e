"""`sidelight demo`: the main job, on a public-domain portrait that ships in Matplotlib."""

from __future__ import annotations

import importlib.util
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sidelight.cli.common import EngineOption, JsonOption, Status, open_gallery
from sidelight.cli.decisions import colour_of, decision_json, verdict_text
from sidelight.cli.output import print_json, say

if TYPE_CHECKING:
    from sidelight.types import Face, Pixels

_NAME = "Grace Hopper"
_TILT_DEGREES = 20
_SHADOW = 0.12


def demo(engine: EngineOption = None, as_json: JsonOption = False) -> None:
    """See it work; needs no input and keeps nothing."""
    portrait = _package_folder("matplotlib") / "mpl-data" / "sample_data" / "grace_hopper.jpg"
    stranger = Path(__file__).with_name("average-face.jpg")
    with (
        tempfile.TemporaryDirectory() as folder,
        open_gallery(str(Path(folder, "demo.db")), create=True, engine=engine) as gallery,
    ):
        face = gallery.enroll(_NAME, portrait).added[0].face
        genuine = gallery.verify(_NAME, _side_lit_and_tilted(portrait, face))
        impostor = gallery.verify(_NAME, stranger)
        engine = gallery.engine_name

    attempts = {
        f"Her portrait, lit from one side and tilted by {_TILT_DEGREES} degrees": genuine,
        "A stranger (the average of many faces), claiming to be her": impostor,
    }
    if as_json:
        shown = [{"picture": picture, **decision_json(decision)} for picture, decision in attempts.items()]
        print_json({"engine": engine, "enrolled": _NAME, "attempts": shown})
    else:
        say(f"Enrolled {_NAME} from one portrait, with the {engine} engine.")
        for picture, decision in attempts.items():
            say()
            say(f"{picture}:")
            say(f"  {verdict_text(decision)}", colour=colour_of(decision))
        say()
        say("A score of 4 means that 1 stranger in 10,000 would score as high; 5 means 1 in 100,000.")
        say("Now try your own: `sidelight enroll NAME PHOTO`, then `sidelight verify NAME OTHER_PHOTO`.")
    raise typer.Exit(Status.DONE if genuine.accepted and not impostor.accepted else Status.ERROR)


def _package_folder(package: str) -> Path:
    """Found without importing the package, which would take longer than the demo."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise FileNotFoundError(f"the demo's portrait comes with {package}, which is not installed")
    return Path(spec.origin).parent


def _side_lit_and_tilted(portrait: Path, face: Face) -> Pixels:
    import numpy as np
    from PIL import Image

    from sidelight.vision.decode import open_picture

    pixels = open_picture(portrait).pixels()
    light = np.interp(np.arange(pixels.shape[1]), (face.box.left, face.box.right), (1.0, _SHADOW))
    side_lit = Image.fromarray((pixels * light[:, None]).astype(np.uint8))
    return np.asarray(side_lit.rotate(_TILT_DEGREES, Image.Resampling.BICUBIC, center=face.box.centre))
