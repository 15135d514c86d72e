"""How rates, and doubts about them, are put into words."""

import math
from collections.abc import Iterator

import numpy as np

from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.evaluation.intervals import Rate, Support, tries_needed
from sidelight.evaluation.page import Cell
from sidelight.evaluation.results import Evaluation, ProtocolResult
from sidelight.methods import DEFAULT_METHOD

NOTHING = "\N{EN DASH}"
TOO_FEW = "too few pairs"


def percent(share: float) -> str:
    """One decimal, or enough to show two digits of a small share and to keep a large one under 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    decimals = max(1, -1 - math.floor(math.log10(share)), -2 - math.floor(math.log10(1 - share)))
    return f"{share:.{decimals}%}"


def level(rate: float) -> str:
    """A rate that someone chose, as a percentage without padding."""
    return f"{np.format_float_positional(100 * rate, precision=6, fractional=False, trim='-')}%"


def rate_cell(rate: Rate | None, *, counts: bool = False, bar: bool = False, limit: float = 1) -> Cell:
    """A rate over its interval. It is marked if the whole interval lies above `limit`."""
    if rate is None:
        return Cell(NOTHING)
    detail = f"{percent(rate.low)[:-1]} to {percent(rate.high)}"
    if counts:
        detail += f" ({rate.count:,} of {rate.total:,})"
    return Cell(percent(rate.value), detail, rate.value if bar else None, alarming=rate.low > limit)


def supported_cell(rate: Rate | None, support: Support, too_few: str = TOO_FEW) -> Cell:
    if support is Support.TOO_FEW:
        return Cell(NOTHING, too_few)
    cell = rate_cell(rate)
    return Cell(cell.text, f"{cell.detail}, rough") if rate and support is Support.ROUGH else cell


def cautions(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting the headline figures, each said once."""
    protocols: dict[str, list[str]] = {}
    for result in evaluation.protocols:
        for caution in (
            *_shortage_of_pairs(result, evaluation.options.fmr),
            *_study_methods(result),
            *result.notes,
        ):
            protocols.setdefault(caution, []).append(result.protocol)
    return [
        caution if len(names) == len(evaluation.protocols) else f"{', '.join(names)}: {caution}"
        for caution, names in protocols.items()
    ]


def _shortage_of_pairs(result: ProtocolResult, fmr: float) -> Iterator[str]:
    if result.methods and (support := result.methods[0].at_fmr(fmr).support) is not Support.ENOUGH:
        verdict = (
            "too few pairs to measure" if support is Support.TOO_FEW else "pairs for only a rough measure of"
        )
        pairs = result.methods[0].verification.impostor_pairs
        yield (
            f"There are {verdict} an FMR of {level(fmr)}: {pairs:,}, "
            f"where a rough figure takes {tries_needed(fmr):,} and a firm one {tries_needed(fmr, 30):,}."
        )


def _study_methods(result: ProtocolResult) -> Iterator[str]:
    if any(each.method != DEFAULT_METHOD for each in result.methods):
        yield (
            "The papers' methods are for study. They need like views of a person, and set their scores low "
            "when they have few people to learn from, so compare them by EER and rank-1."
        )


def summary(evaluation: Evaluation) -> tuple[list[Cell], list[list[Cell]]]:
    """The header and rows of the headline table."""
    fmr = evaluation.options.fmr
    header = [
        Cell("Protocol"),
        Cell("Method"),
        Cell(f"FRR at {level(fmr)} FMR", "best threshold"),
        Cell("EER"),
        Cell("Rank-1"),
        Cell("FMR reached", f"with fmr={fmr:g}"),
        Cell("FRR reached", f"with fmr={fmr:g}"),
        Cell("FTA"),
    ]
    rows = [
        [
            Cell(result.protocol),
            Cell(method.label),
            supported_cell(method.at_fmr(fmr).frr, method.at_fmr(fmr).support),
            rate_cell(method.verification.eer),
            rate_cell(method.rank_1),
            rate_cell(method.at_setting(fmr).fmr, limit=fmr),
            rate_cell(method.at_setting(fmr).frr),
            rate_cell(method.failure_to_acquire),
        ]
        for result in evaluation.protocols
        for method in result.methods
    ]
    return header, rows


def short_path(photo: LabelledPhoto, dataset: DataSet) -> str:
    """A photo's path from the data set's folder, as a manifest would give it."""
    root = dataset.source if photo.path.is_relative_to(dataset.source) else dataset.source.parent
    return (photo.path.relative_to(root) if photo.path.is_relative_to(root) else photo.path).as_posix()
