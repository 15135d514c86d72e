"""Evaluates methods on a data set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from sidelight.calibration.scale import verify_threshold
from sidelight.engines import Engine, choose_engine, load_engine
from sidelight.errors import DataSetError, InvalidArgumentError, NotEnoughDataError
from sidelight.evaluation.breakdowns import error_maps, errors_by_label
from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.evaluation.extraction import Extraction, Extractor, Refusal, extract
from sidelight.evaluation.identification import OpenSet, measure_open_set, rank_1
from sidelight.evaluation.intervals import Rate, Resampler
from sidelight.evaluation.mistakes import list_attempts, worst_mistakes
from sidelight.evaluation.protocols import Protocol, choose_protocols, open_set_trials
from sidelight.evaluation.results import Evaluation, MethodResult, Options, ProtocolResult
from sidelight.evaluation.scoring import OnScores, Scorer
from sidelight.evaluation.verification import measure_verification, pair_accuracy
from sidelight.methods import load_method

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told the stage, and how many of its steps are done out of how many."""

REFUSALS_SHOWN = 21
_FEW_PEOPLE = 10
_SMALLEST_RATE = 1e-12


def _silent(stage: str, done: int, total: int) -> None:
    pass


def evaluate(
    dataset: DataSet,
    options: Options | None = None,
    progress: Progress = _silent,
    on_scores: OnScores | None = None,
    *,
    engines: Sequence[Engine] = (),
) -> Evaluation:
    """Run each method of each engine through each protocol. An engine reads every photo once.

    `engines` takes the place of those that the options name, for an engine that is not installed yet.
    """
    options = options or Options()
    for name, rate in (("fmr", options.fmr), ("fpir", options.fpir)):
        if not _SMALLEST_RATE <= rate < 1:
            raise InvalidArgumentError(f"{name} must lie between {_SMALLEST_RATE} and 1, not {rate}.")
    protocols = choose_protocols(dataset, options.protocols, options.enroll)
    engines = engines or [load_engine(name) for name in options.engines or [choose_engine().name]]
    options = replace(
        options,
        methods=tuple(dict.fromkeys(options.methods)),
        engine=[engine.name for engine in engines] if len(engines) > 1 else engines[0].name,
        face=options.face or protocols[0].face,
    )
    scorers = []
    with ExitStack() as stack:
        for engine in engines:
            methods = {name: load_method(name, engine) for name in options.methods}
            extraction = stack.enter_context(Extraction())
            stage = "Finding faces" + (f" with {engine.name}" if len(engines) > 1 else "")
            extractor = Extractor(engine, methods, options.face, options.pictures)
            extract(protocols, extractor, extraction, partial(progress, stage))
            if not extraction.faces:
                example = next(iter(extraction.refusals.values())).message
                raise DataSetError(f"No photo in {dataset.source} could be used. For example, {example}.")
            scorers += [Scorer(engine.name, name, method, extraction) for name, method in methods.items()]
        return measure(dataset, options, protocols, scorers, progress, on_scores)


def measure(
    dataset: DataSet,
    options: Options,
    protocols: Sequence[Protocol],
    scorers: Sequence[Scorer],
    progress: Progress = _silent,
    on_scores: OnScores | None = None,
) -> Evaluation:
    """The part of `evaluate` that follows extraction."""
    results = []
    for protocol in protocols:
        result = _protocol_result(protocol, scorers[0].extraction)
        for scorer in scorers:
            try:
                result.methods.append(
                    _method_result(protocol, scorer, options, progress, result.notes, on_scores)
                )
            except NotEnoughDataError as error:
                if len(scorers) * len(protocols) == 1:
                    raise
                result.notes.append(f"{options.label(scorer.engine, scorer.name)} was left out: {error}")
        results.append(result)
    if not any(result.methods for result in results):
        raise NotEnoughDataError(results[0].notes[-1])

    extractions = {scorer.engine: scorer.extraction for scorer in scorers}
    refusals = _refusals(extractions)
    mistakes = [
        m for r in results for each in r.methods for m in (*each.false_rejections, *each.false_matches)
    ]
    shown = {*islice(refusals, REFUSALS_SHOWN), *(p for m in mistakes for p in (m.probe, m.reference))}
    thumbnails = {
        photo: jpeg
        for extraction in reversed(extractions.values())
        for photo in shown
        if (jpeg := extraction.thumbnail(photo))
    }
    return Evaluation(dataset, options, results, refusals, thumbnails)


