"""The report's tables. Methods stand side by side in each."""

from collections.abc import Sequence
from dataclasses import replace

from sidelight.evaluation.intervals import Rate, Support
from sidelight.evaluation.page import Cell, Table
from sidelight.evaluation.report.wording import TOO_FEW, level, rate_cell, supported_cell
from sidelight.evaluation.results import MethodResult, ProtocolResult

_TOO_FEW_STRANGERS = "too few strangers"


def failures_table(result: ProtocolResult) -> Table:
    counts = [f"{count:,}" for count in (result.people, result.references, result.probes)]
    rows: list[list[str | Cell]] = [
        [
            engine,
            *counts,
            f"{each.verification.impostor_pairs:,}",
            *(rate_cell(rate, counts=True) for rate in (each.failure_to_enroll, each.failure_to_acquire)),
        ]
        for engine, each in {each.engine: each for each in result.methods}.items()
    ]
    header = ["People", "References", "Probes", "Impostor pairs", "Failures to enroll", "Failures to acquire"]
    return Table(["Engine", *header], rows)


def best_threshold_table(methods: Sequence[MethodResult]) -> Table:
    rows: list[list[str | Cell]] = []
    for each in methods:
        points = each.verification.at_fmr
        rows.append([each.label, "FRR", *(supported_cell(point.frr, point.support) for point in points)])
        if any(point.frr and point.fnmr and point.frr.total != point.fnmr.total for point in points):
            rows.append(["", "FNMR", *(supported_cell(point.fnmr, point.support) for point in points)])
        else:
            rows[-1][1] = "FRR = FNMR"
    header = ["Method", "", *(f"at {level(point.fmr)} FMR" for point in methods[0].verification.at_fmr)]
    return Table(header, rows, "The threshold is chosen in hindsight, to compare methods on equal terms.", 2)


def settings_table(methods: Sequence[MethodResult]) -> Table:
    rows: list[list[str | Cell]] = []
    for each in methods:
        settings = each.verification.settings
        rows.append([each.label, "false matches (FMR)", *(_reached(s.fmr, s.setting) for s in settings)])
        rows.append(["", "false rejections (FRR)", *(rate_cell(setting.frr) for setting in settings)])
    header = [_asked("fmr", s.setting, s.support, TOO_FEW) for s in methods[0].verification.settings]
    caption = "Counts are in brackets. A rate is red if its whole interval lies above what was asked for."
    return Table(["Method", "", *header], rows, caption, 2)


def _asked(option: str, rate: float, support: Support, too_few: str) -> Cell:
    caution = f"\n{too_few} to check" if support is Support.TOO_FEW else ""
    return Cell(f"{option}={rate:g}", f"asks for {level(rate)}{caution}")


def _reached(rate: Rate | None, asked: float) -> Cell:
    cell = rate_cell(rate, limit=asked)
    return replace(cell, text=f"{cell.text} ({rate.count:,})") if rate and rate.count else cell


def open_set_table(methods: Sequence[MethodResult], fmr: float) -> Table | None:
    measured = {each.label: each.open_set for each in methods if each.open_set}
    if not measured:
        return None
    rows: list[list[str | Cell]] = []
    for method, open_set in measured.items():
        settings = open_set.settings
        best = [supported_cell(s.fnir_at_best_threshold, s.support, _TOO_FEW_STRANGERS) for s in settings]
        rows.append([method, "strangers named (FPIR)", *(_reached(s.fpir, s.setting) for s in settings)])
        rows.append(["", "people missed (FNIR)", *(rate_cell(s.fnir) for s in settings)])
        rows.append(["", "FNIR at the best threshold", *best])
    first = next(iter(measured.values()))
    header = [_asked("fpir", s.setting, s.support, _TOO_FEW_STRANGERS) for s in first.settings]
    caption = (
        f"{first.stranger_searches:,} searches by strangers, in galleries of about {first.gallery_size:,}: "
        "part of the people is left out in turn, and the method is fitted again without them. "
        f"As in a gallery, the bar never falls below that of fmr={fmr:g}."
    )
    return Table(["Method", "", *header], rows, caption, 2)


def label_table(methods: Sequence[MethodResult], column: str, fmr: float) -> Table:
    rows: list[list[str | Cell]] = []
    for errors in zip(*(each.by_label[column] for each in methods), strict=True):
        first = errors[0]
        attempts, pairs = (f"{rate.total if rate else 0:,}" for rate in (first.frr, first.fmr))
        sizes: list[str | Cell] = [
            f"{first.people:,}",
            attempts,
            Cell(pairs, "too few" if first.support is Support.TOO_FEW else ""),
        ]
        rates = (cell for each in errors for cell in (rate_cell(each.frr, bar=True), _reached(each.fmr, fmr)))
        rows.append([first.label, *sizes, *rates])
    measures = (Cell(measure, each.label) for each in methods for measure in ("FRR", "FMR"))
    caption = "False matches are counted between people of the same group." if column == "group" else ""
    return Table([column.capitalize(), "People", "Attempts", "Pairs", *measures], rows, caption)
