"""Each attempt's result, and the worst of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sidelight.evaluation.comparisons import REFUSED, Comparisons
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.extraction import Extraction
from sidelight.evaluation.protocols import Trial

SHOWN = 8


@dataclass(frozen=True, slots=True)
class Attempt:
    """One probe against one gallery. A score is None where nothing was compared."""

    probe: LabelledPhoto
    trial: int
    outcome: str
    score: float | None
    rival: str | None
    """The other person who scored highest."""
    rival_score: float | None


@dataclass(frozen=True, slots=True)
class Mistake:
    probe: LabelledPhoto
    reference: LabelledPhoto
    """The first photo of the person that the probe was compared with."""
    score: float


def list_attempts(comparisons: Comparisons, threshold: float, extraction: Extraction) -> Iterator[Attempt]:
    columns = (
        comparisons.trials,
        comparisons.mated,
        comparisons.genuine,
        comparisons.rivals,
        comparisons.rival,
    )
    rows = zip(comparisons.probes, *(column.tolist() for column in columns), strict=True)
    for probe, trial, mated, score, rival, rival_score in rows:
        if probe in extraction.refusals:
            outcome = str(extraction.refusals[probe].cause)
        elif not mated:
            outcome = "stranger"
        elif score == REFUSED:
            outcome = "not enrolled"
        else:
            outcome = "accepted" if score >= threshold else "rejected"
        other = (comparisons.people[rival], rival_score) if rival_score > REFUSED else (None, None)
        yield Attempt(probe, trial, outcome, score if score > REFUSED else None, *other)


def worst_mistakes(
    attempts: Sequence[Attempt], trials: Sequence[Trial], threshold: float, extraction: Extraction
) -> tuple[list[Mistake], list[Mistake]]:
    """The false rejections with the lowest scores, and the false matches with the highest."""

    def mistake(attempt: Attempt, person: str, score: float) -> Mistake:
        return Mistake(attempt.probe, extraction.enrolled(trials[attempt.trial].references[person])[0], score)

    rejections = (
        mistake(a, a.probe.person, a.score) for a in attempts if a.score is not None and a.score < threshold
    )
    matches = (
        mistake(a, a.rival, a.rival_score)
        for a in attempts
        if a.rival is not None and a.rival_score is not None and a.rival_score >= threshold
    )
    return _worst(rejections, lambda each: each.score), _worst(matches, lambda each: -each.score)


def _worst(mistakes: Iterable[Mistake], order: Callable[[Mistake], float]) -> list[Mistake]:
    """The worst for each two people, so that one bad reference does not fill the page."""
    worst: dict[Hashable, Mistake] = {}
    for mistake in sorted(mistakes, key=order):
        worst.setdefault(frozenset((mistake.probe.person, mistake.reference.person)), mistake)
    return list(worst.values())[:SHOWN]
