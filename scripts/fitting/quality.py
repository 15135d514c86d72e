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

    def __init__(self):
        super().__init__()
        shapes = [(4, 16, 2), (16, 24, 2), (24, 40, 2), (40, 40, 1), (40, 56, 2), (56, 64, 1)]
        self.layers = nn.Sequential(*(block(*shape) for shape in shapes))
        self.hidden = nn.Conv2d(64, 64, 1)
        self.heads = nn.Conv2d(64, 2 + len(CAUSES), 1)

    def forward(self, views):
        luminance = grey(views)
        centred = luminance - luminance.mean((2, 3), keepdim=True)
        contrast = centred.abs().mean((2, 3), keepdim=True) + 2
        planes = torch.cat([views / 64 - 2, centred / contrast], 1).contiguous(
            memory_format=torch.channels_last
        )
        return self.heads(self.hidden(self.layers(planes).mean((2, 3), keepdim=True)).relu()).flatten(1)


def loss_of(network, data):
    chosen = torch.randint(len(data[0]), (BATCH,))
    views, losses, causes = (part[chosen] for part in data)
    views = views.permute(0, 3, 1, 2)
    output = network((views.flip(3) if torch.rand(1) < 0.5 else views).float())
    targets = (losses.float().clamp(0, 0.7) + FLOOR).sqrt()
    misfit = F.smooth_l1_loss(output[:, :2], targets, beta=0.1, reduction="none")
    # Only damage that matters needs its cause named.
    named = torch.where(losses.mean(1) > 0.05, causes, -1)
    return {
        "amount": (misfit * torch.where(output[:, :2] < targets, CAUTION, 1)).mean(),
        "cause": 0.02 * F.cross_entropy(output[:, 2:], named, ignore_index=-1),
    }


def main(file, out, steps=24_000):
    torch.manual_seed(0)
    data = list(map(torch.from_numpy, np.load(file).values()))
    network = Damage().to(memory_format=torch.channels_last)
    train(network, lambda: loss_of(network, data), int(steps), 5e-3)
    export(network, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
