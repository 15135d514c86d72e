"""Protocols without photos, for tests that supply the scores."""

from pathlib import Path

import numpy as np

from sidelight.evaluation.comparisons import Tally
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.protocols import Trial


def trial_of(people, owners, **labels):
    """People 0, 1, ... are enrolled; an owner past them is a stranger. A label has a value for each probe."""
    references = {
        str(person): (LabelledPhoto(Path(f"reference{person}"), str(person)),) for person in range(people)
    }
    probes = (
        LabelledPhoto(
            Path(f"probe{row}"), str(owner), **{name: values[row] for name, values in labels.items()}
        )
        for row, owner in enumerate(owners)
    )
    return Trial(references, tuple(probes))


def comparisons_of(scores, owners, *, keep=10**6, rows_at_once=10**6, **labels):
    scores = np.asarray(scores, float)
    tally = Tally([trial_of(scores.shape[1], owners, **labels)], keep)
    for start in range(0, len(scores), rows_at_once):
        tally.add(scores[start : start + rows_at_once])
    return tally.result()


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder
