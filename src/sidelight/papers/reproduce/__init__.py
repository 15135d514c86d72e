"""Reruns both papers' tables and figures on public face sets, beside the papers' own numbers."""

from collections.abc import Callable, Mapping
from pathlib import Path

from threadpoolctl import threadpool_limits

from sidelight.engines import choose_engine, load_engine
from sidelight.engines.batch import in_parallel
from sidelight.errors import DataSetError, NoFaceError
from sidelight.evaluation.datasets import DataSet, LabelledPhoto, Layout
from sidelight.evaluation.loaders import load_dataset
from sidelight.papers.reproduce.angle_study import london_study, pointing_study
from sidelight.papers.reproduce.exhibits import Study
from sidelight.papers.reproduce.ring_study import ring_study
from sidelight.types import Sample
from sidelight.vision.formats import visible_entries

_LAYOUTS = (Layout.YALEB, Layout.POINTING04, Layout.LONDON)


def find_sets(folder: Path) -> dict[Layout, DataSet]:
    """The sets that a paper can run on: the folder itself, or else those directly inside it."""
    if not folder.is_dir():
        raise DataSetError(f"{folder} is not a folder.")
    whole = load_dataset(folder)
    found = {whole.layout: whole} if whole.layout in _LAYOUTS else {}
    # A large set can pass for the whole folder, with a small one beside it as strays.
    if not found or whole.notes:
        inside = [dataset for entry in visible_entries(folder) if (dataset := _set_in(entry))]
        found = {dataset.layout: dataset for dataset in inside} | found
    if not found.keys() & set(_LAYOUTS):
        raise DataSetError(
            f"{folder} holds none of Yale B, Pointing'04 and the London set, whose labels the papers' "
            "protocols need. For other photos, use `sidelight evaluate`."
        )
    return {layout: found[layout] for layout in _LAYOUTS if layout in found}


def _set_in(entry: Path) -> DataSet | None:
    try:
        return load_dataset(entry) if entry.is_dir() else None
    except DataSetError:
        return None  # An empty folder, or an earlier report.


def reproduce(
    sets: Mapping[Layout, DataSet],
    engine: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Study]:
    """One study for each set from `find_sets`. `progress` hears of each set's photos as they are read."""

    def find(photos: list[LabelledPhoto]) -> dict[LabelledPhoto, Sample]:
        finder = load_engine(engine or choose_engine().name)

        def largest_face(photo: LabelledPhoto) -> Sample | None:
            try:
                return finder.find_main(photo.path, "largest")
            except NoFaceError:
                return None

        samples = {}
        for done, (photo, sample) in enumerate(
            zip(photos, in_parallel(largest_face, photos), strict=True), 1
        ):
            progress(done, len(photos))
            if sample:
                samples[photo] = sample
        return samples

    studies: dict[Layout, Callable[[DataSet], Study]] = {
        Layout.YALEB: ring_study,
        Layout.POINTING04: lambda dataset: pointing_study(dataset, find),
        Layout.LONDON: lambda dataset: london_study(dataset, find),
    }
    if engine:
        load_engine(engine)  # Refuses a wrong name even where no set needs an engine.
    # The matrices are small, and threads only slow them down.
    with threadpool_limits(1, "blas"):
        return [studies[layout](dataset) for layout, dataset in sets.items()]
