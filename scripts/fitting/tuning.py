"""Fits a small change to dlib's ResNet, so that it sees in a turned or poor face what it sees in a good one.

    python -m scripts.fitting.tuning WORK_FOLDER tuning.npz

The change has low rank (Hu et al., "LoRA: Low-Rank Adaptation of Large Language Models"). Applied in full it
learns the training people by heart, so only a share is kept (Wortsman et al., "Robust Fine-Tuning of
Zero-Shot Models").
"""

import copy
import math
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from scripts.fitting import faces as cuts
from scripts.fitting.embedders import Embedder
from scripts.fitting.faces import Faces, chance, each, jitter, square, uniform
from scripts.fitting.geometry import label_lfw_pose, relabel, warped
from scripts.fitting.networks import Geometry, Relighter, restored
from scripts.fitting.relighter import SIZE as RELIGHT_SIZE
from sidelight.engines import read_record
from sidelight.engines.fitted import PARAMETERS
from sidelight.vision.align import CROP_SIZE, CROP_ZOOM

SHARES = {"lfw": 0.4, "pointing04": 0.2, "london": 0.3, "yaleb": 0.1}
RANK = 8
SHARE_KEPT = 0.3
SHARPNESS = 50
"""Turns squared distances between unit embeddings into logits."""


class LayerChange(nn.Module):
    """Its parameters are relative to the size of the layer's own, so that one learning rate suits all."""

    def __init__(self, weights, bias):
        super().__init__()
        self.weights, self.bias = weights, bias
        outputs, inputs = weights.flatten(1).shape
        self.down = nn.Parameter(torch.randn(RANK, inputs) / math.sqrt(inputs))
        self.up = nn.Parameter(torch.zeros(outputs, RANK))
        self.gain = nn.Parameter(torch.zeros(outputs))
        self.offset = nn.Parameter(torch.zeros(outputs))

    def parts(self, share=1.0):
        return {
            "gain": 1 + share * self.gain,
            "offset": share * self.offset * self.bias.std(),
            "up": share * self.up * self.weights.flatten(1).norm(dim=1, keepdim=True),
            "down": self.down,
        }

    def forward(self):
        gain, offset, up, down = self.parts().values()
        return self.weights * each(gain) + (up @ down).view_as(self.weights), self.bias * gain + offset


