"""Lays an evaluation out as a page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version

from sidelight.calibration.scale import verify_threshold
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.evaluation.mistakes import Mistake
from sidelight.evaluation.page import (
    Block,
    Card,
    Heading,
    Image,
    Note,
    Row,
    Section,
    Table,
    Text,
    render_page,
)
from sidelight.evaluation.report import plots, tables
from sidelight.evaluation.report.wording import cautions, level, percent, rate_cell, short_path, summary
from sidelight.evaluation.results import Evaluation, MethodResult, ProtocolResult

_REFUSALS_LISTED = 50
_TERMS = (
    ("Reference, probe", "A photo that is enrolled; a photo that is tried against the gallery."),
    ("FMR", "False match rate: of the comparisons of a probe with someone else, those that match."),
    ("FNMR", "False non-match rate: of the comparisons of a probe with its owner, those that fail."),
    ("FTE, FTA", "Failures to enroll (people with no usable reference) and to acquire (unusable probes)."),
    ("FRR", "False rejection rate: FNMR, with every failure to enroll or to acquire counted as a rejection."),
    ("EER", "Equal error rate: the rate at the threshold where FMR equals FNMR."),
    ("Rank-1", "Of the probes of enrolled people, those whose owner scores highest."),
    ("FPIR", "False positive identification rate: of the searches by strangers, those that name someone."),
    ("FNIR", "False negative identification rate: of the searches by enrolled people, those that miss them."),
    ("Score", "-log10 of the chance that a stranger would score as high: 3 means 1 in 1,000."),
    ("Intervals", "95%, from resampling people, and never narrower than the exact binomial interval."),
    ("Rough, too few", "There are tries for fewer than 30 errors at this rate; for fewer than 3."),
)


def report_page(evaluation: Evaluation) -> str:
    dataset, options = evaluation.dataset, evaluation.options
    choice = f" Of several faces, the {options.face} one counts." if options.face else ""
    engines = " and ".join(options.engines)
    introduction: list[Block] = [
        Text(
            f"{len(dataset.photos):,} photos of {len(dataset.people):,} people ({dataset.layout} layout). "
            f"Engine {engines}, sidelight {version('sidelight')}, {date.today()}.{choice}"
        ),
        *map(Note, dataset.notes),
    ]
    sections = [Section("Summary", list(_summary(evaluation)))]
    sections += [
        Section(f"Protocol {r.protocol}", list(_protocol(r, evaluation))) for r in evaluation.protocols
    ]
    if evaluation.refusals:
        sections.append(Section("Refused photos", list(_refusals(evaluation))))
    terms = Table(["Term", "Meaning"], _TERMS, "The terms are those of ISO/IEC 19795-1.", labels=2)
    sections.append(Section("Terms", [terms]))
    return render_page(f"Evaluation on {dataset.source.resolve().name}", introduction, sections)


def _summary(evaluation: Evaluation) -> Iterator[Block]:
    fmr = evaluation.options.fmr
    for result in evaluation.protocols:
        for method in result.methods:
            if method.method == result.methods[0].method:
                yield Text(_in_words(result.protocol, method, fmr))
    yield Table(
        *summary(evaluation), "Under each rate is its 95% interval. The terms are explained at the end.", 2
    )
    yield from map(Note, cautions(evaluation))


def _in_words(protocol: str, method: MethodResult, fmr: float) -> str:
    setting = method.at_setting(fmr)
    text = f"On the {protocol} protocol, {method.label} with fmr={fmr:g}"
    if setting.frr:
        text += f" turned away {setting.frr.count:,} of {setting.frr.total:,} genuine attempts"
    if setting.fmr:
        text += (
            f" and let in {setting.fmr.count:,} of {setting.fmr.total:,} impostors: "
            f"{percent(setting.fmr.value)}, where the setting allows {level(fmr)}"
        )
    return f"{text}."


def _protocol(result: ProtocolResult, evaluation: Evaluation) -> Iterator[Block]:
    methods, fmr = result.methods, evaluation.options.fmr
    yield Text(result.description)
    if not methods:
        return
    yield tables.failures_table(result)
    yield Heading("Rejections at a given false match rate")
    yield tables.best_threshold_table(methods)
    if accuracies := [(each.label, rate_cell(each.pair_accuracy)) for each in methods if each.pair_accuracy]:
        yield Table(
            ["Method", "Pairs judged right"], accuracies, "Each fold at the other folds' best threshold."
        )
    histograms = [plots.histogram(m.label, curves, fmr) for m in methods if (curves := m.verification.curves)]
    if histograms:
        yield Row([plots.det_plot(methods, fmr), *histograms])
    yield Heading("What each setting really gives")
    yield tables.settings_table(methods)
    if open_set := tables.open_set_table(methods, fmr):
        yield Heading("Identification among strangers")
        yield open_set
    if maps := [plots.map_plot(each.label, error_map) for each in methods for error_map in each.maps]:
        yield Heading(f"Rejections by pose and light, with fmr={fmr:g}")
        yield Row(maps)
    for column in methods[0].by_label:
        yield Heading(f"Errors by {column}, with fmr={fmr:g}")
        for start in range(0, len(methods), 2):  # More than two would not fit across the page.
            yield tables.label_table(methods[start : start + 2], column, fmr)
    for each in methods:
        yield Heading(f"The worst mistakes of {each.label}")
        bar = f"{verify_threshold(fmr):.3g}"
        yield from _mistakes(each.false_rejections, f"Turned away, with a score under {bar}", evaluation)
        yield from _mistakes(each.false_matches, f"Taken for someone else, with {bar} or more", evaluation)


def _mistakes(mistakes: Sequence[Mistake], kind: str, evaluation: Evaluation) -> Iterator[Block]:
    if not mistakes:
        yield Text(f"{kind}: nobody.")
        return
    yield Text(f"{kind}; each person or pair of people is shown once:")
    paths = [[short_path(photo, evaluation.dataset) for photo in (m.probe, m.reference)] for m in mistakes]
    if not evaluation.options.pictures:
        rows = [[*two, f"{mistake.score:.2f}"] for two, mistake in zip(paths, mistakes, strict=True)]
        yield Table(["Probe", "Reference", "Score"], rows, labels=2)
        return
    yield Row(
        [
            Card(
                [
                    _picture(mistake.probe, f"probe: {mistake.probe.person}", evaluation),
                    _picture(mistake.reference, f"enrolled: {mistake.reference.person}", evaluation),
                ],
                f"Score {mistake.score:.2f}",
                probe_path,
            )
            for (probe_path, _), mistake in zip(paths, mistakes, strict=True)
        ]
    )


def _picture(photo: LabelledPhoto, caption: str, evaluation: Evaluation) -> Image:
    return Image(evaluation.thumbnails[photo], "image/jpeg", caption)


def _refusals(evaluation: Evaluation) -> Iterator[Block]:
    refusals = evaluation.refusals
    causes = Counter(refusal.cause for refusal in refusals.values())
    counts = "; ".join(f"{cause}: {count:,}" for cause, count in causes.most_common())
    yield Text(f"{counts.capitalize()}. The file results.json lists them all.")
    yield Row(
        [
            Card(
                [_picture(photo, photo.person, evaluation)],
                refusal.cause,
                short_path(photo, evaluation.dataset),
            )
            for photo, refusal in refusals.items()
            if photo in evaluation.thumbnails
        ]
    )
    unseen = [[refusal.message] for photo, refusal in refusals.items() if photo not in evaluation.thumbnails]
    if unseen:
        yield Table(["Not pictured"], unseen[:_REFUSALS_LISTED])
