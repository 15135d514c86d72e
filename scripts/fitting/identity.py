"""The loss that asks an embedder to see the right person."""

import torch
from torch.nn import functional as F

from scripts.fitting.faces import square
from sidelight.vision.warps import FRAMES


def frame_points(alignment, size):
    """The pixels of an embedder's input, in template space."""
    scale, down = FRAMES[alignment]
    return square(size) * scale + down * 1j


class Identity:
    def __init__(self, faces, embedder):
        self.faces, self.embedder = faces, embedder
        points = frame_points(embedder.alignment, embedder.size)
        with torch.no_grad():
            batches = torch.arange(len(faces.person)).split(256)
            self.clean = torch.cat([embedder(faces.cut(index, points)) for index in batches])
        easy = faces.train & faces.well_lit & (faces.pose.nan_to_num().abs() <= 30).all(1)
        members = (faces.person == torch.arange(faces.person.max() + 1)[:, None]) & easy
        self.known = members.any(1)
        centres = members.float() @ self.clean / members.sum(1, keepdim=True).clamp(min=1)
        # Measured from its own set's mean, a face gains nothing by looking like the whole set.
        self.origin = torch.zeros_like(centres)
        for in_set in faces.sets.values():
            people = (members & in_set).any(1)
            self.origin[people] = centres[people].mean(0)
        self.centres = F.normalize(centres - self.origin)

    def loss(self, images, index):
        person = self.faces.person[index]
        cosines = F.normalize(self.embedder(images) - self.origin[person]) @ self.centres.T
        own = cosines.gather(1, person[:, None])
        ranking = F.cross_entropy((16 * cosines).masked_fill(~self.known, -100), person)
        return (1 - own).mean() + 0.1 * ranking