class Examples:
    """Spoiled faces, each with the published network's embedding of the same person seen well."""

    def __init__(self, faces, embedder):
        self.faces, self.embedder = faces, embedder
        self.geometry = restored(Geometry(), PARAMETERS / "geometry.npz")
        self.relighter = restored(Relighter(), read_record("dlib").relighter)
        self.points = square(CROP_SIZE) / CROP_ZOOM
        label_lfw_pose(faces)
        relabel(self.geometry, faces)
        lfw, pose = faces.sets["lfw"], faces.pose.nan_to_num()
        easy = faces.train & faces.well_lit & ((pose.abs() <= 20).all(1) | lfw)
        self.easy_photos = ((faces.person == torch.arange(faces.person.max() + 1)[:, None]) & easy).float()
        clean = torch.cat([self._clean(index) for index in torch.arange(len(pose)).split(64)])
        self.centres = F.normalize(self.easy_photos @ clean)
        source = sum(number * members for number, members in enumerate(faces.sets.values()))
        view = source * 1e6 + torch.where(lfw, 0, pose[:, 0] * 1000 + pose[:, 1])
        self.same_view = ((view[:, None] == view) & faces.train & faces.well_lit) + 1e-4 * torch.eye(
            len(view)
        )

    @torch.no_grad()
    def batch(self, count):
        """Chips, their targets, other people's embeddings, and which of those are not strangers to each."""
        faces = self.faces
        first, mirrored = faces.draw(count, SHARES), chance(count, 0.5)
        blended = chance(count, 0.6) & faces.well_lit[first]
        second = torch.where(blended, torch.multinomial(self.same_view[first], 1)[:, 0], first)
        invent = invented_people(faces, blended, mirrored)
        frontal = invent(self._easy_photo(first), self._easy_photo(second), self.points)
        targets = torch.where(
            blended[:, None], self.embedder(self._chips(frontal)), self.centres[faces.person[first]]
        )

        turn, shift = jitter(count, 3, 0.03, 0.025)
        points = self.points * turn[:, None, None] + shift[:, None, None]
        crops = faces.cluttered(invent(first, second, points), first)
        shaded = chance(count, 0.2)
        crops = torch.where(each(shaded), faces.shaded(crops, first, points, 1), crops)
        crops = cuts.photographed(crops * cuts.tight_mask(points, 0.2), blur=2.5, dim=0.08)
        dark = shaded | ~faces.well_lit[first] | (crops[:, :, 70:140, 60:130].mean((1, 2, 3)) < 45)
        chips = self._chips(crops)
        relit = (dark * torch.rand(count)).topk(count // 6).indices
        redrawn = self.relighter(self._chips(crops[relit], RELIGHT_SIZE))
        chips[relit] = F.interpolate(redrawn, self.embedder.size, mode="bilinear")

        made_of = F.one_hot(faces.person[torch.stack([first, second])], len(self.centres)).sum(0).float()
        related = torch.cat([made_of + ~self.easy_photos.any(1), made_of @ made_of.T], 1) > 0
        return chips, targets, torch.cat([self.centres, targets]), related

    def _chips(self, crops, size=None):
        outputs = self.geometry(F.avg_pool2d(cuts.grey(crops), 2))
        return warped(crops, outputs, self.embedder.alignment, size or self.embedder.size)

    def _clean(self, index):
        crops = (
            self.faces.cut(index, self.points, torch.full((len(index),), side)) for side in (False, True)
        )
        return F.normalize(sum(self.embedder(self._chips(crop)) for crop in crops))

    def _easy_photo(self, index):
        drawn = torch.multinomial(self.easy_photos[self.faces.person[index]] + 1e-12, 1)[:, 0]
        return torch.where(self.faces.sets["lfw"][index], index, drawn)


def invented_people(faces, blended, mirrored):
    """Few people are seen in profile, so make more: one's eyes over another's mouth, in new proportions.

    Every change depends on height alone, and so makes the same person from the front and from the side.
    """
    count = len(blended)

    def wave(lowest, highest, heights):
        pace, phase = uniform(count, lowest, highest), uniform(count, 0, 6.3)
        return lambda y: heights[:, None, None] * torch.sin(y * pace[:, None, None] + phase[:, None, None])

    stretch, lean = wave(1, 4, torch.randn(count) * 0.04 * blended), wave(0, 3, uniform(count, 0.3, 1.2))
    tint = torch.exp(torch.randn(count, 3, 1, 1) * 0.05)
    gamma = each(torch.exp(torch.randn(count) * 0.15 * blended))

    def picture(first, second, points):
        points = points + 1j * stretch(points.imag)
        share = ((0.5 + lean(points.imag)).clamp(0, 1) * blended[:, None, None])[:, None]
        mixed = torch.lerp(faces.cut(first, points, mirrored), faces.cut(second, points, mirrored), share)
        return (255 * (mixed / 255) ** gamma * tint).clamp(max=255)

    return picture


def loss(embeddings, targets, others, related):
    """Be near one's own target, nearer than to any stranger, and nearer than anyone is to a stranger."""
    own = SHARPNESS * (embeddings - targets).square().sum(1)
    strangers = (SHARPNESS * (2 * embeddings @ others.T - 2)).masked_fill(related, -1000)
    ranking = F.softplus(own + strangers.logsumexp(1))
    one_threshold = F.softplus(own + strangers.flatten().logsumexp(0) - math.log(len(own)))
    return (0.04 * own + 0.4 * ranking + 0.15 * one_threshold).mean()


def changes_for(embedder):
    return nn.ModuleList(
        LayerChange(embedder.weights[f"{layer}.weights"], embedder.weights[f"{layer}.bias"])
        for layer in range(embedder.layers)
    )


def fit(work, steps=1034, batch=512):
    torch.manual_seed(0)
    faces = Faces(Path(work, "training.npz"))
    published = Embedder("dlib", Path(work, "embedders.npz"), faces.pictures.device)
    examples, changes = Examples(faces, published), changes_for(published)
    tuned = copy.deepcopy(published)
    optimiser = torch.optim.AdamW(changes.parameters(), 4e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(n / 30 + 0.02, 1 - n / steps))
    for _ in range(steps):
        for layer, change in enumerate(changes):
            tuned.weights[f"{layer}.weights"], tuned.weights[f"{layer}.bias"] = change()
        chips, *wanted = examples.batch(batch)
        optimiser.zero_grad()
        loss(tuned(chips), *wanted).backward()
        nn.utils.clip_grad_norm_(changes.parameters(), 1)
        optimiser.step()
        schedule.step()
    return changes


def export(changes, path):
    arrays = {
        f"{name}{layer}": part.detach().half().cpu().numpy()
        for layer, change in enumerate(changes)
        for name, part in change.parts(SHARE_KEPT).items()
    }
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    export(fit(sys.argv[1]), sys.argv[2])
