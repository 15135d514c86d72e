"""The report's tables. Methods stand side by side in each."""

from collections.abc import Sequence
from dataclasses import replace

from sidelight.evaluation.intervals import Rate, Support
from sidelight.evaluation.page import Cell, Table
from sidelight.evaluation.report.wording import TOO_FEW, level, rate_cell, supported_cell
from sidelight.evaluation.results import MethodResult, ProtocolResult

_TOO_FEW_STRANGERS = "too few strangers"


def failures_table(result: ProtocolResult) -> Table:
    failures = [
        rate_cell(rate, counts=True) for rate in (result.failure_to_enroll, result.failure_to_acquire)
    ]
    pairs = result.methods[0].verification.impostor_pairs if result.methods else 0
    counts = [f"{count:,}" for count in (result.people, result.references, result.probes, pairs)]
    header = ["People", "References", "Probes", "Impostor pairs", "Failures to enroll", "Failures to acquire"]
    return Table(header, [[*counts, *failures]], labels=0)


def best_threshold_table(methods: Sequence[MethodResult]) -> Table:
    rows: list[list[str | Cell]] = []
    for each in methods:
        points = each.verification.at_fmr
        rows.append([each.method, "FRR", *(supported_cell(point.frr, point.support) for point in points)])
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
        rows.append([each.method, "FMR", *(_reached(s.fmr, s.setting, s.support) for s in settings)])
        rows.append(["", "FRR", *(rate_cell(setting.frr) for setting in settings)])
    rates = (Cell(f"fmr={s.setting:g}", f"asks for {level(s.setting)}") for s in settings)
    return Table(
        ["Method", "", *rates], rows, "A rate is red if its whole interval lies above what was asked for.", 2
    )


def _reached(rate: Rate | None, asked: float, support: Support, too_few: str = TOO_FEW) -> Cell:
    cell = rate_cell(rate, counts=True, limit=asked)
    return replace(cell, detail=f"{cell.detail}\n{too_few} to check") if support is Support.TOO_FEW else cell


def open_set_table(methods: Sequence[MethodResult], fmr: float) -> Table | None:
    measured = {each.method: each.open_set for each in methods if each.open_set}
    if not measured:
        return None
    rows: list[list[str | Cell]] = []
    for method, open_set in measured.items():
        settings = open_set.settings
        hindsight = [
            supported_cell(s.fnir_at_best_threshold, s.support, _TOO_FEW_STRANGERS) for s in settings
        ]
        rows.append(
            [
                method,
                "strangers named (FPIR)",
                *(_reached(s.fpir, s.setting, s.support, _TOO_FEW_STRANGERS) for s in settings),
            ]
        )
        rows.append(["", "people missed (FNIR)", *(rate_cell(s.fnir) for s in settings)])
        rows.append(["", "FNIR at the best threshold", *hindsight])
    rates = (Cell(f"fpir={s.setting:g}", f"asks for {level(s.setting)}") for s in settings)
    caption = (
        f"In galleries of about {open_set.gallery_size:,}: part of the people is left out in turn, and the "
        f"method is fitted again without them. The bar never falls below that of fmr={fmr:g}."
    )
    return Table(["Method", "", *rates], rows, caption, 2)


def label_table(methods: Sequence[MethodResult], column: str, fmr: float) -> Table:
    rows: list[list[str | Cell]] = []
    for each in methods:
        for place, errors in enumerate(each.by_label[column]):
            false_matches = _reached(errors.fmr, fmr, errors.support)
            frr = rate_cell(errors.frr, counts=True, bar=True)
            rows.append(
                ["" if place else each.method, errors.label, f"{errors.people:,}", frr, false_matches]
            )
    header = [
        "Method",
        column.capitalize(),
        "People",
        "FRR",
        "FMR within the group" if column == "group" else "FMR",
    ]
    return Table(header, rows, labels=2)
