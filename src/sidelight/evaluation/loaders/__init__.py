"""Reads a data set from a folder or a manifest."""

import os
from pathlib import Path

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet
from sidelight.evaluation.loaders.folders import read_folder
from sidelight.evaluation.loaders.manifest import read_manifest
from sidelight.evaluation.loaders.pairs import with_pairs


def load_dataset(source: str | os.PathLike[str], pairs: str | os.PathLike[str] | None = None) -> DataSet:
    """Read a folder, whose layout is told from its file names, or a CSV manifest.

    `pairs` lists the pairs to compare. A `pairs.txt` in an LFW folder or beside it is found unnamed.
    """
    path = Path(source)
    try:
        dataset = read_folder(path, has_pairs=pairs is not None) if path.is_dir() else read_manifest(path)
        return with_pairs(dataset, None if pairs is None else Path(pairs))
    except OSError as error:
        raise DataSetError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
