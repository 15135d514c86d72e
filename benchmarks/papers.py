"""The papers' four speed targets: `python -m benchmarks.papers [boxes] [rings] [networks] [reproduce]`.

hyperbox-brain is GPL, and is only timed here. `reproduce` reads the face sets in SIDELIGHT_FACES.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import minmax_scale

from sidelight.estimators import FuzzyMinMaxClassifier, RingFeatures
from sidelight.estimators.networks import train_networks


def race(*works, rounds):
    """Each work's best time over interleaved rounds, and then each one's result."""
    best, results = [np.inf] * len(works), [None] * len(works)
    for _ in range(rounds):
        for place, work in enumerate(works):
            started = time.perf_counter()
            results[place] = work()
            best[place] = min(best[place], time.perf_counter() - started)
    return best, results


def row(name, times, target, detail=""):
    ours, peer = times
    print(f"| {name} | {1000 * ours:,.1f} | {1000 * peer:,.1f} | {peer / ours:.2f}x | {target} | {detail} |")


def boxes():
    from hbbrain.numerical_data.incremental_learner.fmnn import FMNNClassifier

    points, labels = make_classification(
        10_000, 6, n_informative=6, n_redundant=0, n_classes=3, class_sep=2, random_state=0
    )
    (train, test), (known, truth) = np.split(minmax_scale(points), 2), np.split(labels + 1, 2)
    settings = {"theta": 0.2, "gamma": 4}
    times, (ours, peer) = race(
        lambda: FuzzyMinMaxClassifier(**settings).fit(train, known),
        lambda: FMNNClassifier(**settings).fit(train, known),
        rounds=1,
    )
    counts = f"{len(ours.box_min_):,} boxes against {len(peer.V):,}"
    row("Fuzzy min-max fit, 5,000 samples; hyperbox-brain", times, "10x", counts)

    def recall(name):
        times, answers = race(lambda: ours.predict(test), lambda: peer.predict(test), rounds=3)
        row(
            name,
            times,
            "10x",
            " against ".join(f"{np.mean(each == truth):.1%}" for each in answers) + " right",
        )

    recall("Fuzzy min-max predict, 5,000 samples")
    # The peer's rule for growth makes more boxes, which would flatter our recall.
    ours.box_min_, ours.box_max_, ours.box_class_ = peer.V, peer.W, peer.C
    recall("The same, both with the peer's boxes")


def rings():
    crops = np.random.default_rng(0).integers(0, 256, (100_000, 24, 24), np.uint8)
    features = RingFeatures().fit(crops[:1])
    for kind, product_kind in ((np.float64, np.float64), (np.float32, np.float32), (np.uint8, np.float32)):
        images, rows = crops.astype(kind), crops.reshape(len(crops), -1).astype(product_kind)
        weights = np.ones((24 * 24, 6), product_kind)
        times, _ = race(lambda x=images: features.transform(x), lambda x=rows, w=weights: x @ w, rounds=5)
        name = f"Ring features, 100,000 {kind.__name__} crops; one {product_kind.__name__} product"
        row(name, times, "about 1x")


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

    for solver in ("adam", "lbfgs"):

        def in_a_loop(solver=solver):
            settings = {"activation": "tanh", "solver": solver, "alpha": alpha, "random_state": 0}
            return [
                MLPRegressor(hidden_layer_sizes=16, max_iter=5000, **settings).fit(*own)
                for own in zip(x, y, strict=True)
            ]

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            times, (ours, peers) = race(lambda: train_networks(x, y, alpha=alpha), in_a_loop, rounds=2)
        mine = errors(ours(inputs))
        theirs = errors(np.array([peer.predict(own) for peer, own in zip(peers, inputs, strict=True)]))
        detail = f"squared error {mine[0]:.0e} against {theirs[0]:.0e}"
        detail += f"; at unseen angles {mine[1]:.0e} against {theirs[1]:.0e}"
        row(f"15 people's networks; MLPRegressor ({solver}) in a loop", times, "10x", detail)


def reproduce():
    with tempfile.TemporaryDirectory() as out:
        command = [Path(sys.executable).with_name("sidelight"), "reproduce", os.environ["SIDELIGHT_FACES"]]
        (seconds,), _ = race(
            lambda: subprocess.run([*command, "--out", out], check=True, stdout=subprocess.DEVNULL), rounds=1
        )
    print(f"| `sidelight reproduce`, all sets | {1000 * seconds:,.0f} | | | under 120 s | |")


def main():
    parts = {part.__name__: part for part in (boxes, rings, networks, reproduce)}
    print("| Work; peer | Ours, ms | Peer, ms | Speed-up | Target | Result |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
