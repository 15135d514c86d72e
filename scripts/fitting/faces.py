"""The training faces on the accelerator, and ways to cut and spoil them.

Points are complex numbers. Template space runs from -1 to 1 over the five-point template's square.
"""

import cv2
import numpy as np
import torch
from torch.nn import functional as F

from sidelight.vision.align import MIRRORED_ORDER, TEMPLATE, TEMPLATE_SIZE

CANVAS = 216
SHADOW_SIZE = 64


def uniform(count, low, high):
    return torch.rand(count) * (high - low) + low


def chance(count, probability):
    return torch.rand(count) < probability


def each(values):
    return values.view(-1, 1, 1, 1)


def square(size):
    """The centres of a square's pixels, from -1 to 1."""
    steps = (torch.arange(size) + 0.5) * 2 / size - 1
    return torch.complex(*torch.meshgrid(steps, steps, indexing="xy"))[None]


def sample(images, points, padding="zeros"):
    return F.grid_sample(images, torch.view_as_real(points), padding_mode=padding, align_corners=False)


def grey(images):
    return 0.299 * images[:, :1] + 0.587 * images[:, 1:2] + 0.114 * images[:, 2:]


def blurred(images, sigmas):
    """Each image under its own Gaussian."""
    count, channels = images.shape[:2]
    kernels = torch.exp(-0.5 * (torch.arange(-5, 6) / sigmas[:, None]) ** 2)
    kernels = (kernels / kernels.sum(1, keepdim=True)).repeat_interleave(channels, 0)
    planes = F.pad(images, (5, 5, 5, 5), mode="replicate").flatten(0, 1)[None]
    planes = F.conv2d(planes, kernels[:, None, None], groups=count * channels)
    return F.conv2d(planes, kernels[:, None, :, None], groups=count * channels).view(images.shape)


def fit_similarity(source, target):
    """The (turn, shift) with turn * source + shift closest to target."""
    centred = source - source.mean(-1, keepdim=True)
    turn = (centred.conj() * target).sum(-1) / centred.abs().square().sum(-1)
    return turn, target.mean(-1) - turn * source.mean(-1)


def jitter(count, degrees, log_scale, shift):
    """Random (turn, shift) pairs with these standard deviations."""
    turn = torch.polar(
        torch.exp(torch.randn(count) * log_scale), torch.randn(count) * degrees * torch.pi / 180
    )
    return turn, torch.complex(torch.randn(count), torch.randn(count)) * shift


