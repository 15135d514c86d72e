"""Trains the network that says how much a face has been retouched.

python -m scripts.fitting.retouch DATA.npz OUT.npz [STEPS]
"""

import sys

from torch.nn import functional as F

from scripts.fitting.quality import batch_of, fit, roots_of


def loss_of(network, data):
    views, losses = batch_of(data)
    return {"amount": F.smooth_l1_loss(network(views), roots_of(losses), beta=0.1)}


def main(file, out, steps=30_000):
    fit(file, out, steps, loss_of, causes=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
