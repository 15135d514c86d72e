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


def main(data, out, steps=5000):
    torch.manual_seed(0)
    views, losses, causes = map(torch.from_numpy, np.load(data).values())
    targets = (losses.float().clamp(0, 0.7) + FLOOR).sqrt()
    network = Damage().to(memory_format=torch.channels_last)

    def loss_of_batch():
        chosen = torch.randint(len(views), (BATCH,))
        batch = views[chosen].permute(0, 3, 1, 2)
        output = network((batch.flip(3) if torch.rand(1) < 0.5 else batch).float())
        # Only damage that matters needs its cause named.
        named = torch.where(losses[chosen].mean(1) > 0.05, causes[chosen], -1)
        return {
            "amount": F.smooth_l1_loss(output[:, :2], targets[chosen], beta=0.1),
            "cause": 0.02 * F.cross_entropy(output[:, 2:], named, ignore_index=-1),
        }

    train(network, loss_of_batch, int(steps), 5e-3)
    export(network, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
