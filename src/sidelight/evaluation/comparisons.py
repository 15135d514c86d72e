"""Gathers a protocol's scores, block by block, in memory that does not grow with probes times people."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidelight.errors import InvalidArgumentError
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.protocols import Protocol, Trial
from sidelight.types import Scores

Indexes: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

REFUSED = -np.inf
"""The score of a comparison that never happened, because the probe or the enrollment was refused."""
IMPOSTORS_KEPT = 250_000

_IMPOSTOR = np.dtype([("score", np.float64), ("attempt", np.intp), ("claimed", np.intp)])


@dataclass(frozen=True, slots=True, eq=False)
class Impostors:
    """Comparisons of a probe with someone else, highest score first.

    The highest are all here, with weight 1. If there are more than can be kept, a random sample stands
    for the rest, weighted to their number.
    """

    scores: Scores
    attempts: Indexes
    claimed: Indexes | None
    """Who the probe was compared with, as an index of `Comparisons.people`; None for a whole gallery."""
    weights: Scores
    count: int


@dataclass(frozen=True, slots=True, eq=False)
class Comparisons:
    """A protocol's scores. An attempt is one probe in one trial; the arrays have one entry for each."""

    people: tuple[str, ...]
    probes: tuple[LabelledPhoto, ...]
    trials: Indexes
    owners: Indexes
    """Whose probe it is, as an index of `people`."""
    genuine: Scores
    """The score against the owner; NaN where the protocol has no such comparison."""
    rival: Scores
    """The highest score against anyone else."""
    rivals: Indexes
    impostors: Impostors

    @property
    def mated(self) -> Flags:
        return ~np.isnan(self.genuine)


class Tally:
    """Takes each trial's score matrix (probes, people), whole or a few rows at a time, in order."""

    def __init__(self, trials: Sequence[Trial], keep: int = IMPOSTORS_KEPT) -> None:
        self._trials = trials
        self._probes = tuple(probe for trial in trials for probe in trial.probes)
        names = [*(person for trial in trials for person in trial.people), *(p.person for p in self._probes)]
        self._index = {person: place for place, person in enumerate(dict.fromkeys(names))}
        self._columns = [self._indexes(trial.people) for trial in trials]
        self._claims = [self._indexes(pair.reference.person for pair in trial.pairs) for trial in trials]
        self._owners = self._indexes(probe.person for probe in self._probes)
        self._trial_of = np.repeat(np.arange(len(trials)), [len(trial.probes) for trial in trials])
        self._genuine = np.full(len(self._probes), np.nan)
        self._rival = np.full(len(self._probes), REFUSED)
        self._rivals = np.zeros(len(self._probes), np.intp)
        self._done = 0

        pairs = sum(len(trial.pairs) or len(trial.probes) * len(trial.references) for trial in trials)
        self._keep = keep
        self._sampling_rate = min(1.0, keep / max(pairs, 1))
        self._random = np.random.default_rng(0)
        self._highest = np.empty(0, _IMPOSTOR)
        self._cut = REFUSED
        """Every impostor score above this is in `_highest`."""
        self._sample = [np.empty(0, _IMPOSTOR)]
        self._count = 0

    def _indexes(self, people: Iterable[str]) -> Indexes:
        return np.array([self._index[person] for person in people], np.intp)

    def add(self, scores: ArrayLike) -> None:
        """The next rows. A higher score is a better match; NaN and -inf both mean refused."""
        block = np.fmax(np.asarray(scores, np.float64), REFUSED)
        if not len(block):
            return
        rows = slice(self._done, self._done + len(block))
        if rows.stop > len(self._probes):
            raise InvalidArgumentError(f"There are scores for more than the {len(self._probes)} probes.")
        trial = self._trial_of[rows.start]
        columns = self._columns[trial]
        if block.shape[1:] != columns.shape or self._trial_of[rows.stop - 1] != trial:
            raise InvalidArgumentError(f"Scores of shape {block.shape} do not fit trial {trial}.")

        own = self._owners[rows, None] == columns
        if self._trials[trial].pairs:
            first = rows.start - np.searchsorted(self._trial_of, trial)
            listed = self._claims[trial][first : first + len(block), None] == columns
            own &= listed
            block[~listed] = REFUSED
        self._genuine[rows][own.any(axis=1)] = block[own]
        block[own] = REFUSED
        if len(columns):
            self._rival[rows] = block.max(axis=1)
            self._rivals[rows] = columns[block.argmax(axis=1)]
            self._keep_impostors(block, columns)
        self._done = rows.stop

    def _keep_impostors(self, block: Scores, columns: Indexes) -> None:
        def records(places: Indexes) -> NDArray[np.void]:
            found = np.empty(len(places), _IMPOSTOR)
            row, column = np.divmod(places, len(columns))
            found["score"], found["attempt"] = block[row, column], self._done + row
            found["claimed"] = columns[column]
            return found

        compared = np.flatnonzero(block > REFUSED)
        self._count += len(compared)
        drawn = int(np.ceil(len(compared) * self._sampling_rate))
        self._sample.append(records(self._random.choice(compared, drawn, replace=False, shuffle=False)))
        self._highest = np.concatenate([self._highest, records(np.flatnonzero(block > self._cut))])
        if len(self._highest) > 2 * self._keep:
            self._cut = float(np.partition(self._highest["score"], -self._keep - 1)[-self._keep - 1])
            self._highest = self._highest[self._highest["score"] > self._cut]

    def result(self) -> Comparisons:
        if self._done != len(self._probes):
            raise InvalidArgumentError(f"There are scores for {self._done} of {len(self._probes)} probes.")
        sample = np.concatenate(self._sample)
        rest = sample[sample["score"] <= self._cut]
        kept = np.concatenate([self._highest, rest])
        weights = np.ones(len(kept))
        weights[len(self._highest) :] = (self._count - len(self._highest)) / max(len(rest), 1)
        order = np.argsort(-kept["score"], kind="stable")
        impostors = Impostors(
            kept["score"][order], kept["attempt"][order], kept["claimed"][order], weights[order], self._count
        )
        return Comparisons(
            people=tuple(self._index),
            probes=self._probes,
            trials=self._trial_of,
            owners=self._owners,
            genuine=self._genuine,
            rival=self._rival,
            rivals=self._rivals,
            impostors=impostors,
        )


def compare(protocol: Protocol, matrices: Iterable[ArrayLike]) -> Comparisons:
    """The comparisons in one score matrix for each trial: rows `trial.probes`, columns `trial.people`."""
    tally = Tally(protocol.trials)
    for matrix in matrices:
        tally.add(matrix)
    return tally.result()
