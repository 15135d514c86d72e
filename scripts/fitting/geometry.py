"""Fits the network that places landmarks, measures pose, tells faces from other things and warps faces.

    python -m scripts.fitting.geometry WORK_FOLDER geometry.npz

It first learns YuNet's labels under far harder pictures. Then it also learns, through each frozen embedder,
the warp under which that embedder best recognises the person.
"""

import sys
from pathlib import Path

import torch
from torch.nn import functional as F

from scripts.fitting import faces as cuts
from scripts.fitting.embedders import Embedder
from scripts.fitting.faces import Faces, chance, each, jitter, square, uniform
from scripts.fitting.identity import Identity, frame_points
from scripts.fitting.networks import Geometry, export, train
from sidelight.engines.catalogue import BUILT_IN
from sidelight.vision.align import CROP_SIZE, CROP_ZOOM
from sidelight.vision.warps import FRAMES, POWERS, WARP_UNIT

VIEW = CROP_SIZE // 2
SHARES = {"lfw": 0.36, "pointing04": 0.32, "london": 0.2, "yaleb": 0.12}


def label_lfw_pose(faces):
    """LFW has no pose labels: regress them from the landmarks, on the sets that have."""
    count = len(faces.person)
    both = [faces.labels(torch.arange(count), torch.full((count,), mirrored)) for mirrored in (False, True)]
    offsets = torch.view_as_real(torch.cat([points for points, _ in both]) - faces.template).flatten(1)
    poses = torch.cat([pose for _, pose in both])
    known = (faces.train & ~faces.sets["lfw"] & ~faces.sets["yaleb"]).repeat(2) & (poses.abs() <= 60).all(1)
    offsets = F.pad(offsets, (0, 1), value=1).double()
    gram = offsets[known].T @ offsets[known] + 0.5 * torch.eye(11)
    guess = (offsets[:count] @ torch.linalg.solve(gram, offsets[known].T @ poses[known].double())).float()
    lfw = faces.sets["lfw"]
    faces.pose[lfw] = guess[lfw] - guess[lfw & faces.train].median(0).values


def spoiled(faces, index, points, mirrored, *, shadows, blur):
    images = faces.shaded(faces.cluttered(faces.cut(index, points, mirrored), index), index, points, shadows)
    count = len(index)
    spot = torch.complex(uniform(count, -0.9, 0.9), uniform(count, -0.9, 1))[:, None, None]
    covered = torch.view_as_real(points - spot).abs().amax(3) < uniform(count, -0.8, 0.35)[:, None, None]
    # Few people are seen in profile, so other pictures stand in for other hair, collars and skin.
    middle = torch.complex(uniform(count, -0.15, 0.15), uniform(count, 0.1, 0.3))[:, None, None]
    beyond = (((points - middle).abs() - uniform(count, 0.85, 2.2)[:, None, None]) * 6).clamp(0, 1)
    showing_through = torch.maximum(beyond, uniform(count, -0.4, 0.22).clamp(min=0)[:, None, None])
    showing_through = torch.maximum(showing_through, covered.float())[:, None]
    images = torch.lerp(images, images.roll(1, 0).flip(2), showing_through)
    return cuts.photographed(images * cuts.tight_mask(points, 0.25), blur=blur, dim=0.15)


def not_faces(faces, count):
    """Backgrounds, parts of faces, and noise at many grains."""
    turn, _ = jitter(count, 60, 0.5, 0)
    shift = torch.polar(uniform(count, 1.1, 2.2), uniform(count, 0, 6.3)) * turn.abs().clamp(min=0.8)
    close = chance(count, 0.15)
    turn, shift = torch.where(close, turn.sgn() * 0.25, turn), torch.where(close, shift * 0.4, shift)
    points = square(VIEW) / CROP_ZOOM
    index = faces.draw(count, {"lfw": 0.7, "pointing04": 0.2, "london": 0.1})
    images = faces.cut(index, points * turn[:, None, None] + shift[:, None, None], padding="border")
    grain = cuts.sample(
        torch.rand(count, 1, VIEW, VIEW),
        points * torch.exp(uniform(count, -4, 0))[:, None, None],
        "reflection",
    )
    grain = (
        grain * each(torch.exp(uniform(count, -4, 0))) + each(uniform(count, -0.3, 0.8)).clamp(min=0)
    ) * 255
    images = torch.where(each(chance(count, 0.3)), grain, images)
    images = faces.shaded(images, index, points * turn[:, None, None] + shift[:, None, None], 0.15)
    return cuts.photographed(images * cuts.tight_mask(points.expand(count, -1, -1), 0.4), blur=2, dim=0.25)


def random_bend(count):
    """A smooth displacement for each face, which gives it another person's proportions."""
    waves, phases = torch.randn(count, 2, 4) * 1.8, torch.rand(count, 1, 4) * 2 * torch.pi
    heights = torch.randn(count, 4, 2) * 0.02
    return lambda points: torch.view_as_complex(
        torch.sin(torch.view_as_real(points) @ waves + phases) @ heights
    )


