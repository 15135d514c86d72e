"""Writes an evaluation as a page to read, and as JSON and CSV to work with."""

import json
import os
from pathlib import Path

from sidelight.evaluation.files import write_files
from sidelight.evaluation.report.data import as_data, attempts_csv, rates_csv
from sidelight.evaluation.report.sections import report_page
from sidelight.evaluation.results import Evaluation


def write_report(evaluation: Evaluation, folder: str | os.PathLike[str]) -> list[Path]:
    """Write the four files into a folder, and return their paths, the page's first."""
    texts = {
        "report.html": report_page(evaluation),
        "results.json": json.dumps(as_data(evaluation), indent=1, allow_nan=False),
        "results.csv": rates_csv(evaluation),
        "attempts.csv": attempts_csv(evaluation),
    }
    return write_files(Path(folder), texts)