def _refusals(extractions: Mapping[str, Extraction]) -> dict[LabelledPhoto, Refusal]:
    """Each refused photo once. Unless every engine refused it, the message says which did."""
    by_photo: dict[LabelledPhoto, dict[str, Refusal]] = {}
    for engine, extraction in extractions.items():
        skipped = (each for own in extraction.skipped.values() for each in own.items())
        for photo, refusal in (*extraction.refusals.items(), *sorted(skipped, key=lambda each: each[0].path)):
            by_photo.setdefault(photo, {})[engine] = refusal
    refusals = {}
    for photo, by_engine in by_photo.items():
        first = next(iter(by_engine.values()))
        some = f" (with {', '.join(by_engine)})" if len(by_engine) < len(extractions) else ""
        refusals[photo] = Refusal(first.cause, first.message + some)
    return refusals


def _protocol_result(protocol: Protocol, extraction: Extraction) -> ProtocolResult:
    """What holds for every method; their own results are added to it."""
    people = len({photo.person for photo in protocol.photos})
    return ProtocolResult(
        protocol.name,
        protocol.description,
        people,
        sum(map(len, protocol.enrollments)),
        len(protocol.probes),
        *_failures(protocol, extraction),
        methods=[],
        notes=list(_weaknesses(protocol, people, extraction.digests)),
    )


def _failures(protocol: Protocol, extraction: Extraction) -> tuple[Rate | None, Rate | None]:
    """The rates of failure to enroll and to acquire."""
    people = {person: place for place, person in enumerate(dict.fromkeys(p.person for p in protocol.photos))}
    resampler = Resampler(len(people))

    def share(failed: list[tuple[bool, LabelledPhoto]]) -> Rate | None:
        owners = np.array([people[photo.person] for _, photo in failed])
        return resampler.rate(np.array([flag for flag, _ in failed]), owners)

    return (
        share([(not extraction.enrolled(own), own[0]) for own in protocol.enrollments]),
        share([(probe not in extraction.faces, probe) for probe in protocol.probes]),
    )


def _weaknesses(protocol: Protocol, people: int, digests: Mapping[LabelledPhoto, bytes]) -> Iterator[str]:
    if people < _FEW_PEOPLE:
        yield f"With fewer than {_FEW_PEOPLE} people, the intervals say little about anyone else."
    copies: dict[LabelledPhoto, LabelledPhoto] = {}
    for trial in protocol.trials:
        enrolled = {digests[p]: p for own in trial.references.values() for p in own if p in digests}
        originals = {probe: enrolled.get(digests[probe], probe) for probe in trial.probes if probe in digests}
        copies |= {probe: original for probe, original in originals.items() if original != probe}
    if copies:
        probe, original = next(iter(copies.items()))
        yield (
            f"Probes that are copies of an enrolled photo distort the figures. This set has {len(copies):,}, "
            f"such as {probe.path}, a copy of {original.path}."
        )


def _method_result(
    protocol: Protocol,
    scorer: Scorer,
    options: Options,
    progress: Progress,
    notes: list[str],
    on_scores: OnScores | None,
) -> MethodResult:
    label = options.label(scorer.engine, scorer.name)
    comparisons = scorer.compare(
        protocol.trials,
        partial(progress, f"{protocol.name}, {label}: verifying"),
        on_scores=on_scores and partial(on_scores, protocol.name, scorer.engine, scorer.name),
    )
    resampler = Resampler(len(comparisons.people))
    threshold = verify_threshold(options.fmr)
    attempts = list(list_attempts(comparisons, threshold, scorer.extraction))
    false_rejections, false_matches = worst_mistakes(attempts, protocol.trials, threshold, scorer.extraction)
    searchable = not any(trial.pairs for trial in protocol.trials)
    return MethodResult(
        scorer.name,
        scorer.engine,
        label,
        *_failures(protocol, scorer.extraction),
        verification=measure_verification(comparisons, resampler, options.fmr),
        pair_accuracy=pair_accuracy(comparisons, protocol.trials, resampler),
        rank_1=rank_1(comparisons, resampler) if searchable else None,
        open_set=_open_set(protocol, scorer, options, progress, notes) if searchable else None,
        maps=error_maps(comparisons, threshold, scorer.extraction.faces),
        by_label=errors_by_label(comparisons, resampler, options.fmr, protocol.photos),
        false_rejections=false_rejections,
        false_matches=false_matches,
        attempts=attempts,
    )


def _open_set(
    protocol: Protocol, scorer: Scorer, options: Options, progress: Progress, notes: list[str]
) -> OpenSet | None:
    trials = [smaller for trial in protocol.trials for smaller in open_set_trials(trial)]
    sizes = [sum(bool(scorer.extraction.enrolled(own)) for own in t.references.values()) for t in trials]
    label = options.label(scorer.engine, scorer.name)
    try:
        # A search needs only each probe's best scores.
        comparisons = scorer.compare(trials, partial(progress, f"{protocol.name}, {label}: identifying"), 1)
    except NotEnoughDataError as error:
        notes.append(f"{label} has no open-set figures, as they leave people out of the gallery: {error}")
        return None
    return measure_open_set(comparisons, sizes, options.fmr, options.fpir)
