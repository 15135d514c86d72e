"""The tables and figures of Potey and Upasani's ring averaging paper, each beside the paper's own."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.base import clone

from sidelight.estimators import Eigenfaces, RingAveragingClassifier, RingFeatures, left_right_spread
from sidelight.methods.grey_face import SIZE, shrunk
from sidelight.papers.reproduce.exhibits import Claim, Exhibit, Figures, Pictures, Value
from sidelight.papers.reproduce.light_pairs import LightPairs, grey_picture

PAPER_RECOGNITION = 61.6
_PAPER_LEFT = (241.875, 236.863, 234.828, 243.0, 228.4, 170.375)
_PAPER_RIGHT = (240.958, 251.954, 239.881, 239.333, 230.766, 182.425)
# By ring width: theta, boxes, and percent recognised from the left and from the right.
_PAPER_RINGS = {2: (0.022, 63, 59.4, 63.8), 3: (0.018, 57, 43.5, 55.1), 4: (0.0135, 61, 40.6, 42.0)}
_PAPER_EIGENFACES = {2: (40.6, 50.7), 3: (34.8, 40.6), 4: (24.6, 29.0)}
# By ring width, in milliseconds: features, training, recall, and the eigenfaces' recall.
_PAPER_TIMES = {2: (103.9, 235, 29, 150), 3: (110.9, 250, 14, 145.7), 4: (100.6, 265, 15, 149.6)}
_PAPER_EIGENFACE_TRAINING = 46_283
"""Table 10's four steps together, for six components."""


def paper_exhibits(pairs: LightPairs) -> Iterator[Exhibit]:
    rings = {width: pairs.fitted(RingAveragingClassifier(width)) for width in _PAPER_RINGS}
    eigenfaces = {width: pairs.fitted(Eigenfaces(rings[width].network_.n_features_in_)) for width in rings}
    yield from _one_face(pairs)
    yield from _recognition(pairs, rings, eigenfaces)
    yield _times(pairs, rings, eigenfaces)
    six = eigenfaces[2]
    components = {
        f"Eigenface {number}": 127.5 * (1 + axis / np.abs(axis).max()).reshape(SIZE, SIZE)
        for number, axis in enumerate(six.components_, start=1)
    }
    average = {"Average": six.mean_.reshape(SIZE, SIZE)}
    yield Pictures(
        "figures-5-6", "Figures 5 and 6: the average face and the eigenfaces", average | components
    )


def _one_face(pairs: LightPairs) -> Iterator[Exhibit]:
    """The paper looks closely at its third subject."""
    third = np.flatnonzero(pairs.people == np.unique(pairs.people)[:3][-1]).tolist()
    left, right = third[:2]
    sides = {"Left": left, "Right": right}
    yield Pictures(
        "figures-1-2-4",
        "Figures 1, 2 and 4: one person in each light, at 24x24",
        {f"Azimuth {pairs.photos[row].azimuth:+.0f}": pairs.faces[row] for row in third},
    )
    large = {side: shrunk(grey_picture(pairs.photos[row]), 100) for side, row in sides.items()}
    regions = RingFeatures(10).fit(np.array(list(large.values()))).regions_
    for side, face in large.items():
        rings = {f"Ring {ring + 1}": face * (regions == ring) for ring in range(regions.max() + 1)}
        title = f"Figure 3: lit from the {side.lower()}, at 100x100 with rings of width 10"
        yield Pictures(f"figure-3-{side.lower()}", title, {"Face": face} | rings)

    features = RingFeatures().fit_transform(pairs.faces.astype(np.float64))
    names = ("1: left", "2: right", "3: mean", "4: deviation", "5: spread %")
    columns = {"paper": (_PAPER_LEFT, _PAPER_RIGHT), "here": (features[left], features[right])}
    tables = {source: [*both, *left_right_spread(*both)] for source, both in columns.items()}
    rows: list[list[Value]] = [
        [f"Table {name}, {source}", *map(float, tables[source][place])]
        for place, name in enumerate(names)
        for source in tables
    ]
    header = ["", *(f"Ring {ring}" for ring in range(1, 7))]
    yield Figures("tables-1-5", "Tables 1 to 5: one face's rings in both lights", header, rows, "", ".3f")
    spread = float(np.mean(left_right_spread(features[::2], features[1::2]).percent))
    yield Claim(
        "A ring's spread between left and right light is under 5%",
        spread < 5,
        f"{spread:.1f}% on average",
    )


