"""Fits a method to each trial's references and scores the probes, as a gallery would."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from sidelight.evaluation.comparisons import IMPOSTORS_KEPT, REFUSED, Comparisons, Tally
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.extraction import Extraction
from sidelight.evaluation.protocols import Trial
from sidelight.methods.base import Method
from sidelight.types import Scores

_PAIRS_AT_ONCE = 500_000
_PROBES_AT_ONCE = 500


class Comparison(NamedTuple):
    probe: LabelledPhoto
    reference: LabelledPhoto
    """The first photo of the person that the probe was compared with."""
    score: float | None
    """None if the probe or the enrollment was refused."""


OnScores: TypeAlias = Callable[[str, str, str, list[Comparison]], None]
"""Is told the protocol, the engine, the method and some more of their comparisons."""


@dataclass(frozen=True, slots=True)
class Scorer:
    engine: str
    name: str
    method: Method
    extraction: Extraction

    def blocks(self, trial: Trial) -> Iterator[Scores]:
        """The trial's score matrix, a few rows at a time. May raise NotEnoughDataError."""
        enrolled = [self.extraction.enrolled(references) for references in trial.references.values()]
        columns = [column for column, photos in enumerate(enrolled) if photos]
        people = [self.extraction.templates(self.name, enrolled[column]) for column in columns]
        matcher = self.method.fit(people) if people else None
        step = max(1, min(_PROBES_AT_ONCE, _PAIRS_AT_ONCE // max(sum(map(len, enrolled)), 1)))
        for start in range(0, len(trial.probes), step):
            probes = trial.probes[start : start + step]
            rows = [row for row, probe in enumerate(probes) if probe in self.extraction.faces]
            block = np.full((len(probes), len(enrolled)), REFUSED)
            if matcher is not None and rows:
                templates = self.extraction.templates(self.name, [probes[row] for row in rows])
                # As in a gallery, a score that is not a number counts as 0.
                block[np.ix_(rows, columns)] = np.nan_to_num(matcher.scores(templates), posinf=0, neginf=0)
            yield block

    def compare(
        self,
        trials: Sequence[Trial],
        progress: Callable[[int, int], None],
        keep: int = IMPOSTORS_KEPT,
        on_scores: Callable[[list[Comparison]], None] | None = None,
    ) -> Comparisons:
        tally = Tally(trials, keep)
        done, total = 0, sum(len(trial.probes) for trial in trials)
        for trial in trials:
            progress(done, total)
            first_of_trial = done
            for block in self.blocks(trial):
                tally.add(block)
                if on_scores:
                    on_scores(list(_comparisons(trial, done - first_of_trial, block)))
                progress(done := done + len(block), total)
        return tally.result()


def _comparisons(trial: Trial, first_row: int, block: Scores) -> Iterator[Comparison]:
    for row, scores in enumerate(block.tolist(), first_row):
        for (person, references), score in zip(trial.references.items(), scores, strict=True):
            if not trial.pairs or trial.pairs[row].reference.person == person:
                yield Comparison(trial.probes[row], references[0], None if score == REFUSED else score)
