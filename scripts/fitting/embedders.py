"""Both embedders in PyTorch, frozen, so that gradients reach the networks in front of them."""

import numpy as np
import torch
from torch.nn import functional as F

from sidelight.engines import read_record


class Embedder:
    def __init__(self, name, path, device):
        record = read_record(name)
        self.size, self.alignment = record.size, record.alignment
        self._network = record.embedder
        stored = {key[len(name) + 1 :]: value for key, value in np.load(path).items() if key.startswith(name)}
        self.weights = {key: torch.tensor(value, device=device).float() for key, value in stored.items()}
        self.numbers = {key: int(value) for key, value in stored.items() if value.ndim == 0}
        self.layers = sum(key.endswith(".weights") for key in stored)

    def __call__(self, faces):
        """RGB from 0 to 255, (n, 3, size, size), to unit embeddings."""
        faces = faces.contiguous(memory_format=torch.channels_last)
        with torch.autocast("cuda", torch.bfloat16, enabled=faces.is_cuda):
            embeddings = self._sface(faces) if self._network == "sface" else self._resnet(faces)
        return F.normalize(embeddings.float())

    def _convolve(self, x, index):
        weights = self.weights[f"{index}.weights"]
        padding = self.numbers.get(f"{index}.padding", weights.shape[-1] // 2)
        bias, stride = self.weights[f"{index}.bias"], self.numbers[f"{index}.stride"]
        return F.conv2d(x, weights, bias, stride, padding, groups=x.shape[1] // weights.shape[1])

    def _sface(self, faces):
        x = (faces - 127.5) / 128
        for index in range(self.layers):
            x = F.prelu(self._convolve(x, index), self.weights[f"{index}.slopes"])
        return F.linear(x.flatten(1), self.weights["dense"].flatten(1), self.weights["bias"])

    def _resnet(self, faces):
        x = F.max_pool2d(self._convolve((faces - self.weights["mean"].view(3, 1, 1)) / 256, 0).relu(), 3, 2)
        for index in range(1, self.layers, 2):
            residual = self._convolve(self._convolve(x, index).relu(), index + 1)
            if self.numbers[f"{index}.stride"] > 1:
                x = F.avg_pool2d(x, 2)
            channels, side = (max(x.shape[axis], residual.shape[axis]) for axis in (1, 2))
            x = sum(
                F.pad(part, (0, side - part.shape[3], 0, side - part.shape[2], 0, channels - part.shape[1]))
                for part in (x, residual)
            ).relu()
        return x.mean((2, 3)) @ self.weights["projection"]