def _recognition(
    pairs: LightPairs, rings: dict[int, RingAveragingClassifier], eigenfaces: dict[int, Eigenfaces]
) -> Iterator[Exhibit]:
    rows: list[list[Value]] = []
    for width, model in rings.items():
        network = model.network_
        theta, *paper = _PAPER_RINGS[width]
        count = network.n_features_in_
        rows.append([f"{count}, paper", f"{theta:.4f}", *paper, *_PAPER_EIGENFACES[width]])
        rates = [*pairs.recognised(model), *pairs.recognised(eigenfaces[width])]
        rows.append([f"{count}, here", f"{network.theta_:.4f}", len(network.box_class_), *rates])
    header = ["Features", "Theta", "Boxes", "Rings, left", "Rings, right", "Eigen, left", "Eigen, right"]
    note = "The paper's protocol leaks: each training vector is the mean of two of the test vectors."
    yield Figures("tables-6-9", "Tables 6 and 9: percent recognised", header, rows, note)

    by_rings, by_eigenfaces = (
        [float(np.mean(pairs.recognised(model))) for model in models.values()]
        for models in (rings, eigenfaces)
    )
    yield Claim(
        f"Six rings recognise {PAPER_RECOGNITION}%", by_rings[0] >= PAPER_RECOGNITION, f"{by_rings[0]:.1f}%"
    )
    yield Claim(
        "Rings beat as many eigenfaces",
        bool(np.greater(by_rings, by_eigenfaces).all()),
        f"{_listed(by_rings)} against {_listed(by_eigenfaces)} for 6, 4 and 3",
    )
    yield Claim("Narrower rings do better", bool((np.diff(by_rings) < 0).all()), _listed(by_rings))


def _listed(rates: list[float]) -> str:
    return ", ".join(f"{rate:.1f}" for rate in rates) + "%"


def _times(
    pairs: LightPairs, rings: dict[int, RingAveragingClassifier], eigenfaces: dict[int, Eigenfaces]
) -> Figures:
    rows: list[list[Value]] = []
    for width, model in rings.items():
        count = model.network_.n_features_in_
        training = _PAPER_EIGENFACE_TRAINING if width == 2 else None
        *ring_times, recall = (f"{each:g}" for each in _PAPER_TIMES[width])
        rows.append([f"{count}, paper", *ring_times, training, recall])
        rows.append([f"{count}, here", *_measured_times(pairs, model, eigenfaces[width])])
    header = ["Features", "Ring features", "Rings, train", "Rings, recall", "Eigen, train", "Eigen, recall"]
    note = "Features and recall are for one face. Training here includes the whole search for theta."
    return Figures("tables-7-8-10-11", "Tables 7, 8, 10 and 11: milliseconds", header, rows, note, ".2f")


def _measured_times(pairs: LightPairs, rings: RingAveragingClassifier, eigenfaces: Eigenfaces) -> list[float]:
    face = pairs.faces[:1]
    vector = rings.scaler_.transform(rings.rings_.transform(face))
    return [
        _milliseconds(lambda: rings.rings_.transform(face)),
        _milliseconds(lambda: pairs.fitted(clone(rings))),
        _milliseconds(lambda: rings.network_.predict(vector)),
        _milliseconds(lambda: pairs.fitted(clone(eigenfaces))),
        _milliseconds(lambda: eigenfaces.predict(face)),
    ]


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)
