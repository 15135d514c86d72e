"""The papers' speed: `python -m benchmarks.papers [boxes] [rings] [networks] [reproduce]`.

hyperbox-brain is GPL, and is only timed here. `reproduce` reads the face sets in SIDELIGHT_FACES.
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import minmax_scale

from benchmarks.tables import faces_folder, interleaved, print_table
from sidelight.estimators import FuzzyMinMaxClassifier, RingFeatures
from sidelight.estimators.networks import train_networks


def row(name, times, detail=""):
    ours, peer = times
    return name, f"{1000 * ours:,.1f}", f"{1000 * peer:,.1f}", f"{peer / ours:.2f}x", detail


def boxes():
    from hbbrain.numerical_data.incremental_learner.fmnn import FMNNClassifier

    points, labels = make_classification(
        10_000, 6, n_informative=6, n_redundant=0, n_classes=3, class_sep=2, random_state=0
    )
    (train, test), (known, truth) = np.split(minmax_scale(points), 2), np.split(labels + 1, 2)
    fits = [
        lambda x, kind=kind: kind(theta=0.2, gamma=4).fit(x, known)
        for kind in (FuzzyMinMaxClassifier, FMNNClassifier)
    ]
    ours, peer = (fit(train) for fit in fits)
    counts = f"{len(ours.box_min_):,} boxes against {len(peer.V):,}"
    yield row(
        "Fuzzy min-max fit, 5,000 samples; hyperbox-brain",
        interleaved(fits, [train], rounds=1),
        counts,
    )

    def recall(name):
        right = " against ".join(f"{np.mean(each.predict(test) == truth):.1%}" for each in (ours, peer))
        return row(name, interleaved([ours.predict, peer.predict], [test], rounds=3), f"{right} right")

    yield recall("Fuzzy min-max predict, 5,000 samples")
    # The peer's rule for growth makes more boxes, which would flatter our recall.
    ours.box_min_, ours.box_max_, ours.box_class_ = peer.V, peer.W, peer.C
    yield recall("The same, both with the peer's boxes")


def rings():
    crops = np.random.default_rng(0).integers(0, 256, (100_000, 24, 24), np.uint8)
    features = RingFeatures().fit(crops[:1])
    for kind, product_kind in ((np.float64, np.float64), (np.float32, np.float32), (np.uint8, np.float32)):
        rows, weights = (
            crops.reshape(len(crops), -1).astype(product_kind),
            np.ones((24 * 24, 6), product_kind),
        )
        times = interleaved(
            [features.transform, lambda _, x=rows, w=weights: x @ w], [crops.astype(kind)], rounds=5
        )
        name = f"Ring features, 100,000 {kind.__name__} crops; one {product_kind.__name__} product"
        yield row(name, times)


def networks():
    """Fifteen 12-16-8 networks, trained every 10 degrees on smooth curves and tested between."""
    random = np.random.default_rng(0)
    angles = np.radians(np.arange(-50, 51, 5))[:, None]
    inputs, targets = (
        np.sqrt(2)
        * np.sin(random.uniform(1, most, (15, 1, width)) * angles + random.uniform(0, 7, (15, 1, width)))
        for width, most in ((12, 2), (8, 4))
    )
    x, y, alpha = inputs[:, ::2], targets[:, ::2], 1e-4

    def errors(outputs):
        squares = (outputs - targets) ** 2
        return np.array([squares[:, ::2].mean(), squares[:, 1::2].mean()])

    def as_a_batch(x):
        return train_networks(x, y, alpha=alpha)

    for solver in ("adam", "lbfgs"):

        def in_a_loop(x, solver=solver):
            settings = {"activation": "tanh", "solver": solver, "alpha": alpha, "random_state": 0}
            return [
                MLPRegressor(hidden_layer_sizes=16, max_iter=5000, **settings).fit(*own)
                for own in zip(x, y, strict=True)
            ]

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            times, peers = interleaved([as_a_batch, in_a_loop], [x], rounds=3), in_a_loop(x)
        mine = errors(as_a_batch(x)(inputs))
        theirs = errors(np.array([peer.predict(own) for peer, own in zip(peers, inputs, strict=True)]))
        detail = f"squared error {mine[0]:.0e} against {theirs[0]:.0e}"
        detail += f"; at unseen angles {mine[1]:.0e} against {theirs[1]:.0e}"
        yield row(f"15 people's networks; MLPRegressor ({solver}) in a loop", times, detail)


def reproduce():
    def run(out):
        command = [Path(sys.executable).with_name("sidelight"), "reproduce", faces_folder(), "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as out:
        (seconds,) = interleaved([run], [out], rounds=1)
    yield "`sidelight reproduce`, all sets", f"{1000 * seconds:,.0f}", "", "", ""


def main():
    parts = {part.__name__: part for part in (boxes, rings, networks, reproduce)}
    header = ["Work; peer", "Ours, ms", "Peer, ms", "Speed-up", "Result"]
    print_table(header, (row for name in sys.argv[1:] or parts for row in parts[name]()))


if __name__ == "__main__":
    main()
