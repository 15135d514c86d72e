"""The angle-aware paper on Pointing'04, with pitch as well as yaw, and on the London set."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from sidelight.errors import DataSetError
from sidelight.estimators import AngleAwareVerifier
from sidelight.evaluation.datasets import DataSet, LabelledPhoto
from sidelight.papers.angle_mlp import COMPONENTS
from sidelight.papers.reproduce import angle_systems as systems
from sidelight.papers.reproduce.angle_figures import darkness_exhibits, yaw_exhibits
from sidelight.papers.reproduce.exhibits import Claim, Exhibit, Figures, Study, Value
from sidelight.papers.reproduce.views import Split, System, Views, percent_error
from sidelight.types import Sample

Finder: TypeAlias = Callable[[list[LabelledPhoto]], Mapping[LabelledPhoto, Sample]]

_PAPER = "Paper: twelve angle features, ICA"
_EARLIER = "Paper: six angle features, PCA"
_WITH_PCA = "Paper: twelve angle features, PCA"
_PUBLISHED = {_PAPER: 10.0, _EARLIER: 20.0}
_SYSTEMS: dict[str, System] = {
    _PAPER: systems.PAPER,
    _EARLIER: systems.EARLIER,
    _WITH_PCA: systems.networks(AngleAwareVerifier(basis="pca")),
    "Baseline: interpolate at the labelled angle": systems.interpolation,
    "Baseline: nearest enrolled view": systems.nearest_view,
    f"Beyond: {COMPONENTS} components, cosine": systems.networks(
        AngleAwareVerifier(n_components=COMPONENTS, basis="whitened", metric="cosine")
    ),
    "Beyond: edge directions, cosine (`angle-mlp`)": systems.GALLERY,
    "Baseline: mean edge directions, no network": systems.mean_edges,
}


@dataclass(frozen=True)
class _Poses:
    pans: tuple[int, ...]
    tilts: tuple[int, ...]

    def holds(self, photo: LabelledPhoto) -> bool:
        return abs(photo.pan or 0) in self.pans and abs(photo.tilt or 0) in self.tilts

    def of(self, views: Views, series: int) -> Views:
        return views.where(lambda photo: photo.series == series and self.holds(photo))


_YAW = (_Poses((0, 30, 60), (0,)), _Poses((15, 45), (0,)))
_PITCH = (_Poses((0, 30, 60), (0, 30)), _Poses((15, 45), (15,)))
_SAME_SERIES, _OTHER_SERIES = ((1, 1), (2, 2)), ((1, 2), (2, 1))
_PAPER_PROTOCOL = "Paper's protocol"
_PROTOCOLS = {
    _PAPER_PROTOCOL: (_YAW, _SAME_SERIES),
    "Other series": (_YAW, _OTHER_SERIES),
    "With pitch": (_PITCH, _SAME_SERIES),
    "With pitch, other series": (_PITCH, _OTHER_SERIES),
}


def pointing_study(dataset: DataSet, find: Finder) -> Study:
    photos = [photo for photo in dataset.photos if any(poses.holds(photo) for poses in (*_YAW, *_PITCH))]
    samples = find(photos)
    views = Views.measure(samples)
    protocols = {
        name: _usable([Split(enrolled.of(views, first), tried.of(views, second)) for first, second in series])
        for name, ((enrolled, tried), series) in _PROTOCOLS.items()
    }
    splits = protocols[_PAPER_PROTOCOL]
    if not splits:
        raise DataSetError(
            f"{dataset.source} needs two or more people with faces at tilt 0, both at pans 0, ±30 or ±60 "
            "and at ±15 or ±45."
        )
    description = (
        f"{_census(dataset, photos, samples)} The paper's protocol enrolls pans 0, ±30 and ±60 and tries ±15 "
        "and ±45 of the same series; the other series is another sitting. With pitch, tilts 0 and ±30 are "
        "enrolled and ±15 tried."
    )
    errors = _equal_errors(protocols)
    exhibits = [
        _table(errors),
        *_claims({name: rates[_PAPER_PROTOCOL] for name, rates in errors.items()}),
        *yaw_exhibits(splits, samples),
        *darkness_exhibits(splits, samples),
    ]
    return Study("angle", "Angle-aware authentication on Pointing'04", description, exhibits)


def london_study(dataset: DataSet, find: Finder) -> Study:
    photos = list(dataset.photos)
    samples = find(photos)
    views = Views.measure(samples)
    neutral, smiling = views.where(lambda p: p.series == 1), views.where(lambda p: p.series == 2)
    splits = _usable([Split(neutral, smiling)])
    if not splits:
        raise DataSetError(f"{dataset.source} needs two or more people with neutral and smiling faces.")
    description = (
        f"{_census(dataset, photos, samples)} The paper leaves other data sets for later. Five neutral "
        "views, from profile to profile, are enrolled, and the five smiling ones tried."
    )
    table = _table(_equal_errors({"Smiling views": splits}))
    return Study("angle-london", "Angle-aware authentication on the London set", description, [table])


def _usable(splits: list[Split]) -> list[Split]:
    """Those with both genuine and impostor attempts."""
    return [
        one
        for one in splits
        if len(people := set(one.enrolled.people)) > 1 and people & set(one.probes.people)
    ]


def _census(dataset: DataSet, photos: list[LabelledPhoto], samples: Mapping[LabelledPhoto, Sample]) -> str:
    missed = len(photos) - len(samples)
    left_out = f"; {missed} with no face found are left out" if missed else ""
    return f"{len(dataset.people)} people, {len(photos):,} photos{left_out}."


def _equal_errors(protocols: Mapping[str, list[Split]]) -> dict[str, dict[str, float]]:
    return {
        name: {title: percent_error(system, splits) for title, splits in protocols.items() if splits}
        for name, system in _SYSTEMS.items()
    }


def _table(errors: Mapping[str, Mapping[str, float]]) -> Figures:
    rows: list[list[Value]] = [
        [name, _PUBLISHED.get(name), *rates.values()] for name, rates in errors.items()
    ]
    return Figures("equal-error", "Equal error rate, percent", ["System", "Published", *errors[_PAPER]], rows)


def _claims(errors: Mapping[str, float]) -> Iterator[Exhibit]:
    paper, earlier = errors[_PAPER], errors[_EARLIER]
    yield Claim("The equal error rate is 10%", paper <= _PUBLISHED[_PAPER], f"{paper:.1f}%")
    yield Claim(
        "Twelve angle features and ICA beat six and PCA",
        paper < earlier,
        f"{paper:.1f}% against {earlier:.1f}%",
    )
    yield Claim("ICA beats PCA", paper < errors[_WITH_PCA], f"{paper:.1f}% against {errors[_WITH_PCA]:.1f}%")
