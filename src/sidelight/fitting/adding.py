"""The steps of adding an engine. Nothing appears under its name until all of them have passed."""

import contextlib
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from sidelight.engines import BEST_ENGINE, Engine, choose_engine, engine_names, load_engine, read_record
from sidelight.engines.batch import in_parallel
from sidelight.engines.catalogue import BUILT_IN, NAME, added_engines_folder, forget_compiled
from sidelight.engines.own_network import NotAnEmbedderError, read_signature
from sidelight.engines.record import Record
from sidelight.engines.weights import SFACE
from sidelight.errors import ImageError, InvalidArgumentError, NotEnoughDataError, UnusableFaceError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, by_person
from sidelight.evaluation.protocols import first_photos
from sidelight.evaluation.results import Evaluation, Options
from sidelight.evaluation.run import Progress, evaluate
from sidelight.fitting.drafts import copy_network, draft_for, draft_like
from sidelight.fitting.input_search import Overrides
from sidelight.fitting.people import LEAST_HELD_OUT, affordable_photos, split
from sidelight.methods.adaptive.fitting import Observed, fit, observe_for_fitting
from sidelight.types import FaceChoice, Sample

CHECKED_RATE = 1e-3
"""The lowest false match rate that a few hundred people can confirm."""
_PHOTOS_A_TRIAL_PAIR = 20


@dataclass(frozen=True)
class Added:
    record: Record
    fitted_on: DataSet
    evaluation: Evaluation
    """Of the new engine and then of sface, on the people who were kept out of the fit."""


def add_engine(
    name: str,
    source: str,
    faces: DataSet,
    progress: Progress,
    *,
    overrides: Overrides = Overrides(),  # noqa: B008 - it is frozen
    face: FaceChoice | None = None,
    photos: int | None = None,
    replace: bool = False,
) -> Added:
    """`source` is an ONNX or TFLite file, or the name of an engine whose calibration is to be fitted anew."""
    _check_name(name, replace=replace)
    face = face or first_photos(faces).face
    with _staged(name, replace=replace) as folder:
        try:
            draft, known, unseen = _draft(source, folder, faces, overrides, face, photos, progress)
            _calibrate(draft, known, face, progress)
        except NotAnEmbedderError as error:
            raise NotAnEmbedderError(f"{source} is not a face embedder that can be used: {error}.") from error
        evaluation = _measure(Record.read(folder), unseen, face, progress)
    return Added(read_record(name), known, evaluation)


def _check_name(name: str, *, replace: bool) -> None:
    if not NAME.fullmatch(name):
        raise InvalidArgumentError(
            f"{name!r} cannot name an engine. Use up to 40 letters and digits, with . _ or - between them."
        )
    # Some file systems ignore case.
    for other in (other for other in engine_names() if other.lower() == name.lower()):
        if other in BUILT_IN:
            raise InvalidArgumentError(f"{other} is built in. Give your engine a name such as my-{other}.")
        if not replace or other != name:
            raise InvalidArgumentError(
                f"There is already an engine {other}. Choose another name, or replace it with --replace; "
                "its galleries must then be rebuilt."
            )


@contextlib.contextmanager
def _staged(name: str, *, replace: bool) -> Iterator[Path]:
    """A hidden folder, which takes the engine's place if the block ends well."""
    target = added_engines_folder() / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        try:
            yield folder
        except BaseException:
            forget_compiled(folder)
            raise
        if replace and target.exists():
            target.rename(Path(scratch, ".replaced"))
        folder.rename(target)


def _draft(
    source: str,
    folder: Path,
    faces: DataSet,
    overrides: Overrides,
    face: FaceChoice | None,
    photos: int | None,
    progress: Progress,
) -> tuple[Record, DataSet, DataSet]:
    file = Path(source).expanduser()
    if overrides == Overrides() and SFACE.is_whole(file):
        source = BEST_ENGINE
    elif file.is_file():
        network = copy_network(file, folder)
        signature = read_signature(network, overrides.size, overrides.channels_first)
        photos = photos or affordable_photos(signature.products)
        known, unseen = split(faces, photos)
        progress("Trying input formats", 0, 1)
        pairs = _pairs(known, face, max(photos // _PHOTOS_A_TRIAL_PAIR, LEAST_HELD_OUT))
        record = draft_for(network, signature, overrides, pairs, partial(progress, "Trying input formats"))
        return record, known, unseen
    if source not in engine_names():
        raise InvalidArgumentError(f"{source} is neither a file nor one of {', '.join(engine_names())}.")
    if overrides != Overrides():
        raise InvalidArgumentError(f"The input of {source} is known; those options are for a file.")
    return draft_like(read_record(source), folder), *split(faces, photos or affordable_photos(0))


def _find(engine: Engine, photo: LabelledPhoto, face: FaceChoice | None) -> Sample | None:
    try:
        return engine.find_main(photo.path, face)
    except (ImageError, UnusableFaceError):
        return None


def _pairs(known: DataSet, face: FaceChoice | None, count: int) -> list[tuple[Sample, Sample]]:
    """Two faces of each of that many people."""
    engine = load_engine(BEST_ENGINE)
    people = (own for own in by_person(known.photos).values() if len(own) > 1)
    found = in_parallel(lambda own: (_find(engine, own[0], face), _find(engine, own[1], face)), people)
    pairs = list(islice(((first, second) for first, second in found if first and second), count))
    if len(pairs) < LEAST_HELD_OUT:
        raise NotEnoughDataError(
            f"Only {len(pairs)} people in {known.source} have two photos that each show one clear face. "
            "If the photos show several, choose with --face."
        )
    return pairs


def _calibrate(record: Record, known: DataSet, face: FaceChoice | None, progress: Progress) -> None:
    engine = Engine(record)

    def observe(photo: LabelledPhoto) -> list[Observed]:
        sample = _find(engine, photo, face)
        seed = zlib.crc32(ascii((photo.person, photo.path.name)).encode())
        return observe_for_fitting(engine, sample, seed) if sample else []

    observed = []
    for photo, rows in zip(known.photos, in_parallel(observe, known.photos), strict=True):
        observed.append((photo.person, rows))
        progress("Fitting", len(observed), len(known.photos))
    np.savez_compressed(record.calibration, allow_pickle=False, **fit(record, [o for o in observed if o[1]]))
    record.write()


def _measure(record: Record, unseen: DataSet, face: FaceChoice | None, progress: Progress) -> Evaluation:
    engines = [Engine(record), load_engine(choose_engine().name)]
    options = Options(enroll=1, face=face, fmr=CHECKED_RATE, pictures=False)
    evaluation = evaluate(unseen, options, progress, engines=engines)
    reached = evaluation.protocols[0].methods[0].at_setting(CHECKED_RATE).fmr
    if reached and reached.low > 2 * CHECKED_RATE:
        raise NotEnoughDataError(
            f"The fit does not hold for other people of {unseen.source}: set to 1 in "
            f"{1 / CHECKED_RATE:,.0f}, it let 1 stranger in {1 / reached.value:,.0f} pass. "
            "Look for people who are there under two names."
        )
    return evaluation
