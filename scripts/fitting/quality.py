"""Trains the network that says how damaged a face's picture is, and by what.

python -m scripts.fitting.quality DATA.npz OUT.npz [STEPS]
"""

import sys

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from scripts.fitting.faces import grey
from scripts.fitting.networks import block, export, train
from sidelight.quality.damage import CAUSES, FLOOR

BATCH = 64
CAUTION = 1.3
"""An underestimate costs so many times more than an overestimate."""


class Damage(nn.Module):
    """From an RGB view: the root of the damage for each built-in engine, and a logit for each cause."""

    def __init__(self, causes):
        super().__init__()
        shapes = [(4, 16, 2), (16, 24, 2), (24, 40, 2), (40, 40, 1), (40, 56, 2), (56, 64, 1)]
        self.layers = nn.Sequential(*(block(*shape) for shape in shapes))
        self.hidden = nn.Conv2d(64, 64, 1)
        self.heads = nn.Conv2d(64, 2 + causes, 1)

    def forward(self, views):
        luminance = grey(views)
        centred = luminance - luminance.mean((2, 3), keepdim=True)
        contrast = centred.abs().mean((2, 3), keepdim=True) + 2
        planes = torch.cat([views / 64 - 2, centred / contrast], 1)
        features = self.layers(planes.contiguous(memory_format=torch.channels_last)).mean(
            (2, 3), keepdim=True
        )
        return self.heads(self.hidden(features).relu()).flatten(1)


def batch_of(data):
    """Some views, half of the time in mirror image, and their labels."""
    chosen = torch.randint(len(data[0]), (BATCH,))
    views, *labels = (part[chosen] for part in data)
    views = views.permute(0, 3, 1, 2)
    return (views.flip(3) if torch.rand(1) < 0.5 else views).float(), *labels


def roots_of(losses):
    return (losses.float().clamp(0, 0.7) + FLOOR).sqrt()


def loss_of(network, data):
    views, losses, causes = batch_of(data)
    output, targets = network(views), roots_of(losses)
    misfit = F.smooth_l1_loss(output[:, :2], targets, beta=0.1, reduction="none")
    # Only damage that matters needs its cause named.
    named = torch.where(losses.mean(1) > 0.05, causes, -1)
    return {
        "amount": (misfit * torch.where(output[:, :2] < targets, CAUTION, 1)).mean(),
        "cause": 0.02 * F.cross_entropy(output[:, 2:], named, ignore_index=-1),
    }


def fit(file, out, steps, loss_of, causes):
    torch.manual_seed(0)
    data = list(map(torch.from_numpy, np.load(file).values()))
    network = Damage(causes).to(memory_format=torch.channels_last)
    train(network, lambda: loss_of(network, data), int(steps), 5e-3)
    export(network, out)


def main(file, out, steps=24_000):
    fit(file, out, steps, loss_of, len(CAUSES))


if __name__ == "__main__":
    main(*sys.argv[1:])
