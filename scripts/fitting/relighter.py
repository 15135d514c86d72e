"""Fits the network that redraws a dark or side-lit face so that a frozen embedder knows it again.

    python -m scripts.fitting.relighter WORK_FOLDER sface relighter.npz

Most of its examples are LFW faces under shadows taken from Yale B, so it meets about 800 people.
"""

import sys
from pathlib import Path

import torch
from torch.nn import functional as F

from scripts.fitting import faces as cuts
from scripts.fitting.embedders import Embedder
from scripts.fitting.faces import Faces, chance, jitter
from scripts.fitting.identity import Identity, frame_points
from scripts.fitting.networks import Relighter, export, train

SIZE = 112


def losses(network, faces, identity, count):
    index = faces.draw(count, {"lfw": 0.58, "yaleb": 0.22, "pointing04": 0.08, "london": 0.12})
    turn, shift = jitter(count, 2.5, 0.035, 0.025)
    points = frame_points(identity.embedder.alignment, SIZE) * turn[:, None, None] + shift[:, None, None]
    clean = faces.cut(index, points, chance(count, 0.5))
    clean = torch.where(cuts.each(chance(count, 0.25)), cuts.grey(clean), clean)
    shaded = faces.shaded(clean, index, points, 0.8) * cuts.tight_mask(points, 0.3)
    relit = network(cuts.photographed(shaded, blur=1.8, dim=0.15))
    # A light pull toward the true picture keeps the output a face, not a pattern that fools the embedder.
    likeness = ((relit - clean).abs().mean((1, 2, 3)) * ~faces.sets["yaleb"][index]).mean() / 255
    relit = F.interpolate(relit, identity.embedder.size, mode="bilinear")
    return {"identity": identity.loss(relit, index), "likeness": 0.5 * likeness}


def fit(work, engine, steps=6000, batch=192):
    torch.manual_seed(0)
    faces = Faces(Path(work, "training.npz"))
    identity = Identity(faces, Embedder(engine, Path(work, "embedders.npz"), faces.pictures.device))
    network = Relighter()
    train(network, lambda: losses(network, faces, identity, batch), steps, 4e-3)
    return network


if __name__ == "__main__":
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    export(fit(sys.argv[1], sys.argv[2]), sys.argv[3])
