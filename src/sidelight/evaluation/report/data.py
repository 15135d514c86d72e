"""An evaluation as JSON and CSV. Rates are shares from 0 to 1."""

import dataclasses
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.evaluation.files import csv_text
from sidelight.evaluation.intervals import Rate, Support
from sidelight.evaluation.report.wording import short_path
from sidelight.evaluation.results import Evaluation, MethodResult


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    dataset, options = evaluation.dataset, evaluation.options
    return {
        "sidelight": version("sidelight"),
        "data": {
            "source": str(dataset.source),
            "layout": dataset.layout,
            "people": len(dataset.people),
            "photos": len(dataset.photos),
            "notes": dataset.notes,
        },
        **{name: getattr(options, name) for name in ("engine", "engines", "face", "fmr", "fpir")},
        "protocols": _plain(evaluation.protocols, dataset),
        "refused": [
            _plain(photo, dataset) | _plain(refusal, dataset)
            for photo, refusal in evaluation.refusals.items()
        ],
    }


def _plain(value: Any, dataset: DataSet) -> Any:
    if isinstance(value, LabelledPhoto):
        return {"path": short_path(value, dataset), "person": value.person}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        if isinstance(value, MethodResult):
            names.remove("attempts")  # They have a file of their own.
        return {name: _plain(getattr(value, name), dataset) for name in names}
    if isinstance(value, dict):
        return {key: _plain(item, dataset) for key, item in value.items()}
    return [_plain(item, dataset) for item in value] if isinstance(value, list) else value


@dataclasses.dataclass(frozen=True, slots=True)
class _Row:
    measure: str
    rate: Rate | None
    at: float | None = None
    support: Support | None = None
    column: str | None = None
    label: str | None = None


def rates_csv(evaluation: Evaluation) -> str:
    rows = []
    for result in evaluation.protocols:
        for method in result.methods:
            shared = [_Row("fte", method.failure_to_enroll), _Row("fta", method.failure_to_acquire)]
            for row in (*shared, *_rates(method, evaluation.options.fmr)):
                figures = dataclasses.astuple(row.rate) if row.rate else (None,) * 5
                which = (result.protocol, method.method, row.measure, row.at, row.column, row.label)
                rows.append((*which, *figures, row.support, method.engine))
    header = ["protocol", "method", "measure", "at", "by", "label", "value", "low", "high", "count", "total"]
    return csv_text([*header, "support", "engine"], rows)


def _rates(method: MethodResult, fmr: float) -> Iterator[_Row]:
    yield _Row("eer", method.verification.eer)
    yield _Row("rank_1", method.rank_1)
    if method.pair_accuracy:
        yield _Row("pair_accuracy", method.pair_accuracy)
    for point in method.verification.at_fmr:
        yield _Row("frr_at_fmr", point.frr, point.fmr, point.support)
        yield _Row("fnmr_at_fmr", point.fnmr, point.fmr, point.support)
    for setting in method.verification.settings:
        yield _Row("fmr_at_setting", setting.fmr, setting.setting, setting.support)
        yield _Row("frr_at_setting", setting.frr, setting.setting)
        yield _Row("fnmr_at_setting", setting.fnmr, setting.setting)
    for search in method.open_set.settings if method.open_set else ():
        yield _Row("fnir_at_fpir", search.fnir_at_best_threshold, search.setting, search.support)
        yield _Row("fpir_at_setting", search.fpir, search.setting, search.support)
        yield _Row("fnir_at_setting", search.fnir, search.setting)
    for column, labels in method.by_label.items():
        for errors in labels:
            yield _Row("fmr_at_setting", errors.fmr, fmr, errors.support, column, errors.label)
            yield _Row("frr_at_setting", errors.frr, fmr, None, column, errors.label)


def attempts_csv(evaluation: Evaluation) -> str:
    header = ["protocol", "method", "path", "person", "group", "outcome", "score", "rival", "rival_score"]
    rows = (
        (
            result.protocol,
            method.method,
            short_path(attempt.probe, evaluation.dataset),
            attempt.probe.person,
            attempt.probe.group,
            attempt.outcome,
            attempt.score,
            attempt.rival,
            attempt.rival_score,
            method.engine,
        )
        for result in evaluation.protocols
        for method in result.methods
        for attempt in method.attempts
    )
    return csv_text([*header, "engine"], rows)
