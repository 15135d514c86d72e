"""The figures of the angle-aware paper, all on its own protocol."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from sidelight.estimators import AngleAwareVerifier, AngleFeatures, ImageFeatures
from sidelight.estimators.angle_aware import DARKNESS
from sidelight.estimators.inputs import Array
from sidelight.evaluation.datasets import LabelledPhoto
from sidelight.papers.reproduce import angle_systems as systems
from sidelight.papers.reproduce.exhibits import Claim, Curves, Exhibit, Figures, Pictures, Value
from sidelight.papers.reproduce.views import Split, Views, enroll_each, error_rates, percent_error
from sidelight.types import Sample
from sidelight.vision.dark_parts import PAPER_THRESHOLD, find_dark_parts

_THRESHOLDS = (0.55, 0.65, PAPER_THRESHOLD, 0.85, 0.95)
_PAN = "Pan, degrees"
_DARKER = "Darker by, percent"
_IN_THE_DARK = {
    "Plain": systems.PAPER,
    "System I": systems.networks(AngleAwareVerifier(system="I")),
    "System II": systems.networks(AngleAwareVerifier(system="II")),
    "Baseline: brightness divided out": systems.brightness_divided_out,
    "Beyond: edge directions": systems.GALLERY,
}


def yaw_exhibits(splits: Sequence[Split], samples: Mapping[LabelledPhoto, Sample]) -> Iterator[Exhibit]:
    yield _dark_parts(splits[0].enrolled, samples)
    yield from _thresholds(splits, samples)
    yield from _distance_from_frontal(splits[0])
    yield _own_and_others(splits)
    for key, name, system in (
        ("a", "six features, PCA", systems.EARLIER),
        ("b", "twelve, ICA", systems.PAPER),
    ):
        rates = error_rates(splits, enroll_each(system, splits))
        thresholds = np.linspace(0, -rates.threshold_at(0.98), 100)
        lines = {"False accepts": 100 * rates.fmr(-thresholds), "False rejects": 100 * rates.frr(-thresholds)}
        yield Curves(
            f"figure-10{key}",
            f"Figure 10{key}: errors with {name}",
            "Threshold",
            "Percent",
            thresholds.tolist(),
            {label: line.tolist() for label, line in lines.items()},
            f"They cross at {100 * rates.eer():.1f}%; in the paper, at about {20 if key == 'a' else 10}%.",
        )


def _dark_parts(views: Views, samples: Mapping[LabelledPhoto, Sample]) -> Pictures:
    pictures = {}
    for photo in views.where(lambda photo: photo.person == views.photos[0].person).photos:
        picture = samples[photo].crop.copy()
        picture[find_dark_parts(samples[photo]).mask > 0] = (0, 200, 255)
        pictures[f"Pan {photo.pan:+.0f}"] = picture
    return Pictures("figure-3", "Figure 3: the dark parts that the minimum filter leaves", pictures)


def _thresholds(splits: Sequence[Split], samples: Mapping[LabelledPhoto, Sample]) -> Iterator[Exhibit]:
    seen: dict[float, list[tuple[bool, ...]]] = {threshold: [] for threshold in _THRESHOLDS}

    def found_at(threshold: float, views: Views) -> Views:
        parts = [find_dark_parts(samples[photo], threshold) for photo in views.photos]
        seen[threshold] += [each.seen for each in parts]
        return replace(views, parts=np.array([each.in_face_heights for each in parts]))

    errors = {
        level: percent_error(
            systems.PAPER, [Split(*(found_at(level, half) for half in one)) for one in splits]
        )
        for level in _THRESHOLDS
    }
    rows: list[list[Value]] = [
        [str(level), 100 * float(np.mean(seen[level])), errors[level]] for level in errors
    ]
    header = ["Threshold", "Parts seen, percent", "Equal error rate"]
    note = "Where a part is not seen, the detector's landmark stands in."
    yield Figures("threshold", "The threshold for dark parts", header, rows, note)
    best = min(errors, key=errors.__getitem__)
    yield Claim(
        f"{PAPER_THRESHOLD} is the best threshold for dark parts",
        errors[PAPER_THRESHOLD] <= errors[best],
        f"{errors[PAPER_THRESHOLD]:.1f}%; the best is {errors[best]:.1f}% at {best}",
    )


def _by_pan(pans: Array, values: Array) -> list[float]:
    return [float(values[pans == pan].mean()) for pan in np.unique(pans)]


def _distance_from_frontal(split: Split) -> Iterator[Exhibit]:
    basis = ImageFeatures().fit(split.enrolled.pixels)
    kept = 100 * float(basis.explained_variance_ratio_.sum())
    yield Claim("Eight components carry 99% of the faces' variance", kept >= 99, f"{kept:.0f}%")

    parts, pixels, people, poses = (
        np.concatenate([getattr(views, name) for views in split])
        for name in ("parts", "pixels", "people", "poses")
    )
    pans = poses[:, 0]
    most_frontal = np.where(people[:, None] == people, np.abs(pans), np.inf).argmin(axis=1)
    for key, name, features in (
        ("a", "angle", AngleFeatures().fit_transform(parts)),
        ("b", "image", basis.transform(pixels)),
    ):
        distances = _by_pan(pans, np.linalg.norm(features - features[most_frontal], axis=1))
        yield Curves(
            f"figure-4{key}",
            f"Figure 4{key}: {name} features as the head turns",
            _PAN,
            "Distance from the frontal view",
            np.unique(pans).tolist(),
            {"Mean": distances},
            "In the paper it rises smoothly on both sides.",
        )


def _own_and_others(splits: Sequence[Split]) -> Curves:
    pans, own, others = [], [], []
    for split, verifier in zip(splits, enroll_each(systems.PAPER, splits), strict=True):
        people = np.unique(split.enrolled.people)
        for views in split:
            is_own = views.people[:, None] == people
            known = is_own.any(axis=1)
            distances = verifier(views)
            pans += views.poses[known, 0].tolist()
            own += distances[is_own].tolist()
            others += distances[known].mean(axis=1, where=~is_own[known]).tolist()
    lines = {"Own network": own, "Other people's": others}
    return Curves(
        "figure-5",
        "Figure 5: distance from a network's output",
        _PAN,
        "Mean distance",
        np.unique(pans).tolist(),
        {label: _by_pan(np.array(pans), np.array(line)) for label, line in lines.items()},
        "Pans 0, ±30 and ±60 were trained on. In the paper the angles between are only a little worse.",
    )


def darkness_exhibits(splits: Sequence[Split], samples: Mapping[LabelledPhoto, Sample]) -> Iterator[Exhibit]:
    """Each probe's crop is darkened, and its dark parts and brightness are measured again."""
    verifiers = {name: enroll_each(system, splits) for name, system in _IN_THE_DARK.items()}
    errors: dict[str, list[float]] = {name: [] for name in verifiers}
    basis, features = ImageFeatures().fit(splits[0].enrolled.pixels), []
    for darkness in DARKNESS:
        dark = [Split(enrolled, _darkened(probes, samples, darkness)) for enrolled, probes in splits]
        features.append(basis.transform(dark[0].probes.pixels))
        for name, line in errors.items():
            line.append(100 * error_rates(dark, verifiers[name]).eer())

    percent = (100 * DARKNESS).round().tolist()
    drift = np.linalg.norm(features - features[0], axis=2).mean(axis=1).tolist()
    title, label = "Figure 11: image features as the light dims", "Distance from full brightness"
    yield Curves(
        "figure-11", title, _DARKER, label, percent, {"Mean": drift}, "The paper's also rises steadily."
    )
    note = "In the paper the three agree down to 20%; beyond it System II is best and the plain system worst."
    title = "Figure 12: errors as the light dims"
    yield Curves("figure-12", title, _DARKER, "Equal error rate, percent", percent, errors, note)
    header = ["System", *(f"{level:.0f}% darker" for level in percent[::5])]
    rows: list[list[Value]] = [[name, *line[::5]] for name, line in errors.items()]
    note = "This is the subject of the paper's Table 3, whose figures were not available."
    yield Figures("darkness", "Equal error rate in dim light, percent", header, rows, note)

    full, slightly_dim = errors["Plain"][0], errors["Plain"][percent.index(20)]
    yield Claim(
        "Down to 20% darker, the plain system hardly suffers",
        slightly_dim <= full + 2,
        f"{full:.1f}% becomes {slightly_dim:.1f}%",
    )
    dim = {name: float(np.mean(line, where=DARKNESS > 0.2)) for name, line in errors.items()}
    for better, worse in (("System I", "Plain"), ("System II", "System I")):
        yield Claim(
            f"More than 20% darker, {better} beats {worse.replace('Plain', 'the plain system')}",
            dim[better] < dim[worse],
            f"{dim[better]:.1f}% against {dim[worse]:.1f}%",
        )


def _darkened(views: Views, samples: Mapping[LabelledPhoto, Sample], darkness: float) -> Views:
    levels = np.rint(np.arange(256) * (1 - darkness)).astype(np.uint8)
    return Views.measure(
        {p: replace(samples[p], crop=np.asarray(cv2.LUT(samples[p].crop, levels))) for p in views.photos}
    )
