"""Evaluates methods on a data set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from sidelight.calibration.scale import verify_threshold
from sidelight.engines import default_engine_name, load_engine
from sidelight.errors import DataSetError, InvalidArgumentError, NotEnoughDataError
from sidelight.evaluation.breakdowns import error_maps, errors_by_label
from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.evaluation.extraction import Cause, Extraction, Extractor, Refusal, extract
from sidelight.evaluation.identification import OpenSet, measure_open_set, rank_1
from sidelight.evaluation.intervals import Rate, Resampler
from sidelight.evaluation.mistakes import list_attempts, worst_mistakes
from sidelight.evaluation.protocols import Protocol, choose_protocols, open_set_trials
from sidelight.evaluation.results import Evaluation, MethodResult, Options, ProtocolResult
from sidelight.evaluation.scoring import Scorer
from sidelight.evaluation.verification import measure_verification, pair_accuracy
from sidelight.methods import load_method

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told the stage, and how many of its steps are done out of how many."""

REFUSALS_SHOWN = 21
_FEW_PEOPLE = 10
_SMALLEST_RATE = 1e-12


def _silent(stage: str, done: int, total: int) -> None:
    pass


def evaluate(dataset: DataSet, options: Options | None = None, progress: Progress = _silent) -> Evaluation:
    """Run each method through each protocol. Every photo is decoded, and its face found, once."""
    options = options or Options()
    for name, rate in (("fmr", options.fmr), ("fpir", options.fpir)):
        if not _SMALLEST_RATE <= rate < 1:
            raise InvalidArgumentError(f"{name} must lie between {_SMALLEST_RATE} and 1, not {rate}.")
    protocols = choose_protocols(dataset, options.protocols, options.enroll)
    engine = load_engine(options.engine or default_engine_name())
    methods = {name: load_method(name, engine) for name in options.methods}
    options = replace(
        options, methods=tuple(methods), engine=engine.name, face=options.face or protocols[0].face
    )
    with Extraction() as extraction:
        reader = Extractor(engine, methods, options.face, options.pictures)
        extract(protocols, reader, extraction, partial(progress, "Finding faces"))
        if not extraction.faces:
            example = next(iter(extraction.refusals.values())).message
            raise DataSetError(f"No photo in {dataset.source} could be used. For example, {example}.")
        scorers = [Scorer(name, method, extraction) for name, method in methods.items()]
        return measure(dataset, options, protocols, scorers, progress)


def measure(
    dataset: DataSet,
    options: Options,
    protocols: Sequence[Protocol],
    scorers: Sequence[Scorer],
    progress: Progress = _silent,
) -> Evaluation:
    """The part of `evaluate` that follows extraction."""
    extraction = scorers[0].extraction
    results = []
    for protocol in protocols:
        result = _protocol_result(protocol, extraction)
        for scorer in scorers:
            try:
                result.methods.append(_method_result(protocol, scorer, options, progress, result.notes))
            except NotEnoughDataError as error:
                if len(scorers) * len(protocols) == 1:
                    raise
                result.notes.append(f"{scorer.name} was left out: {error}")
        results.append(result)
    if not any(result.methods for result in results):
        raise NotEnoughDataError(results[0].notes[-1])

    refusals = dict(extraction.refusals)
    for photo in sorted(
        {p for skipped in extraction.outsiders.values() for p in skipped}, key=lambda p: p.path
    ):
        refusals[photo] = Refusal(
            Cause.SOMEONE_ELSE, f"{photo.path} does not look like its fellow references"
        )
    mistakes = [
        m for r in results for each in r.methods for m in (*each.false_rejections, *each.false_matches)
    ]
    shown = {*islice(refusals, REFUSALS_SHOWN), *(p for m in mistakes for p in (m.probe, m.reference))}
    thumbnails = {photo: jpeg for photo in shown if (jpeg := extraction.thumbnail(photo))}
    return Evaluation(dataset, options, results, refusals, thumbnails)


def _protocol_result(protocol: Protocol, extraction: Extraction) -> ProtocolResult:
    """What holds for every method; their own results are added to it."""
    people = {person: place for place, person in enumerate(dict.fromkeys(p.person for p in protocol.photos))}
    enrollments = list(dict.fromkeys(own for trial in protocol.trials for own in trial.references.values()))
    probes = list(dict.fromkeys(probe for trial in protocol.trials for probe in trial.probes))
    resampler = Resampler(len(people))

    def share(failed: list[bool], photos: list[LabelledPhoto]) -> Rate | None:
        return resampler.rate(np.array(failed), np.array([people[photo.person] for photo in photos]))

    return ProtocolResult(
        protocol.name,
        protocol.description,
        people=len(people),
        references=sum(map(len, enrollments)),
        probes=len(probes),
        failure_to_enroll=share(
            [not extraction.enrolled(own) for own in enrollments], [own[0] for own in enrollments]
        ),
        failure_to_acquire=share([probe not in extraction.faces for probe in probes], probes),
        methods=[],
        notes=list(_weaknesses(protocol, len(people), extraction.digests)),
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
    protocol: Protocol, scorer: Scorer, options: Options, progress: Progress, notes: list[str]
) -> MethodResult:
    comparisons = scorer.compare(
        protocol.trials, partial(progress, f"{protocol.name}, {scorer.name}: verifying")
    )
    resampler = Resampler(len(comparisons.people))
    threshold = verify_threshold(options.fmr)
    attempts = list(list_attempts(comparisons, threshold, scorer.extraction))
    false_rejections, false_matches = worst_mistakes(attempts, protocol.trials, threshold, scorer.extraction)
    searchable = not any(trial.pairs for trial in protocol.trials)
    return MethodResult(
        scorer.name,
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
    try:
        identifying = partial(progress, f"{protocol.name}, {scorer.name}: identifying")
        comparisons = scorer.compare(
            trials, identifying, keep=1
        )  # A search needs only each probe's best scores.
    except NotEnoughDataError as error:
        notes.append(
            f"{scorer.name} has no open-set figures, as they leave people out of the gallery: {error}"
        )
        return None
    return measure_open_set(comparisons, sizes, options.fmr, options.fpir)