def landmark_losses(network, faces, count):
    index, mirrored = faces.draw(count, SHARES), chance(count, 0.5)
    spread = torch.where(chance(count, 0.5), 1, 0.3)
    turn, shift = jitter(count, 22 * spread, 0.2 * spread, 0.17 * spread)
    turn = turn / CROP_ZOOM
    unbent = square(VIEW) * turn[:, None, None] + shift[:, None, None]
    bend = random_bend(count)
    points = unbent + bend(unbent.flatten(1)).view_as(unbent)
    views = torch.cat(
        [spoiled(faces, index, points, mirrored, shadows=0.3, blur=2.2), not_faces(faces, count // 5)]
    )
    outputs = network(cuts.grey(views))
    is_face = (torch.arange(len(views)) < count).float()
    landmarks, pose = faces.labels(index, mirrored)
    landmarks = landmarks - bend(landmarks - bend(landmarks - bend(landmarks)))
    wanted = torch.view_as_real((landmarks - shift[:, None]) / turn[:, None] - faces.template * CROP_ZOOM)
    error = (outputs[:count, :10] * 0.25 - wanted.flatten(1)).abs().mean(1)
    doubt = outputs[:count, 12]
    trust = torch.where(faces.sets["lfw"][index], 0.3, 1)[:, None]
    return {
        "landmarks": 30 * error.mean(),
        "pose": 3
        * (trust * F.smooth_l1_loss(outputs[:count, 10:12], pose / 90, reduction="none", beta=0.05)).mean(),
        "doubt": 0.1 * (30 * error.detach() * torch.exp(-doubt) + doubt).mean(),
        "face": 2 * F.binary_cross_entropy_with_logits(outputs[:, 13], is_face),
    }


def warped(crops, outputs, alignment, size):
    """The embedder's input, sampled from the crops through the network's polynomial."""
    first = 14 + 20 * list(FRAMES).index(alignment)
    pixels = square(size)[0]
    terms = torch.stack([pixels.real**across * pixels.imag**down for across, down in POWERS], -1)
    offsets = torch.einsum("hwt,ntc->nhwc", terms, outputs[:, first : first + 20].view(-1, 10, 2)) * WARP_UNIT
    return cuts.sample(
        crops, (frame_points(alignment, size) + torch.view_as_complex(offsets.contiguous())) * CROP_ZOOM
    )


def warp_losses(network, faces, identities, count):
    index = faces.draw(count, {"lfw": 0.25, "pointing04": 0.45, "london": 0.27, "yaleb": 0.03})
    turn, shift = jitter(count, 4, 0.05, 0.04)
    points = square(CROP_SIZE) / CROP_ZOOM * turn[:, None, None] + shift[:, None, None]
    crops = spoiled(faces, index, points, chance(count, 0.5), shadows=0.03, blur=2.5)
    outputs = network(F.avg_pool2d(cuts.grey(crops), 2))
    # The relighter deals with dim faces, so here they are only brought back to an ordinary level.
    crops = (crops * (90 / (crops.mean((1, 2, 3), keepdim=True) + 1)).clamp(1, 8)).clamp(max=255)
    losses = {
        name: 4 * each.loss(warped(crops, outputs, each.embedder.alignment, each.embedder.size), index)
        for name, each in identities.items()
    }
    return losses | {
        "bending": 0.02 * outputs[:, 14:].view(-1, 2, 10, 2)[:, :, 3:].square().sum((1, 2, 3)).mean()
    }


@torch.no_grad()
def relabel(network, faces):
    """Put the landmarks where the network settles, as they will be in use."""
    for _ in range(2):
        for index in torch.arange(len(faces.person)).split(512):
            outputs = network(cuts.grey(faces.cut(index, square(VIEW) / CROP_ZOOM)))
            offsets = torch.view_as_complex(outputs[:, :10].reshape(-1, 5, 2) * 0.25)
            turn, shift = faces.frame(index)
            faces.landmarks[index] = (faces.template + offsets / CROP_ZOOM) * turn[:, None] + shift[:, None]


def fit(work, steps=(12000, 2200), batch=768):
    torch.manual_seed(0)
    faces = Faces(Path(work, "training.npz"))
    device = faces.pictures.device
    identities = {
        name: Identity(faces, Embedder(name, Path(work, "embedders.npz"), device)) for name in BUILT_IN
    }
    label_lfw_pose(faces)
    network = Geometry()
    train(network, lambda: landmark_losses(network, faces, batch), steps[0], 4e-3)
    relabel(network, faces)

    def both():
        return landmark_losses(network, faces, batch // 2) | warp_losses(
            network, faces, identities, batch // 4
        )

    train(network, both, steps[1], 1e-3)
    return network


if __name__ == "__main__":
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    export(fit(sys.argv[1]), sys.argv[2])
