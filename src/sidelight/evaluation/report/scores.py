"""Writes every score of an evaluation as it is computed, since they may not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from sidelight.evaluation.datasets import DataSet
from sidelight.evaluation.files import csv_lines, csv_text, writing
from sidelight.evaluation.report.wording import short_path
from sidelight.evaluation.scoring import Comparison, OnScores

FILE_NAME = "scores.csv"
_HEADER = ("protocol", "engine", "method", "path", "person", "claimed", "reference", "genuine", "score")


@contextmanager
def writing_scores(dataset: DataSet, folder: Path) -> Iterator[OnScores]:
    """Gives the `on_scores` for `evaluate`. The file appears only if the evaluation succeeds."""
    with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as waiting:

        def write(protocol: str, engine: str, method: str, comparisons: list[Comparison]) -> None:
            photos = {photo for each in comparisons for photo in each[:2]}
            paths = {photo: short_path(photo, dataset) for photo in photos}
            rows = (
                (
                    protocol,
                    engine,
                    method,
                    paths[probe],
                    probe.person,
                    reference.person,
                    paths[reference],
                    int(probe.person == reference.person),
                    score,
                )
                for probe, reference, score in comparisons
            )
            waiting.write(csv_lines(rows))

        waiting.write(csv_text(_HEADER, ()))
        yield write
        waiting.seek(0)
        with writing(folder / FILE_NAME) as file:
            copyfileobj(waiting, file)