class Faces:
    def __init__(self, path):
        stored = dict(np.load(path))
        pictures = np.zeros((len(stored["ends"]), CANVAS, CANVAS, 3), np.uint8)
        corners = []
        for canvas, encoded in zip(pictures, np.split(stored["bytes"], stored["ends"][:-1]), strict=True):
            pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR)[..., ::-1]
            canvas[: pixels.shape[0], : pixels.shape[1]] = pixels
            corners.append(complex(pixels.shape[1], pixels.shape[0]))
        self.pictures = torch.tensor(pictures).permute(0, 3, 1, 2)
        self.corners = torch.tensor(corners) * 2 / CANVAS - (1 + 1j)
        self.names = stored["name"]
        self.sets = {name: torch.tensor(stored["set"] == name) for name in np.unique(stored["set"])}
        self.person = torch.tensor(np.unique(stored["person"], return_inverse=True)[1])
        self.pose = torch.tensor(stored["pose"]).float()
        self.template = torch.view_as_complex((torch.tensor(TEMPLATE) + 0.5) * 2 / TEMPLATE_SIZE - 1)
        landmarks = (torch.tensor(stored["landmarks"]).float() + 0.5) * 2 / CANVAS - 1
        self.labelled = landmarks.isfinite().all(2).all(1)
        self.landmarks = torch.view_as_complex(landmarks.contiguous())
        self.landmarks[~self.labelled] = self.template * 0.4 - 0.2j
        self.held_out = torch.tensor(stored["held_out"])
        self.train = self.labelled & ~self.held_out
        flashes = [abs(int(n[-11:-8])) + abs(int(n[-6:-4])) if n.endswith(".pgm") else 0 for n in self.names]
        self.well_lit = torch.tensor(flashes) <= 25
        self.shadows = self._shadows()

    def draw(self, count, shares):
        """Random training faces, with a given share from each set."""
        weights = sum(
            share * (self.sets[name] & self.train) / (self.sets[name] & self.train).sum()
            for name, share in shares.items()
        )
        return torch.multinomial(weights, count, replacement=True)

    def frame(self, index):
        """The (turn, shift) from template space to each picture."""
        turn, shift = fit_similarity(self.landmarks[index], self.template)
        return 1 / turn, -shift / turn

    def labels(self, index, mirrored):
        """Landmarks in template space, and yaw and pitch."""
        turn, shift = self.frame(index)
        points = (self.landmarks[index] - shift[:, None]) / turn[:, None]
        points = torch.where(mirrored[:, None], -points.conj()[:, MIRRORED_ORDER], points)
        return points, self.pose[index] * torch.stack([1 - 2 * mirrored, torch.ones_like(mirrored)], 1)

    def cut(self, index, points, mirrored=None, padding="zeros"):
        """Pictures sampled at points of template space."""
        if mirrored is not None:
            points = torch.where(mirrored[:, None, None], -points.conj(), points)
        turn, shift = self.frame(index)
        points = points * turn[:, None, None] + shift[:, None, None]
        if padding == "border":
            limit = torch.view_as_real(self.corners[index, None, None]) - 2 / CANVAS
            points = torch.view_as_complex(torch.minimum(torch.view_as_real(points), limit))
        return sample(self.pictures[index].float(), points, padding)

    def _shadows(self):
        """What each flash of Yale B does to a face: its picture over the same person's well-lit mean."""
        index = torch.where(self.sets["yaleb"] & self.train)[0]
        faces = grey(self.cut(index, square(SHADOW_SIZE), padding="border"))
        lit = ((self.person[index, None] == self.person[index]) & self.well_lit[index]).float()
        means = (lit @ faces.flatten(1) / lit.sum(1, keepdim=True)).view(faces.shape)
        sigmas = torch.full((len(index),), 0.7)
        return ((blurred(faces, sigmas) + 0.3) / (blurred(means, sigmas) + 3)).clamp(max=1.6)

    def cluttered(self, images, index):
        """Studio faces in front of pieces of other pictures, in place of their plain grey wall."""
        count = len(index)
        wall = (images.amax(1, keepdim=True) - images.amin(1, keepdim=True) < 14) & (grey(images) > 135)
        wall = -F.max_pool2d(-wall.float(), 3, 1, 1)
        wall = F.avg_pool2d(F.max_pool2d(wall, 3, 1, 1), 3, 1, 1)
        studio = (self.sets["london"] | self.sets["pointing04"])[index] & chance(count, 0.6)
        turn, shift = jitter(count, 180, 0.5, 1.2)
        points = square(images.shape[-1]) * 0.6 * turn[:, None, None] + shift[:, None, None]
        behind = self.cut(self.draw(count, {"lfw": 1}), points, padding="border") * each(
            uniform(count, 0.2, 1.1)
        )
        return torch.lerp(images, behind, wall * each(studio))

    def shaded(self, images, index, points, probability):
        """Under another face's shadows. Faces that have real ones keep them."""
        count = len(index)
        points = torch.where(chance(count, 0.5)[:, None, None], -points.conj(), points)
        shadows = sample(self.shadows[torch.randint(len(self.shadows), (count,))], points, "border")
        shadows = shadows ** each(uniform(count, 0.5, 1.3).clamp(max=1.1))
        return images * torch.where(each(chance(count, probability) & self.well_lit[index]), shadows, 1)


def tight_mask(points, probability):
    """1 inside a box close around the face, as in a picture that the face fills."""
    count = len(points)
    left, right, top, bottom = (uniform(count, 0.5, 1.0)[:, None, None] for _ in range(4))
    inside = (
        (-left < points.real)
        & (points.real < right)
        & (0.1 - top < points.imag)
        & (points.imag < bottom + 0.35)
    )
    return (inside | ~chance(count, probability)[:, None, None])[:, None].float()


def photographed(images, *, blur, dim):
    """Through a worse camera: `blur` is the largest sigma, `dim` the chance of under-exposure."""
    count = len(images)
    outside = images.amax(1, keepdim=True) == 0
    images = torch.where(each(chance(count, 0.15)), grey(images), images)
    images = blurred(images, torch.where(chance(count, 0.3), uniform(count, 0.4, blur), 0.1))
    images = 255 * (images.clamp(min=0) / 255) ** each(torch.exp(torch.randn(count) * 0.15))
    gain = torch.exp(torch.where(chance(count, dim), uniform(count, -2.8, -0.5), torch.randn(count) * 0.15))
    noise = torch.randn_like(images[:, :1]) * each(torch.exp(uniform(count, -2, 0.9)))
    return (images * each(gain) + noise * ~outside).round().clamp(0, 255)
